package manifests

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// container is the part of a container's spec that the tests read.
type container struct {
	Name  string
	Image string
	Args  []string
	Ports []struct {
		Name          string
		ContainerPort int
	}
	StartupProbe, ReadinessProbe, LivenessProbe *probe
}

type probe struct {
	Exec    struct{ Command []string }
	HTTPGet struct {
		Host, Path string
		Port       any // a number, or the name of one of the container's ports
	}
}

func containersOf(t *testing.T, pod node.Pod) map[string]container {
	t.Helper()
	var object struct {
		Spec struct{ Containers []container }
	}
	if err := node.Get("/api/v1/namespaces/"+namespace+"/pods/"+path.Base(string(pod)), &object); err != nil {
		t.Fatal(err)
	}
	byName := map[string]container{}
	for _, c := range object.Spec.Containers {
		byName[c.Name] = c
	}
	return byName
}

func (c container) probes() (probes []*probe) {
	for _, p := range []*probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if p != nil {
			probes = append(probes, p)
		}
	}
	return probes
}

// try runs one of the container's probes as the kubelet would, but waits longer.
func (c container) try(t *testing.T, pod node.Pod, p *probe) error {
	t.Helper()
	if len(p.Exec.Command) > 0 {
		_, err := pod.Exec(c.Name, p.Exec.Command...)
		return err
	}
	port := p.HTTPGet.Port
	for _, declared := range c.Ports {
		if declared.Name == port {
			port = declared.ContainerPort
		}
	}
	url := fmt.Sprintf("http://%s:%v%s", cmp.Or(p.HTTPGet.Host, pod.Status(t).PodIP), port, p.HTTPGet.Path)
	code, body, err := node.Fetch(url, node.Timeout)
	if err == nil && code != http.StatusOK {
		err = fmt.Errorf("%s answers %d: %s", url, code, body)
	}
	return err
}

// awaitProbes waits until every probe of every container passes.
func awaitProbes(t *testing.T, pod node.Pod) {
	t.Helper()
	for _, c := range containersOf(t, pod) {
		for _, p := range c.probes() {
			testutil.Await(t, node.Timeout, func() error { return c.try(t, pod, p) })
		}
	}
}
