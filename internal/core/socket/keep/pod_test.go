package keep

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestPodStartSurvivesAContainersRestart(t *testing.T) {
	for header, inPod := range map[string]bool{
		"# Kubernetes-managed hosts file.\n":                true,
		"# Kubernetes-managed hosts file (host network).\n": true,
		"127.0.0.1 localhost\n":                             false,
	} {
		dir := t.TempDir()
		hosts, hostname := filepath.Join(dir, "hosts"), filepath.Join(dir, "hostname")
		testutil.Check(t, os.WriteFile(hostname, nil, 0o600))
		testutil.Check(t, os.WriteFile(hosts, []byte(header), 0o600))
		first := podStarted(hosts, hostname)

		time.Sleep(20 * time.Millisecond)
		testutil.Check(t, os.WriteFile(hosts, []byte(header), 0o600)) // as the kubelet does for each container
		if second := podStarted(hosts, hostname); first.IsZero() == inPod || !second.Equal(first) {
			t.Errorf("with %q the pod started at %v, and then at %v", header, first, second)
		}
	}
}

// A driver that mounts its own /etc/hosts may bind before the kubelet creates the pod's file.
func TestPodStartsWithItsSandbox(t *testing.T) {
	dir, sandbox := t.TempDir(), time.Now().Add(-time.Minute).Truncate(time.Second)
	hosts, hostname := filepath.Join(dir, "hosts"), filepath.Join(dir, "hostname")
	testutil.Check(t, os.WriteFile(hostname, nil, 0o600))
	testutil.Check(t, os.Chtimes(hostname, sandbox, sandbox))
	testutil.Check(t, os.WriteFile(hosts, []byte("# Kubernetes-managed hosts file.\n"), 0o600))
	if got := podStarted(hosts, hostname); !got.Equal(sandbox) {
		t.Errorf("the pod started at %v, want %v", got, sandbox)
	}
}
