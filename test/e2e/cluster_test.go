package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

func watchingAs(serviceAccount string) option {
	return func(p *podSpec) {
		p.ServiceAccount = serviceAccount
		p.SidecarArgs = append(p.SidecarArgs, "--watch-csinode")
	}
}

// startWatching starts a healthy pod whose sidecar may read the cluster's view.
func (p *plugin) startWatching(options ...option) node.Pod {
	p.apply("rbac.yaml")
	return p.startRegistered(append(options, watchingAs(p.ID))...)
}

// This runs alone, since it removes the entry of every driver.
func TestDeletedCSINode(t *testing.T) {
	unwatched, driver := newDriver(t), newDriver(t)
	unwatched.start()
	pod := driver.startWatching()
	unwatched.entry.Await(node.Entry.Present)

	deleted := time.Now()
	node.Kubectl(t, "delete", "csinode", node.Name, "--wait=false")
	driver.entry.Await(func(entry node.Entry) bool { return !entry.Present() })
	if took := driver.entry.Await(node.Entry.Present).Sub(deleted); took < 30*time.Second || took > 40*time.Second {
		t.Errorf("the entry came back after %v, want soon after 30 s", took)
	}
	if unwatched.entry.Current().Present() {
		t.Error("the kubelet restored the entries by itself, so this test shows nothing")
	}
	expectText(t, pod.Logs(t, sidecarContainer), "CSINodeMissing")
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.expectWorking()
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
	node.Await(t, node.Patience, func() error { return node.Get("/apis/storage.k8s.io/v1/volumeattachments/"+attachment, &object) })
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
