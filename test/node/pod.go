package node

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// Pod names a pod: "name" in the default namespace, or "namespace/name".
type Pod string

// PodStatus is the part of a pod's status that tests need.
type PodStatus struct {
	Phase             string
	PodIP             string
	ContainerStatuses []ContainerStatus
}

// ContainerStatus is the part of a container's status that tests need.
type ContainerStatus struct {
	Name         string
	ContainerID  string
	Ready        bool
	RestartCount int
	State        struct{ Running struct{ StartedAt time.Time } } // rounded down to a second
}

// starting limits how many pods start at once. A burst would distort the times of other tests.
var starting = make(chan struct{}, 3)

// Start applies a manifest that holds the pod, and waits until its containers have started.
// It calls ShowOnFailure.
func (p Pod) Start(t testing.TB, manifest string) {
	t.Helper()
	starting <- struct{}{}
	defer func() { <-starting }()
	Apply(t, manifest)
	p.ShowOnFailure(t)
	p.AwaitPhase(t, "Running", "Succeeded", "Failed")
}

// ShowOnFailure shows the pod's events and logs at the end of a test that has failed.
func (p Pod) ShowOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.describe())
		}
	})
}

// AwaitPhase waits until the pod is in one of the phases, and returns which.
func (p Pod) AwaitPhase(t testing.TB, phases ...string) (phase string) {
	t.Helper()
	testutil.Await(t, Timeout, func() error {
		if phase = p.Status(t).Phase; !slices.Contains(phases, phase) {
			return fmt.Errorf("pod %s is %s, want one of %v", p, phase, phases)
		}
		return nil
	})
	return phase
}

// Status fetches the pod's status.
func (p Pod) Status(t testing.TB) PodStatus {
	t.Helper()
	var pod struct{ Status PodStatus }
	p.get(t, &pod)
	return pod.Status
}

// Machine fetches the node that the pod is on.
func (p Pod) Machine(t testing.TB) (m Machine) {
	t.Helper()
	var pod struct{ Spec struct{ NodeName string } }
	p.get(t, &pod)
	if _, err := fmt.Sscanf(pod.Spec.NodeName, "node%d", &m); err != nil {
		t.Fatalf("pod %s is on none of the real nodes, but on %q", p, pod.Spec.NodeName)
	}
	return m
}

func (p Pod) get(t testing.TB, pod any) {
	t.Helper()
	namespace, name := p.split()
	testutil.Check(t, Get("/api/v1/namespaces/"+namespace+"/pods/"+name, pod))
}

// Container fetches the status of one container.
func (p Pod) Container(t testing.TB, name string) ContainerStatus {
	t.Helper()
	containers := p.Status(t).ContainerStatuses
	i := slices.IndexFunc(containers, func(c ContainerStatus) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("pod %s has no container %s", p, name)
	}
	return containers[i]
}

// Signal sends a signal, such as "SIGKILL", to a container's process.
func (p Pod) Signal(t testing.TB, container, signal string) {
	t.Helper()
	p.Machine(t).Run(t, "ctr", "-n", "k8s.io", "tasks", "kill", "--signal", signal, p.containerID(t, container))
}

// PID returns the ID of a container's main process, as the test sees it. The pod must be on the first node.
func (p Pod) PID(t testing.TB, container string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("/run/containerd/io.containerd.runtime.v2.task/k8s.io", p.containerID(t, container), "init.pid"))
	testutil.Check(t, err)
	pid, err := strconv.Atoi(string(text))
	testutil.Check(t, err)
	return pid
}

func (p Pod) containerID(t testing.TB, container string) string {
	t.Helper()
	return strings.TrimPrefix(p.Container(t, container).ContainerID, "containerd://")
}

// Exec runs a command through kubectl exec, and returns its standard output even if it fails.
func (p Pod) Exec(container string, command ...string) (string, error) {
	return p.kubectl("exec", append([]string{"-c", container, "--"}, command...)...)
}

// Logs returns what a container has printed since it last started.
func (p Pod) Logs(t testing.TB, container string) string {
	t.Helper()
	logs, err := p.kubectl("logs", "-c", container)
	if err != nil {
		t.Fatal(err)
	}
	return logs
}

// Delete deletes the pod gracefully and waits until it is gone.
func (p Pod) Delete(t testing.TB) {
	t.Helper()
	namespace, name := p.split()
	Kubectl(t, "delete", "pod", name, "-n", namespace, "--timeout", Timeout.String())
}

// URL is the address of a path on one of the pod's HTTP ports.
func (p Pod) URL(t testing.TB, port int, path string) string {
	t.Helper()
	return "http://" + net.JoinHostPort(p.Status(t).PodIP, strconv.Itoa(port)) + path
}

// Fetch does a GET on a connection of its own, as the kubelet's probes do.
func Fetch(url string, limit time.Duration) (code int, body string, err error) {
	client := http.Client{Timeout: limit, Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get(url)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text), err
}

func (p Pod) describe() string {
	namespace, name := p.split()
	events, _ := output(exec.Command("kubectl", "events", "-n", namespace, "--for", "pod/"+name, "--types", "Warning"))
	logs, _ := p.kubectl("logs", "--all-containers", "--prefix", "--tail=40")
	return fmt.Sprintf("pod %s:\n%s%s", p, events, logs)
}

func (p Pod) kubectl(verb string, args ...string) (string, error) {
	namespace, name := p.split()
	return output(exec.Command("kubectl", append([]string{verb, name, "-n", namespace}, args...)...))
}

func (p Pod) split() (namespace, name string) {
	if namespace, name, ok := strings.Cut(string(p), "/"); ok {
		return namespace, name
	}
	return "default", string(p)
}
