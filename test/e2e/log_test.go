package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/test/node"
)

func TestTheLogEndsWithTheCause(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"text", "json"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			const cause = "no such instance"
			d := newDriver(t)
			d.override("--node-info-error=" + cause)
			pod := d.start(sidecarFlags("--logging-format=" + format))

			awaitCauseInLastLine := func() {
				testutil.Await(t, node.Timeout, func() error {
					last := node.Kubectl(t, "logs", string(pod), "-c", sidecarContainer, "--tail=1")
					return expect(!strings.Contains(last, "Problem pending") && strings.Contains(last, string(api.NodeInfoFailed)) &&
						strings.Contains(last, cause) && strings.Contains(last, "fix"), "the last line is %s", last)
				})
			}
			episode := func() api.Event {
				var output struct{ Events []api.Event }
				printed := node.Kubectl(t, "exec", string(pod), "-c", sidecarContainer, "--", "/registrar", "status", "-o", "json")
				testutil.Check(t, json.Unmarshal([]byte(printed), &output))
				found := slices.DeleteFunc(output.Events, func(e api.Event) bool { return e.Reason != "ProblemFound" || e.Code != api.NodeInfoFailed })
				if len(found) != 1 {
					t.Fatalf("the history has %d episodes:\n%s", len(found), printed)
				}
				return found[0]
			}

			awaitCauseInLastLine()
			log, first := pod.Logs(t, sidecarContainer), episode()
			time.Sleep(10 * time.Second) // the sidecar asks the driver again every three seconds
			if after := pod.Logs(t, sidecarContainer); after != log {
				t.Errorf("retries made the log grow from\n%s\nto\n%s", log, after)
			}

			d.restart(pod, pluginContainer, "SIGTERM")
			awaitCauseInLastLine()
			d.override()
			d.expectWorking()
			if got := episode(); !got.Time.Equal(first.Time) || got.Ongoing {
				t.Errorf("after a driver restart and the fix, the episode %+v is %+v", first, got)
			}
		})
	}
}
