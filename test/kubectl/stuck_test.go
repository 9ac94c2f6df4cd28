package kubectl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// together runs subtests at once, beyond the limit of -parallel. They mostly wait until something has been stuck for long enough.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

// start runs a pod with a claim and a volume of the same name.
func (d *driver) start(t *testing.T, name string) node.Pod {
	t.Helper()
	node.Apply(t, d.claim(name)+"---"+pod(name, claimOf(name), onNode))
	awaitRunning(t, node.Pod(name))
	return node.Pod(name)
}

func (d *driver) claim(name string) string {
	return boundClaim(name, "csi: {driver: "+d.Name+", volumeHandle: "+name+"-0001}")
}

func awaitRunning(t *testing.T, p node.Pod) {
	t.Helper()
	testutil.Await(t, timeout, func() error {
		if phase := p.Status(t).Phase; phase != "Running" {
			return fmt.Errorf("the pod %s is %s", p, phase)
		}
		return nil
	})
}

func remove(t *testing.T, objects ...string) {
	t.Helper()
	node.Kubectl(t, append([]string{"delete", "--wait=false"}, objects...)...)
}

func TestStuckOnTheNode(t *testing.T) {
	t.Parallel()
	d := newFaultyDriver("faulty").install(t)
	d.await(t, success())
	together(t, map[string]func(*testing.T){
		"busy unmount": func(t *testing.T) {
			p := d.start(t, "busy")
			mounts, _ := filepath.Glob(node.KubeletRoot + "/pods/*/volumes/kubernetes.io~csi/pv-busy/mount")
			if len(mounts) != 1 {
				t.Fatalf("the volume is mounted at %q", mounts)
			}
			holder, err := os.Open(mounts[0])
			testutil.Check(t, err)
			defer holder.Close()
			remove(t, "pod/"+string(p), "pvc/busy")
			busy := failure("UnmountFailed", "target is busy", mounts[0], "kube-system/faulty-")
			await(t, busy, "why", "busy")
			await(t, busy, "why", "pvc/busy")
			await(t, among("UnmountFailed", "Pod busy"), "why", "node", node.Name)
			await(t, among("UnmountFailed", "Pod busy", "PersistentVolumeClaim busy"), "why", "-A")
		},
		"hung stage": func(t *testing.T) {
			node.Apply(t, d.claim("hung")+"---"+pod("hung", claimOf("hung"), onNode))
			await(t, failure("MountFailed", "has not returned", "code = Aborted", "kube-system/faulty-"), "why", "hung")
			await(t, among("MountFailed", "Pod hung"), "why", "csidriver", d.Name)
			await(t, among("MountFailed", "Pod hung"), "why")
		},
		"fsGroup": func(t *testing.T) {
			node.RequireVersion(t, "1.33", "the Event about a slow change of ownership")
			node.Apply(t, d.claim("large")+"---"+pod("large", claimOf("large"), onNode+"\n  securityContext: {fsGroup: 2000}"))
			await(t, failure("OwnershipChangeSlow", "OnRootMismatch"), "why", "large")
		},
		"block claim under volumeMounts": func(t *testing.T) {
			block := strings.ReplaceAll(d.claim("block"), "accessModes:", "volumeMode: Block, accessModes:")
			node.Apply(t, block+"---"+pod("block", claimOf("block"), onNode))
			await(t, failure("VolumeModeMismatch", "volumeDevices"), "why", "block")
		},
		"one claim twice": func(t *testing.T) {
			node.Apply(t, d.claim("twice")+"---"+withSecondVolume(pod("twice", claimOf("twice"), onNode), claimOf("twice")))
			if node.AtLeast(t, "1.35") {
				await(t, success("not waiting for a volume"), "why", "twice")
			} else {
				await(t, failure("VolumeListedTwice", "second and data"), "why", "twice")
			}
		},
		"resize": func(t *testing.T) {
			class := strings.Replace(storageClass("growing", "Immediate"), "provisioner:", "allowVolumeExpansion: true, provisioner:", 1)
			node.Apply(t, class+"---"+strings.ReplaceAll(d.claim("growing"), "accessModes:", "storageClassName: growing, accessModes:")+
				"---"+pod("growing", claimOf("growing"), onNode))
			awaitRunning(t, "growing")
			// The last two changes are those of an external-resizer.
			node.Kubectl(t, "patch", "pvc", "growing", "-p", `{"spec": {"resources": {"requests": {"storage": "2Mi"}}}}`)
			node.Kubectl(t, "patch", "pvc", "growing", "--subresource=status", "-p", `{"status": {"allocatedResources": {"storage": "2Mi"},
				"allocatedResourceStatuses": {"storage": "NodeResizePending"}, "conditions": [{"type": "FileSystemResizePending", "status": "True"}],
		"containerStatuses": [{"name": "app", "ready": true, "state": {"running": {}}}]}}`)
			node.Kubectl(t, "patch", "pv", "pv-growing", "-p", `{"spec": {"capacity": {"storage": "2Mi"}}}`)
			node.Kubectl(t, "annotate", "pod", "growing", "sync=now") // or the kubelet notices only after a minute or more
			refused := failure("ResizeFailed", "has 1Mi and asks for 2Mi", "cannot be grown", "administrator has to")
			await(t, refused, "why", "pvc/growing")
			await(t, refused, "why", "growing")
		},
		"claim deleted after scheduling": func(t *testing.T) {
			d.start(t, "doomed")
			remove(t, "pvc/doomed", "pv/pv-doomed")
			node.Apply(t, withSecondVolume(pod("late", claimOf("doomed"), onNode), "secret: {secretName: absent}"))
			if node.AtLeast(t, "1.33") {
				await(t, failure("VolumeSetupFailed", `secret \"absent\" not found`), "why", "late")
			} else {
				await(t, failure("ClaimMissing", "is being deleted"), "why", "late")
			}
			await(t, failure("ClaimInUse", "doomed, late"), "why", "pvc/doomed")
			await(t, failure("ClaimInUse", "held by its claim"), "why", "pv/pv-doomed")
		},
		"dead FUSE mount": func(t *testing.T) {
			d := newFaultyDriver("fuse").install(t)
			d.await(t, success())
			p := d.start(t, "fuse")
			await(t, success(`"detail": "mounted"`), "why", "fuse")
			node.Run(t, "sleep", "1") // the API's times are in seconds
			d.pod(t).Signal(t, "plugin", "SIGKILL")
			await(t, success("DriverRestarted", "the API cannot show"), "why", "fuse")
			p.Signal(t, "app", "SIGKILL")
			await(t, failure("MountBroken", "transport endpoint is not connected", "has restarted", "created again"), "why", "fuse")
		},
		"driver uninstalled": func(t *testing.T) {
			d := newFaultyDriver("uninstalled").install(t)
			d.await(t, success())
			p := d.start(t, "stranded")
			driverPod := d.pod(t)
			remove(t, "-n", "kube-system", "daemonset/"+d.ID, "csidriver/"+d.Name)
			node.Kubectl(t, "wait", "--for=delete", "--timeout", timeout.String(), "-n", "kube-system", "pod/"+filepath.Base(string(driverPod)))
			remove(t, "pod/"+string(p))
			await(t, failure("UnmountNeedsDriver", "DriverNotInstalled", "--force"), "why", "stranded")
		},
	})
}

