package node

import (
	"fmt"
	"sync/atomic"
	"testing"
)

// writerPod fails unless /data is one of the sample driver's volumes and takes a write.
const writerPod = `
apiVersion: v1
kind: Pod
metadata: {name: %s}
spec:
  nodeName: %s
  restartPolicy: Never
  dnsPolicy: Default
  automountServiceAccountToken: false
  containers:
  - name: writer
    image: ` + BusyboxImage + `
    command: [sh, -c, "grep ' /data tmpfs .*size=16384k' /proc/mounts && echo written >/data/file"]
    volumeMounts: [{name: data, mountPath: /data}]
  volumes: [{name: data, %s}]
`

var writers atomic.Int64

// Mount proves that a new pod can mount an inline volume of a sample driver and write to it.
// The driver's CSIDriver object must allow the Ephemeral mode.
func Mount(t testing.TB, driver string) {
	t.Helper()
	First.Mount(t, driver)
}

// Mount is the function Mount for this node.
func (m Machine) Mount(t testing.TB, driver string) {
	t.Helper()
	m.write(t, fmt.Sprintf("csi: {driver: %s}", driver))
}

// MountClaim is Mount for a PersistentVolumeClaim in the default namespace.
func MountClaim(t testing.TB, claim string) {
	t.Helper()
	First.write(t, fmt.Sprintf("persistentVolumeClaim: {claimName: %s}", claim))
}

func (m Machine) write(t testing.TB, volume string) {
	t.Helper()
	pod := Pod(fmt.Sprintf("writer-%d", writers.Add(1)))
	pod.Start(t, fmt.Sprintf(writerPod, pod, m.Name(), volume))
	if pod.AwaitPhase(t, "Succeeded", "Failed") == "Failed" {
		t.Fatalf("pod %s could not write to {%s}", pod, volume)
	}
	// Unmounting needs the driver, which the test may be about to remove.
	pod.Delete(t)
}
