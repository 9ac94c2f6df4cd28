package ship

import (
	"cmp"
	"fmt"
	"path"
	"testing"

	"github.com/registrar/registrar/test/node"
)

// container is the part of a container's spec that the tests read.
type container struct {
	Name  string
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

// url is where the kubelet sends one of the container's HTTP probes.
func (c container) url(p *probe, podIP string) string {
	port := p.HTTPGet.Port
	for _, declared := range c.Ports {
		if declared.Name == port {
			port = declared.ContainerPort
		}
	}
	return fmt.Sprintf("http://%s:%v%s", cmp.Or(p.HTTPGet.Host, podIP), port, p.HTTPGet.Path)
}
