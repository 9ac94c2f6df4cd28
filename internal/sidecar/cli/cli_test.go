package cli

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestMain(m *testing.M) { testutil.Main(m) }

// screen may be read while a command writes to it.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

type outcome struct {
	status         int
	stdout, stderr string
}

func run(ctx context.Context, args ...string) outcome {
	var stdout, stderr screen
	status := Run(ctx, ctx, append([]string{"registrar"}, args...), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// expect wants the exit status, and each pattern somewhere in the standard output.
func (o outcome) expect(t *testing.T, status int, patterns ...string) {
	t.Helper()
	if o.status != status || o.stderr != "" {
		t.Errorf("the exit status is %d, want %d: %s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(o.stdout) {
			t.Errorf("no %s in\n%s", pattern, o.stdout)
		}
	}
}

// expectError wants nothing but one line on the standard error stream.
func (o outcome) expectError(t *testing.T, status int, part string) {
	t.Helper()
	if o.status != status || o.stdout != "" || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, part) {
		t.Errorf("got %+v, want status %d and one line with %q", o, status, part)
	}
}

func TestVersion(t *testing.T) {
	run(t.Context(), "version").expect(t, 0, `^registrar \S+ \(commit \S+, go.+\)$`)
	run(t.Context(), "--version").expect(t, 0, `^registrar \S+$`)
}

func TestHelpHasEveryCommandAndFlag(t *testing.T) {
	patterns := []string{`^Examples:$`, `^  --timeout=duration\n.*\(default 1s\)$`}
	for name := range strings.FieldsSeq("status check doctor plugins reregister version") {
		patterns = append(patterns, `^  registrar `+name+` `)
	}
	for _, group := range config.Groups() {
		patterns = append(patterns, `^`+group.Title+`:$`)
		for _, f := range group.Flags {
			patterns = append(patterns, `^  --`+f.Name+`(=\S+)?$`)
		}
	}
	for _, line := range []string{"help", "-h", "--help", "status --help", "check -h"} {
		run(t.Context(), strings.Fields(line)...).expect(t, 0, patterns...)
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	for _, test := range []struct {
		line   string
		status int
		part   string
	}{
		{"", 1, "--kubelet-registration-path: it is required"},
		{"--v=2 status", 1, "a command must come first"},
		{"--logtostderr", 2, "-logtostderr; see registrar --help"},
		{"stats", 2, `"stats" is not a command: use status,`},
		{"--\x1b[2J", 2, `\x1b[2J`},
		{"status now", 2, `status does not take "now"`},
		{"status -o yaml", 2, "use json or text"},
		{"status --admin-socket=", 1, "--admin-socket: "},
		{"version -o json", 2, "-o"},
		{"check", 2, "registrar check live, or registrar check ready"},
		{"check well", 2, "registrar check live, or registrar check ready"},
		{"check live ready", 2, `check does not take "ready"`},
	} {
		run(t.Context(), strings.Fields(test.line)...).expectError(t, test.status, test.part)
	}
}
