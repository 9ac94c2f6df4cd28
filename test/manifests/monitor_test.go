package manifests

import (
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

var long = flag.Bool("long", false, "also break things under the monitor, and wait for its alerts")

// serveKubernetesService stands in for kube-proxy, so that a pod reaches the API server at the usual address.
func serveKubernetesService(t *testing.T) {
	t.Helper()
	ip := node.Kubectl(t, "get", "service", "kubernetes", "-o", "jsonpath={.spec.clusterIP}")
	node.Run(t, "ip", "addr", "replace", ip+"/32", "dev", "lo")
	proxy := exec.CommandContext(t.Context(), "busybox", "nc", "-ll", "-p", "443", "-e", "busybox", "nc", node.IP, "6443")
	testutil.Check(t, proxy.Start())
	t.Cleanup(func() { _ = proxy.Wait() }) // killed with the context
}

// runMonitor applies manifests/monitor as it is, and returns the pod once it is ready.
func runMonitor(t *testing.T) node.Pod {
	t.Helper()
	serveKubernetesService(t)
	node.Kubectl(t, "apply", "-k", manifests+"/monitor")
	t.Cleanup(func() { node.Kubectl(t, "delete", "-k", manifests+"/monitor", "--cascade=foreground") })
	const pods = daemonSet("registrar-monitor") // a Deployment, whose pods have the same label
	pods.describeOnFailure(t)
	node.Kubectl(t, "rollout", "status", "deployment", string(pods), "-n", namespace, "--timeout", node.Timeout.String())
	return pods.pod(t)
}

// forwardToMonitor returns the URL at which the monitor takes the test for a loopback client.
func forwardToMonitor(t *testing.T) string {
	t.Helper()
	forward := exec.CommandContext(t.Context(), "kubectl", "port-forward", "-n", namespace, "deployment/registrar-monitor", "9810")
	testutil.Check(t, forward.Start())
	t.Cleanup(func() { _ = forward.Wait() }) // killed with the context
	return "http://127.0.0.1:9810"
}

// awaitResponse waits until a URL gives the status and the text, and returns the body.
func awaitResponse(t *testing.T, url string, status int, text string) (body string) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() (err error) {
		var got int
		if got, body, err = node.Fetch(url, 10*time.Second); err == nil && (got != status || !strings.Contains(body, text)) {
			err = fmt.Errorf("%s answers %d, want %d and %q: %s", url, got, status, text, body)
		}
		return err
	})
	return body
}

func TestMonitorSeesTheClusterWithItsRole(t *testing.T) {
	t.Parallel()
	monitor := runMonitor(t)
	awaitProbes(t, monitor)
	awaitResponse(t, monitor.URL(t, 9810, "/api/v1/findings"), http.StatusForbidden, "loopback")
	awaitResponse(t, forwardToMonitor(t)+"/api/v1/findings", http.StatusOK, `"findings"`)
	metrics := awaitResponse(t, monitor.URL(t, 9810, "/metrics"), http.StatusOK, "registrar_monitor_last_success_timestamp_seconds 1")
	testutil.Check(t, pipe(metrics, installed("promtool"), "check", "metrics"))
	if status := read(t, fmt.Sprintf("/proc/%d/status", monitor.PID(t, "monitor"))); !strings.Contains(status, "Uid:\t65532") {
		t.Errorf("the monitor runs as another user:\n%s", status)
	}
}

const (
	// failingMount cannot be mounted until the Secret of the same name exists.
	failingMount = `
apiVersion: v1
kind: Pod
metadata: {name: mount}
spec:
  nodeName: node1
  containers: [{name: app, image: "localhost/pause:local", volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, csi: {driver: %s, nodePublishSecretRef: {name: mount}}}]
`
	// failingClaim has no provisioner, and waits until someone creates volumeForClaim.
	failingClaim = `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: claim}, provisioner: %s}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claim}
spec: {storageClassName: claim, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
`
	volumeForClaim = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: claim}
spec: {storageClassName: claim, accessModes: [ReadWriteOnce], capacity: {storage: 1Mi}, csi: {driver: %s, volumeHandle: claim}}
`
	podOnSecondNode = `
apiVersion: v1
kind: Pod
metadata: {name: node}
spec:
  nodeName: node2
  containers: [{name: app, image: "localhost/pause:local", volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}]
`
	snapshotCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: volumesnapshots.snapshot.storage.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, a test's stand-in"}}
spec:
  group: snapshot.storage.k8s.io
  names: {kind: VolumeSnapshot, plural: volumesnapshots}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`
	failedSnapshot = `
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata: {name: snapshot}
spec: {source: {persistentVolumeClaimName: claim}}
status: {readyToUse: false, error: {message: the backend is full}}
`
)

