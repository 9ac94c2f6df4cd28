package kubectl

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// controller plays a driver's external-provisioner and external-attacher, by what they write to the API.
// Like a managed cluster's, it has no pod. It cannot detach or delete a volume whose name has "locked" in it.
type controller struct {
	driver                       string
	client                       *dynamic.DynamicClient
	claims, volumes, attachments dynamic.NamespaceableResourceInterface
}

func playController(t *testing.T, driver string) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	testutil.Check(t, err)
	config.QPS = -1
	client := dynamic.NewForConfigOrDie(config)
	c := controller{
		driver: driver, client: client,
		claims:      client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}),
		volumes:     client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumes"}),
		attachments: client.Resource(schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "volumeattachments"}),
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		// A request that fails is made again in the next round.
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(time.Second) {
			each(ctx, c.claims, c.provision)
			each(ctx, c.volumes, c.reclaim)
			each(ctx, c.attachments, c.attach)
		}
	})
}

func each(ctx context.Context, resource dynamic.ResourceInterface, do func(context.Context, *unstructured.Unstructured)) {
	if list, err := resource.List(ctx, metav1.ListOptions{}); err == nil {
		for i := range list.Items {
			do(ctx, &list.Items[i])
		}
	}
}

func field(o *unstructured.Unstructured, path string) string {
	value, _, _ := unstructured.NestedString(o.Object, strings.Split(path, ".")...)
	return value
}

func create(ctx context.Context, resource dynamic.ResourceInterface, format string, args ...any) {
	var o unstructured.Unstructured
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &o); err != nil {
		panic(err)
	}
	_, _ = resource.Create(ctx, &o, metav1.CreateOptions{})
}

func (c controller) provision(ctx context.Context, claim *unstructured.Unstructured) {
	if claim.GetAnnotations()["volume.kubernetes.io/storage-provisioner"] != c.driver || field(claim, "spec.volumeName") != "" {
		return
	}
	create(ctx, c.volumes, `
apiVersion: v1
kind: PersistentVolume
metadata: {name: pvc-%[1]s-%[2]s, annotations: {pv.kubernetes.io/provisioned-by: %[3]s}}
spec:
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Delete
  storageClassName: %[4]s
  claimRef: {namespace: %[5]s, name: %[1]s, uid: %[2]s}
  csi: {driver: %[3]s, volumeHandle: vol-%[2]s}`, claim.GetName(), claim.GetUID(), c.driver, field(claim, "spec.storageClassName"), claim.GetNamespace())
}

func (c controller) reclaim(ctx context.Context, pv *unstructured.Unstructured) {
	switch {
	case pv.GetAnnotations()["pv.kubernetes.io/provisioned-by"] != c.driver || field(pv, "status.phase") != "Released":
	case strings.Contains(pv.GetName(), "locked"):
		create(ctx, c.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "events"}).Namespace("default"), `
apiVersion: v1
kind: Event
metadata: {name: %[1]s.1}
involvedObject: {kind: PersistentVolume, name: %[1]s, uid: %[2]s}
type: Warning
reason: VolumeFailedDelete
message: "rpc error: code = FailedPrecondition desc = the disk has snapshots"
firstTimestamp: %[3]q
lastTimestamp: %[3]q`, pv.GetName(), pv.GetUID(), time.Now().Format(time.RFC3339))
	default:
		_ = c.volumes.Delete(ctx, pv.GetName(), metav1.DeleteOptions{})
	}
}

func (c controller) attach(ctx context.Context, attachment *unstructured.Unstructured) {
	patch := func(change string, subresource ...string) {
		_, _ = c.attachments.Patch(ctx, attachment.GetName(), types.MergePatchType, []byte(change), metav1.PatchOptions{}, subresource...)
	}
	const volumeField = "spec.source.persistentVolumeName"
	attached, _, _ := unstructured.NestedBool(attachment.Object, "status", "attached")
	switch deleted := attachment.GetDeletionTimestamp() != nil; {
	case field(attachment, "spec.attacher") != c.driver:
	case deleted && strings.Contains(field(attachment, volumeField), "locked"):
		patch(`{"status": {"detachError": {"message": "rpc error: code = Internal desc = the instance was not found"}}}`, "status")
	case deleted:
		patch(`{"metadata": {"finalizers": null}}`)
	case !attached:
		patch(`{"metadata": {"finalizers": ["external-attacher/` + strings.ReplaceAll(c.driver, ".", "-") + `"]}}`)
		status := `{"attached": true, "attachError": null}`
		each(ctx, c.attachments, func(_ context.Context, other *unstructured.Unstructured) {
			if other.GetName() != attachment.GetName() && field(other, volumeField) == field(attachment, volumeField) {
				status = `{"attachError": {"message": "rpc error: code = FailedPrecondition desc = the disk is in use"}}`
			}
		})
		patch(`{"status": `+status+`}`, "status")
	}
}
