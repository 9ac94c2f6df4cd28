package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// schedulerFlush is the longest that the scheduler leaves an unschedulable pod alone: 5 minutes, checked every 30 s.
const schedulerFlush = 5*time.Minute + 30*time.Second

// scheduleAfterRegistration creates a pod that the scheduler holds back, then starts its driver,
// and returns the time from the driver's CSINode entry until the pod has a node.
func scheduleAfterRegistration(t *testing.T, options ...option) time.Duration {
	node.RequireVersion(t, "1.37", "preventPodSchedulingIfMissing")
	driver := newPlugin(t)
	driver.apply("volume.yaml")
	testutil.Await(t, node.Timeout, func() error { // or the claim is the scheduler's reason, and its binding causes a retry
		var claim struct{ Status struct{ Phase string } }
		testutil.Check(t, node.Get("/api/v1/namespaces/default/persistentvolumeclaims/"+driver.ID, &claim))
		return expect(claim.Status.Phase == "Bound", "the claim is %s", claim.Status.Phase)
	})
	driver.apply("scheduled-user.yaml")
	user := node.Pod(driver.ID + "-user")
	testutil.Await(t, node.Timeout, func() error {
		var pod struct {
			Status struct{ Conditions []struct{ Message string } }
		}
		testutil.Check(t, node.Get("/api/v1/namespaces/default/pods/"+string(user), &pod))
		said := fmt.Sprint(pod.Status.Conditions)
		return expect(strings.Contains(said, "CSI driver is not installed on the node"), "the scheduler says %s", said)
	})

	driver.start(options...)
	registered := driver.entry.Await(node.Entry.Present)
	testutil.Await(t, schedulerFlush+node.Timeout, func() error {
		return expect(len(podEvents(t, user, "reason=Scheduled")) > 0, "the pod is not scheduled")
	})
	waited := time.Since(registered)
	t.Logf("the pod was scheduled %.1f s after the driver was registered", waited.Seconds())

	user.AwaitPhase(t, "Running")
	if failed := podEvents(t, user, "reason=FailedMount"); len(failed) > 0 {
		t.Errorf("mounts failed: %+v", failed)
	}
	user.Delete(t) // while the driver is there to unmount
	return waited
}

func TestPreventPodSchedulingWithVolumeLimit(t *testing.T) {
	t.Parallel()
	if waited := scheduleAfterRegistration(t, pluginFlags("--max-volumes=10")); waited > time.Minute {
		t.Errorf("the pod waited %v, so the driver's entry did not make the scheduler try again", waited)
	}
}

// This runs alone, since the scheduler would also try again when another test's driver registers with a limit.
func TestPreventPodSchedulingWithoutVolumeLimit(t *testing.T) {
	if !*long {
		t.Skip("set -long to wait five minutes for the scheduler")
	}
	if waited := scheduleAfterRegistration(t); waited < time.Minute {
		t.Errorf("the pod waited only %v: this scheduler needs no volume limit, so correct docs/startup-taint.md", waited)
	}
}
