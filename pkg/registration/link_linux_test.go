package registration_test

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func emptyDaemonSet(t *testing.T) *daemonSet {
	t.Parallel()
	return newDaemonSet(t, rand.New(rand.NewPCG(1, 1)))
}

func (p *pod) startHealthy() *pod {
	p.Helper()
	p.start(nil)
	p.awaitHealthy()
	return p
}

// addSharingPod adds a pod of a manifest with no link, whose driver binds the endpoint itself.
func (d *daemonSet) addSharingPod() *pod {
	p := d.addPod()
	p.socket = d.Endpoint
	return p
}

func (p *pod) awaitServing() {
	p.Helper()
	testutil.Eventually(p, "the endpoint leads to "+p.name, func() bool { return p.serving() == p.name })
}

func TestNoDialFailsInAnUpdate(t *testing.T) {
	d := emptyDaemonSet(t)
	d.addPod().startHealthy()
	stopDialing := testutil.Go(t, func(ctx context.Context) {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if found := socket.Native().Inspect(d.Endpoint); found.Kind != socket.Live {
				t.Errorf("a dial failed: %v", found.Err)
			}
		}
	})
	for range 3 {
		d.addPod().startHealthy()
		d.delete(d.pods[0])
	}
	stopDialing()
	d.expectUndisturbed()
}

func TestOldDriverServesWhileTheNewOneIsDown(t *testing.T) {
	d := emptyDaemonSet(t)
	old, fresh := d.addPod().startHealthy(), d.addPod().startHealthy()
	fresh.driver.Kill()
	old.awaitServing()

	fresh.startDriver(breakNodeInfo)
	if status := fresh.sidecar.awaitOnly(api.NodeInfoFailed); status.Ready || d.serving() != old.name || !old.sidecar.Status().Ready {
		t.Errorf("the driver of %s serves, and the new pod has %+v", d.serving(), status)
	}
	fresh.driver.Kill()
	fresh.restartDriver()
	fresh.awaitServing()
}

func TestStalledUpdateOutlastsANewRegistration(t *testing.T) {
	t.Parallel()
	for faultName, fault := range map[string]func(*sampleplugin.Behavior){
		"Probe says no":     func(b *sampleplugin.Behavior) { b.NotReady = true },
		"NodeGetInfo fails": breakNodeInfo,
	} {
		for name, cause := range map[string]func(*pod){
			"reregister":            func(old *pod) { testutil.Check(old, old.sidecar.Reregister(old.Context())) },
			"the socket is deleted": func(old *pod) { testutil.Check(old, os.Remove(old.Socket)) },
		} {
			t.Run(faultName+", "+name, func(t *testing.T) {
				d := emptyDaemonSet(t)
				old, bad := d.addPod().startHealthy(), d.addPod()
				bad.start(fault)
				bad.sidecar.await("stands by with a problem", func(s api.Status) bool { return s.State == api.Standby && len(s.Problems) > 0 })
				cause(old)
				for range 4 * time.Second / lookPeriod { // longer than the bad pod leaves a vacant path alone
					if time.Sleep(lookPeriod); bad.sidecar.Status().Ready || d.serving() != old.name {
						t.Fatalf("the bad pod is ready, or the old one has lost the endpoint: %+v", bad.sidecar.Status())
					}
				}
				old.sidecar.awaitReady(api.Registered)
			})
		}
	}
}

func TestRejectedPodIsNotReadyOnItsPeersRegistration(t *testing.T) {
	d := emptyDaemonSet(t)
	bad := d.addPod()
	bad.start(breakNodeInfo)
	bad.sidecar.await("has withdrawn", func(s api.Status) bool { return s.Kubelet.Withdrawn })
	good := d.addPod()
	good.start(nil)
	good.sidecar.awaitReady(api.Registered)
	if status := bad.sidecar.await("stands by with its own problem", func(s api.Status) bool {
		return s.State == api.Standby && s.Kubelet.LastError == "" && testnode.Has(api.NodeInfoFailed)(s)
	}); status.Ready {
		t.Errorf("the bad pod is ready: %+v", status)
	}
	bad.driver.Kill()
	bad.restartDriver()
	d.awaitHealthy()
}

func TestUpdateFromASharedSocketAndBack(t *testing.T) {
	d := emptyDaemonSet(t)
	sharing := d.addSharingPod().startHealthy()
	linked := d.addPod()
	linked.start(nil)
	linked.awaitServing()
	d.delete(sharing) // its driver removes the link
	d.awaitHealthy()

	// A driver that binds the endpoint keeps it, as a rollback needs.
	sharing = d.addSharingPod()
	sharing.startDriver(nil)
	if status := linked.sidecar.awaitOnly(api.EndpointShared); status.Ready {
		t.Errorf("the pod is ready although another process gets the calls: %+v", status)
	}
	d.delete(linked)
	sharing.startSidecar()
	d.awaitHealthy()
}

func TestSurgeWithASharedSocketFailsClosed(t *testing.T) {
	d := emptyDaemonSet(t)
	old := d.addSharingPod().startHealthy()
	fresh := d.addSharingPod()
	fresh.start(nil)
	status := fresh.sidecar.awaitOnly(api.DriverNotStarted)
	if status.Ready || !strings.Contains(status.Problems[0].Fix, "migrate") {
		t.Errorf("the new pod has %+v", status)
	}
	old.sidecar.awaitReady(api.Registered) // or the DaemonSet would delete it, and go on
	d.expectUndisturbed()
}

func TestFileAtTheLinkIsReportedAndLeft(t *testing.T) {
	for name, plant := range map[string]func(path string) error{
		"a file":            func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"another's symlink": func(path string) error { return os.Symlink("/run/elsewhere.sock", path) },
	} {
		t.Run(name, func(t *testing.T) {
			d := emptyDaemonSet(t)
			testutil.Check(t, plant(d.Endpoint))
			before, err := os.Lstat(d.Endpoint)
			testutil.Check(t, err)
			p := d.addPod()
			p.start(nil)
			p.sidecar.await("reports the file", testnode.Has(api.EndpointLinkFailed))
			d.delete(p)
			if after, err := os.Lstat(d.Endpoint); err != nil || !os.SameFile(before, after) {
				t.Errorf("the file was changed: %v", err)
			}
		})
	}
}

func TestControllerAtTheDriversSocketIsNotReady(t *testing.T) {
	n := seamlessNode(t)
	s := n.startSettled()
	n.Restart(func(b *sampleplugin.Behavior) {
		b.NodeInfoError = status.Error(codes.Unimplemented, "unknown service csi.v1.Node")
	})
	if status := s.awaitOnly(api.NodeInfoFailed); status.Ready || !strings.Contains(status.Problems[0].Fix, "controller") {
		t.Errorf("the sidecar has %+v", status)
	}
}
