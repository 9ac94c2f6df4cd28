package pluginmanager

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// withoutDrive spells a path as the kubelet's default root is spelled.
func withoutDrive(t *testing.T, path string) string {
	if !strings.EqualFold(filepath.VolumeName(path), "c:") {
		t.Skip("the kubelet takes a path with no drive to be on C:")
	}
	return path[len("c:"):]
}

func TestUpdateToAnotherSpellingOfTheEndpoint(t *testing.T) {
	k, old := startRegistered(t)
	next := k.startSidecar("--kubelet-registration-path=" + strings.ToUpper(withoutDrive(t, k.driverSocket())))
	next.awaitReady()
	old.awaitState("Standby")
	old.awaitReady()
	testutil.Check(t, old.Stop())
	next.awaitState("Registered")
	next.awaitReady()
}

func TestNewSocketNameAfterAMissedRemoval(t *testing.T) {
	k := startKubeletWatching(t, func(registry string) string { return withoutDrive(t, registry) })
	first := k.startSidecar()
	first.awaitReady()
	testutil.Check(t, first.Stop())

	second := k.startSidecar("--registration-socket-name=new.sock")
	second.awaitProblem("DuplicateDriver")
	second.await("/api/v1/registrations", http.StatusOK, "Restart the kubelet, or go back to the earlier --registration-socket-name")
	testutil.Check(t, second.Stop())
	k.startSidecar().awaitReady()
}

func TestDoctorSaysWhatItFoundInAWrongRegistry(t *testing.T) {
	k := startKubelet(t)
	admin := "--admin-socket=" + filepath.Join(k.root, "admin")
	k.startSidecar("--plugin-registration-path="+testutil.Dir(t), admin).awaitProblem("KubeletSilent")
	output, err := exec.Command(*binary, "doctor", "-o=json", admin).Output()
	if report := string(output); err == nil || !strings.Contains(report, "no kubelet answers a test socket") || strings.Contains(report, "doctor command") {
		t.Errorf("doctor ended with %v after:\n%s", err, report)
	}
}