// It is not parallel, since it adds a node and stops etcd.
func TestMonitorAlertsFireAndResolve(t *testing.T) {
	if !*long {
		t.Skip("takes a quarter of an hour; run it with -long")
	}
	const set = daemonSet("watched")
	runMonitor(t)
	monitor := forwardToMonitor(t)
	second := node.Add(t, 1)[0]
	set.run(t, render(t, "csi-driver"))
	createClaim(t, set.driver())
	node.Pod("default/node").Start(t, fmt.Sprintf(podOnSecondNode, set.driver()))
	startPrometheus(t)
	awaitData(t, `up{job="registrar-monitor"} == 1 and on () absent(ALERTS{alertname=~".*(Stuck|Blind)"})`)
	wait := func(t *testing.T, object, condition string) {
		node.Kubectl(t, "wait", object, "--for="+condition, "--timeout=4m")
	}

	// The times include Prometheus, which scrapes every 2 s here. Each fault has begun, or ended, when its function returns.
	for _, fault := range []struct {
		name, alert, code, kind string
		begin, end              func(t *testing.T)
	}{
		{"mount", "RegistrarWorkloadStuck", "MountFailed", "Pod",
			func(t *testing.T) { node.Apply(t, fmt.Sprintf(failingMount, set.driver())) },
			func(t *testing.T) {
				node.Kubectl(t, "create", "secret", "generic", "mount")
				wait(t, "pod/mount", "condition=Ready")
			}},
		{"claim", "RegistrarWorkloadStuck", "ControllerMissing", "CSIDriver",
			func(t *testing.T) { node.Apply(t, fmt.Sprintf(failingClaim, set.driver())) },
			func(t *testing.T) {
				node.Apply(t, fmt.Sprintf(volumeForClaim, set.driver()))
				wait(t, "pvc/claim", "jsonpath={.status.phase}=Bound")
			}},
		{"driver on a node", "RegistrarWorkloadStuck", "DriverPodNotRunning", "Node",
			func(t *testing.T) {
				node.Kubectl(t, "set", "image", "-n", namespace, "daemonset/"+string(set), "driver=localhost/absent:local")
			},
			func(t *testing.T) {
				node.Kubectl(t, "rollout", "undo", "-n", namespace, "daemonset/"+string(set))
				set.awaitRollout(t)
			}},
		{"node", "RegistrarWorkloadStuck", "KubeletSilent", "Pod",
			func(t *testing.T) {
				second.PowerOff(t)
				wait(t, "node/"+second.Name(), "condition=Ready=Unknown")
			},
			func(t *testing.T) {
				second.PowerOn(t)
				wait(t, "pod/node", "condition=Ready")
			}},
	} {
		t.Run(fault.name, func(t *testing.T) {
			labels := fmt.Sprintf(`code=%q, driver_name=%q`, fault.code, set.driver())
			series := fmt.Sprintf(`registrar_stuck_objects{%s, kind=%q}`, labels, fault.kind)
			alert := fmt.Sprintf(`ALERTS{%s, alertname=%q, alertstate="firing"}`, labels, fault.alert)
			defer func() {
				if t.Failed() {
					t.Log(awaitResponse(t, monitor+"/api/v1/findings", http.StatusOK, ""))
				}
			}()
			fault.begin(t)
			awaitWithin(t, 90*time.Second, series)
			awaitData(t, alert+` and on () count(ALERTS{alertname=~".*Stuck", alertstate="firing"}) == 1`)
			for _, expr := range dashboardQueries(t)[monitorRow] {
				awaitData(t, expr)
			}
			fault.end(t)
			awaitWithin(t, 30*time.Second, "absent(registrar_stuck_objects)")
			awaitData(t, "absent("+alert+")")
		})
	}

	t.Run("snapshot CRD installed later", func(t *testing.T) {
		node.Apply(t, snapshotCRD)
		wait(t, "crd/volumesnapshots.snapshot.storage.k8s.io", "condition=Established")
		node.Apply(t, failedSnapshot)
		awaitWithin(t, 90*time.Second, `registrar_stuck_objects{kind="VolumeSnapshot"}`)
	})

	const blind = `ALERTS{alertname="RegistrarMonitorBlind", alertstate="firing"}`
	t.Run("missing permission", func(t *testing.T) {
		verbs := func(list string) {
			node.Kubectl(t, "patch", "clusterrole", "registrar-monitor", "--type=json", "-p", `[{"op": "replace", "path": "/rules/2/verbs", "value": `+list+`}]`)
		}
		verbs(`["list"]`)
		awaitWithin(t, 3*time.Minute, blind)
		awaitResponse(t, monitor+"/readyz", http.StatusServiceUnavailable, "missing permission: watch daemonsets.apps")
		verbs(`["list", "watch"]`)
		awaitWithin(t, time.Minute, "absent("+blind+")")
	})
	// The node has its own process IDs, so these names find only its own programs.
	for _, program := range []string{"etcd", "kube-apiserver"} {
		t.Run(program+" hangs", func(t *testing.T) {
			pid := strings.TrimSpace(node.Run(t, "busybox", "pidof", program))
			func() {
				node.Run(t, "busybox", "kill", "-STOP", pid)
				defer node.Run(t, "busybox", "kill", "-CONT", pid)
				awaitWithin(t, 3*time.Minute, blind)
			}()
			awaitWithin(t, 2*time.Minute, "absent("+blind+")")
		})
	}
}

// awaitWithin logs how long the data took, and fails if that is over the limit.
func awaitWithin(t *testing.T, limit time.Duration, expr string) {
	t.Helper()
	start := time.Now()
	awaitDataFor(t, limit+time.Minute, expr)
	took := time.Since(start).Round(time.Second)
	if t.Logf("%s after %s", expr, took); took > limit {
		t.Errorf("that is more than %s", limit)
	}
}