func withSecondVolume(pod, volume string) string {
	return strings.NewReplacer("/data}]", "/data}, {name: second, mountPath: /second}]", "volumes: [",
		"volumes: [{name: second, "+volume+"}, ").Replace(pod)
}

// absentNode is a Node with no kubelet.
func absentNode(name string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Node
metadata:
  name: %s
  labels: {kubernetes.io/hostname: %[1]s}
  annotations: {volumes.kubernetes.io/controller-managed-attach-detach: "true"}
`, name)
}

// markRunning writes the status of a pod on an absentNode.
func markRunning(t *testing.T, pod string) {
	t.Helper()
	node.Kubectl(t, "patch", pod, "--subresource=status", "-p",
		`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}],
		"containerStatuses": [{"name": "app", "ready": true, "state": {"running": {}}}]}}`)
}

func deployment(name, strategy, volume, spec string) string {
	_, template, _ := strings.Cut(pod(name, volume, spec), "\nspec:")
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  strategy: {type: %s}
  template:
   metadata: {labels: {app: %[1]s}}
   spec:%[3]s
`, name, strategy, strings.ReplaceAll(template, "\n", "\n  "))
}

func TestStuckInTheCluster(t *testing.T) {
	t.Parallel()
	d := newFaultyDriver("disks")
	d.CSIDriver = false // so volumes must be attached
	playController(t, d.install(t).Name)
	d.await(t, success())
	together(t, map[string]func(*testing.T){
		"attachment on a deleted Node": func(t *testing.T) {
			node.Apply(t, absentNode("gone")+"---"+d.claim("locked")+"---"+pod("on-gone", claimOf("locked"), "nodeName: gone"))
			name := awaitAttachment(t, "locked-0001", d, "gone")
			node.Kubectl(t, "wait", "--for=jsonpath={.status.attached}=true", "--timeout", timeout.String(), "volumeattachment/"+name)
			remove(t, "--force", "pod/on-gone")
			await(t, failure("DetachFailed", "the instance was not found", "two nodes write"), "why", "pv/pv-locked")
			remove(t, "node/gone")
			node.Apply(t, pod("after-gone", claimOf("locked"), onNode))
			await(t, failure("AttachedElsewhere", name, "no longer exists", "the instance was not found"), "why", "after-gone")
			await(t, failure("AttachmentOrphaned", name), "why", "node/gone")
		},
		"rolling update": func(t *testing.T) {
			node.Apply(t, absentNode("other")+"---"+d.claim("rolling")+"---"+deployment("rolling", "RollingUpdate", claimOf("rolling"),
				"nodeName: other"))
			keepAlive(t, "other")
			awaitAttachment(t, "rolling-0001", d, "other")
			markRunning(t, strings.TrimSpace(node.Kubectl(t, "get", "pods", "-l", "app=rolling", "-o", "name")))
			node.Apply(t, deployment("rolling", "RollingUpdate", claimOf("rolling"), onNode))
			await(t, failure("RolloutDeadlock", "waits for itself", "Recreate"), "why", "deployment/rolling")
		},
		"node affinity": func(t *testing.T) {
			node.Kubectl(t, "label", "node", node.Name, "example.com/rack=r1")
			const affinity = "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: example.com/rack, operator: In, values: [r9]}]}]}}, "
			node.Apply(t, strings.Replace(d.claim("far"), "csi:", affinity+"csi:", 1)+"---"+pod("far", claimOf("far"), scheduled))
			await(t, failure("VolumeAffinityConflict", "example.com/rack=r9", "the nodes have example.com/rack=r1"), "why", "far")
		},
		"volume is not deleted": func(t *testing.T) {
			node.Apply(t, storageClass(d.ID, "Immediate")+"---"+claim("locked-data", "storageClassName: "+d.ID))
			node.Kubectl(t, "wait", "--for=jsonpath={.status.phase}=Bound", "--timeout", timeout.String(), "pvc/locked-data")
			name := node.Kubectl(t, "get", "pvc/locked-data", "-o", "jsonpath={.spec.volumeName}")
			remove(t, "pvc/locked-data")
			await(t, failure("VolumeNotDeleted", "the disk has snapshots", "leaves the disk"), "why", "pv", name)
		},
		"volume is retained or bound": func(t *testing.T) {
			node.Apply(t, d.claim("kept")+"---"+d.claim("bound"))
			node.Kubectl(t, "wait", "--for=jsonpath={.status.phase}=Bound", "--timeout", timeout.String(), "pvc/kept", "pvc/bound")
			remove(t, "pvc/kept", "pv/pv-bound")
			await(t, failure("VolumeRetained", "Retain", "claimRef"), "why", "pv/pv-kept")
			await(t, failure("VolumeInUse", "default/bound"), "why", "pv/pv-bound")
		},
		"controller is misspelled": func(t *testing.T) {
			node.Apply(t, storageClass("dsiks", "Immediate")+"---"+claim("misspelled-class", "storageClassName: dsiks"))
			await(t, failure("ClaimUnbound", "no driver has the name dsiks.example.com", "close to disks.example.com"), "why",
				"pvc/misspelled-class")
		},
		"controller is absent, and then crashes": func(t *testing.T) {
			d := newDriver("headless").install(t)
			d.await(t, success())
			node.Apply(t, storageClass(d.ID, "Immediate")+"---"+claim(d.ID, "storageClassName: "+d.ID)+"---"+pod(d.ID, claimOf(d.ID), scheduled))
			await(t, failure("ClaimUnbound", "no controller of that driver was found"), "why", d.ID)
			d.await(t, failure("ControllerMissing", "default/headless"))

			node.Apply(t, fmt.Sprintf(crashingController, d.Name))
			await(t, failure("ClaimUnbound", "kube-system/headless-controller-", "use csi, device or dra"), "why", d.ID)
			d.await(t, failure("ControllerNotRunning", "kube-system/headless-controller-", "use csi, device or dra"))
		},
		"node is out of service": func(t *testing.T) {
			node.Apply(t, absentNode("dark")+"spec: {taints: [{key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute}]}")
			d := newDriver("offline")
			d.NodeSelector, d.Tolerations = "{kubernetes.io/hostname: dark}", "[]"
			d.install(t).await(t, failure("KubeletSilent", "out-of-service"))
		},
	})
}

