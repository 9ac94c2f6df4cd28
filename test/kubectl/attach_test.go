package kubectl

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// awaitAttachment returns the name of a VolumeAttachment once it exists.
func awaitAttachment(t *testing.T, handle string, d *driver, nodeName string) string {
	t.Helper()
	name := fmt.Sprintf("csi-%x", sha256.Sum256([]byte(handle+d.Name+nodeName)))
	testutil.Await(t, timeout, func() error { return node.Get("/apis/storage.k8s.io/v1/volumeattachments/"+name, new(any)) })
	return name
}

// answerAttachment plays the attacher.
func answerAttachment(t *testing.T, d *driver, nodeName, status string) {
	t.Helper()
	name := awaitAttachment(t, "vol-"+d.ID, d, nodeName)
	node.Kubectl(t, "patch", "volumeattachment", name, "--subresource=status", "--type=merge", "-p", `{"status": `+status+`}`)
}

func TestAttachUnanswered(t *testing.T) {
	t.Parallel()
	d := newDriver("unanswered")
	d.CSIDriver = false
	d.install(t).await(t, success())
	pod := d.persistent(t)
	await(t, unknown("The cause is unknown", "at the step attachment"), "why", pod)
	await(t, failure("AttachUnanswered", "attachRequired: false", "CSIDriver object unanswered.example.com is missing"), "why", pod)
}

func TestAttachFailed(t *testing.T) {
	t.Parallel()
	d := newDriver("unattached")
	d.CSIDriver = false
	pod := d.install(t).persistent(t)
	answerAttachment(t, d, node.Name, `{"attachError": {"message": "the disk is in another zone"}}`)
	await(t, failure("AttachFailed", "the disk is in another zone"), "why", pod)
}

func TestAttachedElsewhere(t *testing.T) {
	t.Parallel()
	d := newDriver("elsewhere")
	d.CSIDriver = false
	d.install(t).await(t, success())
	node.Apply(t, absentNode("far-away")+"---"+boundClaim(d.ID, "csi: {driver: "+d.Name+", volumeHandle: vol-"+d.ID+"}")+"---"+pod("first-user",
		claimOf(d.ID), "nodeName: far-away"))
	answerAttachment(t, d, "far-away", `{"attached": true}`)

	node.Apply(t, pod("second-user", claimOf(d.ID), onNode))
	await(t, failure("AttachedElsewhere", "far-away", "first-user"), "why", "second-user")
}
