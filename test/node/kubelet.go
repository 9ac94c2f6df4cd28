package node

import (
	"strings"
	"testing"
	"time"
)

// StopKubelet stops the kubelet. Pods keep running. No parallel test may call it.
func StopKubelet(t testing.TB) {
	t.Helper()
	Run(t, "kubelet-stop")
}

// StartKubelet starts the kubelet with extra flags and returns at once, with the time.
func StartKubelet(t testing.TB, flags ...string) time.Time {
	t.Helper()
	started := time.Now()
	Run(t, "kubelet-start", flags...)
	return started
}

// RestartKubelet is StopKubelet and then StartKubelet.
func RestartKubelet(t testing.TB, flags ...string) time.Time {
	t.Helper()
	StopKubelet(t)
	return StartKubelet(t, flags...)
}

// KubeletLog returns all that the kubelet has logged, across its restarts.
func KubeletLog(t testing.TB) string {
	t.Helper()
	return First.KubeletLog(t)
}

// Registrations counts the kubelet's attempts to register a CSI driver. The kubelet logs each
// just before it calls NodeGetInfo.
func Registrations(t testing.TB, driver string) int {
	t.Helper()
	return strings.Count(KubeletLog(t), "Register new plugin with name: "+driver+" ")
}
