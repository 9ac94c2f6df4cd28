package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func watchingAs(serviceAccount string) option {
	return func(p *podSpec) {
		p.ServiceAccount = serviceAccount
		p.SidecarArgs = append(p.SidecarArgs, "--watch-csinode")
	}
}

// startWatching starts a healthy pod whose sidecar has --watch-csinode and its RBAC rules.
func (p *plugin) startWatching(options ...option) node.Pod {
	p.applyShipped("variants/watch-csinode/rbac.yaml")
	return p.startRegistered(append(options, watchingAs(p.ID))...)
}

// This runs alone, since it removes the entry of every driver.
func TestDeletedCSINode(t *testing.T) {
	unwatched, driver, updated := newDriver(t), newDriver(t), newDriver(t)
	unwatched.start()
	old, pod := updated.startWatching(ownSocket), driver.startWatching()
	unwatched.entry.Await(node.Entry.Present)

	deleted := time.Now()
	node.Kubectl(t, "delete", "csinode", node.Name, "--wait=false")
	driver.entry.Await(func(entry node.Entry) bool { return !entry.Present() })

	// A surge update replaces the only sidecar that has seen the entry.
	successor := updated.startBeside(ownSocket, watchingAs(updated.ID))
	updated.stop(old)

	if took := driver.entry.Await(node.Entry.Present).Sub(deleted); took < 30*time.Second {
		t.Errorf("the entry came back after %v, want at least 30 s", took)
	}
	updated.entry.Await(node.Entry.Present)
	if unwatched.entry.Current().Present() {
		t.Error("the kubelet restored the entries, so this test shows nothing")
	}
	expectText(t, pod.Logs(t, sidecarContainer), "CSINodeMissing")
	if log := successor.Logs(t, sidecarContainer); !strings.Contains(log, "CSINodeMissing") || strings.Contains(log, "--node-name") {
		t.Errorf("the successor should report the entry, and not doubt the node's name:\n%s", log)
	}
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.expectWorking()
	updated.expectWorking()
}

func TestAttachDiagnosis(t *testing.T) {
	t.Parallel()
	driver := newPlugin(t) // with no CSIDriver object, its volumes need an attacher
	driver.apply("volume.yaml")
	driver.apply("volume-user.yaml")
	pod := driver.startWatching(staging)

	attachment := fmt.Sprintf("csi-%x", sha256.Sum256([]byte(driver.ID+driver.Name+node.Name)))
	var object struct {
		Metadata struct{ CreationTimestamp time.Time }
	}
	testutil.Await(t, node.Timeout, func() error { return node.Get("/apis/storage.k8s.io/v1/volumeattachments/"+attachment, &object) })
	time.Sleep(time.Until(object.Metadata.CreationTimestamp.Add(time.Minute + settleTime)))
	expectProblem(t, doctor(t, pod).problems(), "AttachUnanswered", "attachRequired", "CSIDriver")

	// From here on the test plays the attacher.
	answer := func(status string) {
		node.Kubectl(t, "patch", "volumeattachment", attachment, "--subresource=status", "--type=merge", "-p", `{"status": `+status+`}`)
	}
	answer(`{"attachError": {"message": "the disk is in another zone"}}`)
	expectProblem(t, doctor(t, pod).problems(), "AttachFailed", "the disk is in another zone")
	answer(`{"attachError": null, "attached": true}`)
	expectHealthy(t, pod)
}
