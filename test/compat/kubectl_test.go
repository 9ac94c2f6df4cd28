//go:build linux

package compat

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// kubectl runs the plugin with no kubeconfig, so that it reaches only a server that the line names.
func (v version) kubectl(t *testing.T, line string) (exitCode int, stdout []byte) {
	cmd := exec.CommandContext(t.Context(), v.plugin, strings.Fields(line)...)
	cmd.Env = []string{"KUBECONFIG=" + os.DevNull}
	stdout, _ = cmd.Output() // the exit code reports a failure
	return cmd.ProcessState.ExitCode(), stdout
}

var (
	commandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	// helpFlag has the groups short name, name, placeholder and default.
	helpFlag = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?:\[=\S+)?( \S+)? .*?(\(default .*\))?$`)
)

func TestPluginCommandsAndFlags(t *testing.T) {
	t.Parallel()
	_, help := release.kubectl(t, "--help")
	list := commandList.FindSubmatch(help)
	if list == nil {
		t.Fatalf("the release's help was not understood:\n%s", help)
	}
	flags := func(v version) names {
		found := names{}
		for line := range strings.Lines(string(list[1])) {
			command := strings.Fields(line)[0]
			exitCode, text := v.kubectl(t, command+" --help")
			found[fmt.Sprintf("%s --help exits with %d", command, exitCode)] = true
			if command == "options" {
				_, text = v.kubectl(t, command)
			}
			for _, flag := range helpFlag.FindAllStringSubmatch(string(text), -1) {
				found[fmt.Sprintf("%s %s, takes a value: %t %s", command, flag[2], flag[3] != "", flag[4])] = true
				if flag[1] != "" {
					found[fmt.Sprintf("%s %s is %s", command, flag[1], flag[2])] = true
				}
			}
		}
		return found
	}
	expectKept(t, flags(release), flags(current))
}

// Both plugins see the same cluster. The exit statuses here show that the fixture still leads where it should.
func TestPluginJSONAndExitStatuses(t *testing.T) {
	t.Parallel()
	const migrate = "migrate --image example.com/registrar:v1 -f " + clusterFile
	servers := strings.NewReplacer(
		"ALLOWED", "--server="+startAPIServer(t),
		"DENIED", "--server="+startAPIServer(t, "csinodes", "persistentvolumeclaims"),
	)
	released, now := names{}, names{}
	for line, want := range map[string]int{
		"version":                          0,
		"no-such-command":                  2,
		migrate:                            0,
		migrate + " -o kustomize":          0,
		"migrate -f " + clusterFile:        2,
		"why user-a ALLOWED":               0,
		"why user-a -o json ALLOWED":       0,
		"why user-b ALLOWED":               1,
		"why user-b -o json ALLOWED":       1,
		"why user-b -o json DENIED":        2,
		"why user-b -n other ALLOWED":      2,
		"why user-b -o xml ALLOWED":        2,
		"nodes ALLOWED":                    1,
		"nodes -o json ALLOWED":            1,
		"nodes --all -o json ALLOWED":      1,
		"nodes -o json DENIED":             1,
		"nodes --wait 1s -o json ALLOWED":  1,
		"nodes --driver x -o json ALLOWED": 1,
	} {
		observe := func(v version, seen names) int {
			exitCode, stdout := v.kubectl(t, servers.Replace(line))
			where := fmt.Sprintf("%q exits with %d", line, exitCode)
			seen[where] = true
			seen.addJSON(where, stdout, "result", "code", "state", "severity", "permission", "ready", "desired")
			return exitCode
		}
		if got := observe(release, released); got != want {
			t.Errorf("the release exits with %d for %q, want %d", got, line, want)
		}
		observe(current, now)
	}
	expectKept(t, released, now)
}

// A file that the release has saved gives the answer that the live cluster gives.
func TestSavedFileOfTheRelease(t *testing.T) {
	t.Parallel()
	server := " --server=" + startAPIServer(t)
	for _, question := range []string{"why user-a", "why user-b", "nodes --all"} {
		for _, extension := range []string{"yaml", "json"} {
			file := filepath.Join(t.TempDir(), "saved."+extension)
			answer := func(v version, source string) names {
				exitCode, stdout := v.kubectl(t, question+" -o json"+source)
				where := fmt.Sprintf("%q exits with %d", question, exitCode)
				seen := names{where: true}
				seen.addJSON(where, stdout, "result", "code", "state")
				// The release advised a new label without reading the volumes. Its files lack them, so that command is left out.
				maps.DeleteFunc(seen, func(name string, _ bool) bool { return strings.Contains(name, ".command ") })
				return seen
			}
			expectKept(t, answer(release, server+" --save="+file), answer(current, " --from="+file))
		}
	}
}

// The plugin's own tests read these files, which proves something only while nobody edits them.
func TestSavedFilesOfVersion1AreUnchanged(t *testing.T) {
	t.Parallel()
	inputs := func(v version) names {
		found := names{}
		files, err := filepath.Glob(filepath.Join(v.source, "internal/kubectl/cmd/testdata/v1/*.yaml"))
		testutil.Check(t, err)
		for _, file := range files {
			content, err := os.ReadFile(file)
			testutil.Check(t, err)
			found[fmt.Sprintf("%s with the SHA-256 %x", filepath.Base(file), sha256.Sum256(content))] = true
		}
		return found
	}
	expectKept(t, inputs(release), inputs(current))
}