const crashingController = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: headless-controller, namespace: kube-system}
spec:
  selector: {matchLabels: {app: headless-controller}}
  template:
    metadata: {labels: {app: headless-controller}}
    spec:
      ` + onNode + `
      dnsPolicy: Default
      containers:
        - {name: csi-provisioner, image: "localhost/pause:local"}
        - {name: plugin, image: "` + node.SampleImage + `", args: [--name=%s, --type=tape]}
`

func TestOtherPlugins(t *testing.T) {
	t.Parallel()
	// The plugin never creates its socket, and the sidecar has no readiness probe, so only its log shows the fault.
	broken := func(t *testing.T, id, kind, name string) {
		d := newDriver(id)
		d.CSIDriver, d.Privileged, d.Name, d.Args = false, false, name, []string{"--type=" + id, "--start-delay=1h"}
		d.SidecarArgs = append(d.SidecarArgs, "--plugin-type="+kind, "--plugin-name="+name)
		d.install(t).await(t, failure("DriverSocketMissing", `"type": "`+kind+`"`))
	}
	together(t, map[string]func(*testing.T){
		"device plugin": func(t *testing.T) {
			broken(t, "device", "DevicePlugin", "example.com/card")
			node.Apply(t, strings.Replace(pod("card", "emptyDir: {}", scheduled), "Never,", "Never, resources: {limits: {example.com/card: 1}},",
				1))
			await(t, failure("DriverSocketMissing", "needs example.com/card"), "why", "card")
		},
		"DRA driver": func(t *testing.T) {
			node.RequireVersion(t, "1.34", "resource.k8s.io/v1")
			broken(t, "dra", "DRAPlugin", "gpu.example.com")
			node.Apply(t, `
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpus}, spec: {selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu}, spec: {devices: {requests: [{name: one, exactly: {deviceClassName: gpus}}]}}}
---`+pod("gpu", "emptyDir: {}", scheduled+"\n  resourceClaims: [{name: gpu, resourceClaimName: gpu}]"))
			await(t, failure("DriverSocketMissing", "needs gpu.example.com"), "why", "pod", "gpu", "gpu")
		},
	})
}

func TestStaticPod(t *testing.T) {
	dir := t.TempDir()
	node.RestartKubelet(t, "--pod-manifest-path", dir)
	t.Parallel()
	manifest := pod("static", "hostPath: {path: /absent, type: Directory}", "hostNetwork: true")
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "static.yaml"), []byte(manifest), 0o600))
	await(t, failure("VolumeSetupFailed", "hostPath type check failed"), "why", "static-"+node.Name)
}
