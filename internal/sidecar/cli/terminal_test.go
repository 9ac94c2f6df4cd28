package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestColorIsOnlyForATerminalThatWantsIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this opens a terminal as Linux does")
	}
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("no terminal can be had: %v", err)
	}
	defer tty.Close()
	reader, pipe, err := os.Pipe()
	testutil.Check(t, err)
	defer reader.Close()
	defer pipe.Close()
	for _, test := range []struct {
		out           *os.File
		term, noColor string
		want          bool
	}{
		{tty, "xterm", "", true}, {tty, "dumb", "", false}, {tty, "xterm", "1", false}, {pipe, "xterm", "", false},
	} {
		t.Setenv("TERM", test.term)
		t.Setenv("NO_COLOR", test.noColor)
		if got := newTerminal(test.out).colors; got != test.want {
			t.Errorf("%s with TERM=%s and NO_COLOR=%s has colors: %t", test.out.Name(), test.term, test.noColor, got)
		}
	}
}

func TestColumnsAlignAroundColorsAndEscapes(t *testing.T) {
	for colors, want := range map[bool]string{
		false: "ok    1\né\\tb  2\n",
		true:  "\x1b[32mok\x1b[0m    1\né\\tb  2\n",
	} {
		var out strings.Builder
		(&terminal{&out, colors}).table([]cell{{"ok", green}, {text: "1"}}, cells("é\tb", "2"))
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestProseWrapsAndCommandsDoNot(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) }
	var out strings.Builder
	newTerminal(&out).problems([]api.Problem{{Code: "Code", Message: "run: this", Fix: words(20), Command: words(30)}})
	if want := "\nCode\n  What: run: this\n  Fix:  " + words(18) + "\n        word word\n        " + words(30) + "\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func TestAStandbyNamesTheOwnerAndEndsWithItsState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		at := func(seconds int) time.Time {
			return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(seconds) * time.Second)
		}
		time.Sleep(time.Minute)
		var out strings.Builder
		newTerminal(&out).overview(overview{
			Items: []api.Status{{
				State: api.Standby, Since: at(3), Registered: true, Ready: true, ReadySince: at(45),
				Pod: "storage/disk-a", NodeName: "n1", OwnerPod: "storage/disk-b",
			}},
			Events: []api.Event{
				{Time: at(1), LastTime: at(3), Reason: "StateChanged", Message: "Rejected -> Standby", Count: 2},
				{Time: at(2), LastTime: at(2), Reason: "StateChanged", Message: "Standby -> Rejected", Count: 1},
			},
		})
		for _, want := range []string{
			"Ready     yes, since 00:00:45 UTC (15s)\n",
			"Pod       storage/disk-a\nNode      n1\n\nThe sidecar of the pod storage/disk-b has the registration.",
			"Standby -> Rejected\n00:00:03  StateChanged    Rejected -> Standby (2 times, first at 00:00:01)\nWhat the kubelet told another sidecar",
		} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("%q is missing from\n%s", want, out.String())
			}
		}
	})
}

func TestStatusShowsWhatItWaitsFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now().UTC()
		time.Sleep(time.Second)
		var out strings.Builder
		newTerminal(&out).overview(overview{Items: []api.Status{{
			State: api.Rejected, Since: start, ReadySince: start,
			Stopping: api.StoppingStatus{Since: start, Until: start.Add(25 * time.Second)},
			Kubelet:  api.KubeletStatus{LastContact: start, CalledPod: "storage/disk-b", Withdrawn: true, NextAttempt: start.Add(2 * time.Minute)},
		}}})
		for _, want := range []string{
			"Rejected for 1s, and stopping", "until 00:00:25 at the latest", "no, first noticed at 00:00:00 UTC",
			"last called the pod storage/disk-b 1s ago", "socket is withdrawn", "or at 00:02:00.",
		} {
			if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
				t.Errorf("%q is missing from\n%s", want, out.String())
			}
		}
	})
}

func TestHistoryShowsEpisodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		midnight := time.Now().UTC()
		var out strings.Builder
		earlier := overview{Events: []api.Event{{Time: midnight, Reason: "StateChanged", Message: "shown", Count: 1}}}
		newTerminal(&out).newEvents(earlier, overview{Events: []api.Event{
			{Time: midnight.Add(-time.Minute), LastTime: midnight.Add(time.Minute), Reason: "ProblemFound", Code: "A", Message: "a", Count: 24},
			{Time: midnight, LastTime: midnight.Add(time.Minute), Reason: "StateChanged", Message: "shown", Count: 2},
			{Time: midnight, LastTime: midnight, Reason: "Published", Message: "b", Count: 1},
			{Time: midnight, LastTime: midnight, Reason: "ProblemFound", Message: "c", Count: 1, Ongoing: true},
		}})
		want := `1999-12-31 23:59:00  ProblemFound    a (24 times, until 00:01:00)
00:00:00  Published       b
00:00:00  ProblemFound    c (ongoing)
`
		if out.String() != want {
			t.Errorf("got\n%swant\n%s", out.String(), want)
		}
	})
}
