package node

import (
	"bytes"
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

// Registrations counts how often the kubelet has set about registering a CSI driver, by its log.
func Registrations(t testing.TB, driver string) int {
	t.Helper()
	log, err := readNodeFile("kubelet.log")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Count(log, []byte("Register new plugin with name: "+driver+" "))
}
