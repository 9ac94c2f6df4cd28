//go:build linux

package compat

import (
	"os"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestHandoverCausesNoNewRegistration(t *testing.T) {
	t.Parallel()
	for _, release := range []version{firstRelease, release} {
		t.Run(release.name, func(t *testing.T) { testHandover(t, release) })
	}
}

func testHandover(t *testing.T, release version) {
	node := testnode.New(t)
	owner := release.start(t, node)
	owner.await("registered", testnode.Settled)
	for _, step := range []struct {
		name     string
		next     version
		rollBack bool
	}{
		{"an upgrade that is rolled back", current, true},
		{"an upgrade", current, false},
		{"a downgrade that is rolled back", release, true},
		{"a downgrade", release, false},
	} {
		successor := step.next.start(t, node)
		successor.await("registered during "+step.name, testnode.Settled)
		owner.await("a ready standby during "+step.name, func(s api.Status) bool { return s.State == api.Standby && s.Ready })
		if step.rollBack {
			successor.stop()
		} else {
			owner.stop()
			owner = successor
		}
		owner.await("registered after "+step.name, testnode.Settled)
		time.Sleep(time.Second) // a needless registration would have started by now
		if got := node.Kubelet.Counts(testnode.DriverName); got != (fakekubelet.Counts{Registrations: 1}) {
			t.Fatalf("after %s the kubelet has counted %+v, want one registration", step.name, got)
		}
	}

	// The last owner really has the socket, and knows the other version's files.
	testutil.Check(t, node.Kubelet.Restart())
	testutil.Eventually(t, "the restarted kubelet has the driver", func() bool {
		_, registered := node.Kubelet.Plugin(testnode.DriverName)
		return registered
	})
	owner.stop()
	if left, err := os.ReadDir(node.Registry); err != nil || len(left) > 0 {
		t.Errorf("files left in the registry: %v, %v", left, err)
	}
}
