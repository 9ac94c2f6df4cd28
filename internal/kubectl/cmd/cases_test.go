package cmd

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// Each file in testdata/cases once got a wrong answer. Their names are invented, and the right answers are model-labelled.
func TestCases(t *testing.T) {
	for name, test := range map[string]struct {
		args   string
		status int
		texts  []string
	}{
		"attributes-class-typo":               {"pvc/c -n default", 1, []string{"ModifyFailed", "VolumeAttributesClass glod, which does not exist"}},
		"budget-allows-unready-pod":           {"node/a", 0, []string{"!EvictionBlocked"}},
		"capacity-resource":                   {"app -n extender", 1, []string{"DriverResourceMissing", "extender.example.com/capacity, a resource of its volume's driver"}},
		"claim-without-consumer":              {"pvc/data -n clone", 0, []string{"waits for its first pod", "!Nothing is stuck"}},
		"driver-killed-by-dead-probe-sidecar": {"app -n probedown", 1, []string{"liveness-probe does not serve the probe's port", "Still connecting to unix:///csi/late.sock", "!status 2 "}},
		"driver-oom-called-refusal":           {"app -n oom", 1, []string{"killed at its memory limit of 64Mi", "!has refused"}},
		"live-kubelet-not-ready":              {"p -n default", 1, []string{"although its kubelet runs", "cni plugin not initialized", "!is down", "!out-of-service"}},
		"nfs-mount-lost-its-network":          {"app -n nfsnet", 0, []string{"DriverRestarted", "no hostNetwork", "can hang", "!Fix: Nothing"}},
		"old-resize-failure":                  {"pvc/data -n shop", 0, []string{"is waiting", "asks for 3Gi", "!ResizeFailed", "!backend busy"}},
		"provisioner-no-lease":                {"pvc/data -n lease", 1, []string{"and logs: | E1229 17:55:09.000000 1 leaderelection.go:436] error retrieving resource lock", "-c csi-provisioner"}},
		"repeated-taint-flag":                 {"db -n shop", 1, []string{"Cause: StartupTaintPresent", "example.com/first"}},
		"slow-create":                         {"pvc/c -n default", 0, []string{"backend is still working", "!Fix the error"}},
		"snapshot-never-ready":                {"pvc/data -n snapcrd", 1, []string{"SnapshotNotReady", "VolumeGroupSnapshotContent: the server could not find", "-c csi-snapshotter"}},
		"standby-controller":                  {"pvc/c -n default", 1, []string{"logs -n kube-system ctl-leader", "!ctl-standby"}},
		"synced-secret-missing":               {"app -n secretsync", 2, []string{"FailedToCreateSecret", "secrets is forbidden", "!Storage is not the reason", "!Pod secretsync/app, "}},
		"two-errors-one-group":                {"-n shop", 1, []string{"Pod shop/two, shop/three: MountFailed", "Pod shop/one: MountFailed", "403", "503"}},
		"two-waiting-pods":                    {"pod/a pod/b -n shop", 2, []string{"Pod shop/a is waiting", "Pod shop/b is waiting", "!Nothing is stuck"}},
		"unmount-error-without-id":            {"app -n notmounted", 1, []string{"Cause: UnmountFailed", "nothing is mounted there"}},
		"volume-health":                       {"p -n default", 1, []string{"Cause: VolumeUnusable", "the disk no longer exists", "StorageUnreachable"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, append(strings.Fields("why "+test.args), "--from", caseFile(t, name))...).expect(test.status, test.texts...)
		})
	}
}

func TestSweepFindsWhatAQuestionFinds(t *testing.T) {
	for name, code := range map[string]string{
		"attributes-class-typo": "ModifyFailed", "capacity-resource": "DriverResourceMissing", "driver-oom-called-refusal": "DriverPodNotRunning",
		"provisioner-no-lease": "ClaimUnbound", "unmount-error-without-id": "UnmountFailed", "volume-health": "VolumeUnusable",
	} {
		run(t, "why", "-A", "--from", caseFile(t, name)).expect(1, ": "+code)
	}
}

// caseFile returns a copy that was written at the time in its first line, which is the present for the output of kubectl.
func caseFile(t *testing.T, name string) string {
	t.Helper()
	content := read(t, "testdata/cases/"+name+".yaml")
	present, err := time.Parse(time.RFC3339, regexp.MustCompile(`\d{4}-\S+Z`).FindString(content))
	testutil.Check(t, err)
	path := write(t, content)
	testutil.Check(t, os.Chtimes(path, present, present))
	return path
}
