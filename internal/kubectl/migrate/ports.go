package migrate

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// scrapedPortName is the name by which manifests/monitoring finds the sidecar.
const scrapedPortName = "registrar"

// endpoint is an address that a sidecar listens on. The zero value means that it does not listen.
type endpoint struct {
	host string
	port int
}

func parseEndpoint(address string) (endpoint, error) {
	host, port, _ := net.SplitHostPort(address)
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return endpoint{}, fmt.Errorf("the listen address %q has no fixed port, so the probes that use it are unknown; write the port as a number", address)
	}
	return endpoint{host, int(number)}, nil
}

func (e endpoint) isLoopback() bool {
	return strings.EqualFold(e.host, "localhost") || net.ParseIP(e.host).IsLoopback()
}

// probeHost is the host of a probe that reaches the endpoint. Empty means the pod's address.
func (e endpoint) probeHost() string {
	if net.ParseIP(e.host).IsUnspecified() || len(references(e.host)) > 0 {
		return ""
	}
	return e.host
}

// endpoint returns where the sidecar's flags make it listen.
func (s *sidecar) endpoint() (endpoint, error) {
	line := s.flags()
	if address := s.expand(line.value("http-endpoint")); address != "" {
		return parseEndpoint(address)
	}
	if port := s.expand(line.value("health-port")); port != "" && port != "0" {
		return parseEndpoint(":" + port)
	}
	return endpoint{}, nil
}

func (s *sidecar) listenOn(address string) {
	if f, found := s.flags().lookup("health-port"); found {
		s.removeFlag(f)
	}
	s.setFlag("http-endpoint", address)
}

// declaration is an entry in a container's ports.
type declaration struct {
	manifest.Node
	container *container
}

func (d declaration) number() int {
	number, _ := strconv.Atoi(d.Text("containerPort"))
	return number
}

func (d declaration) isTCP() bool { return cmp.Or(d.Text("protocol"), "TCP") == "TCP" }

func declarations(containers ...*container) (all []declaration) {
	for _, c := range containers {
		for _, port := range c.Items("ports") {
			all = append(all, declaration{port, c})
		}
	}
	return all
}

// resolvePort returns the number of a port that is given by number or by name, or 0 if the
// containers declare no such name.
func resolvePort(port string, containers ...*container) int {
	if number, err := strconv.Atoi(port); err == nil {
		return number
	}
	for _, d := range declarations(containers...) {
		if port != "" && d.Text("name") == port && d.isTCP() {
			return d.number()
		}
	}
	return 0
}

// movePort leaves one declaration of the listener's port, on the sidecar, and none of the
// registrar's old port. With hostNetwork, the API server rejects a pod that declares a port twice.
func (s *sidecar) movePort(old, listener endpoint, keepName string) {
	var moved declaration
	var removed []declaration
	isTaken := map[string]bool{}
	for _, d := range declarations(s.pod.containers...) {
		if !d.isTCP() || d.number() != listener.port && (old.port == 0 || d.number() != old.port) {
			isTaken[d.Text("name")] = true
			continue
		}
		removed = append(removed, d)
		if d.number() == listener.port && (!moved.Exists() || d.Get("hostPort").Exists()) {
			moved = d
		}
		d.container.changed("removed the port %d", d.number())
	}

	names := []string{keepName, scrapedPortName, moved.Text("name"), "healthz"}
	if listener.isLoopback() { // Prometheus cannot reach it, and would report the sidecar as down
		names = slices.Delete(names, 1, 2)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return isTaken[name] && name != keepName })
	// A new host port would keep the new pod of a surge update off the node until the old pod is gone.
	if keepName != "" || !s.pod.usesHostNetwork() || !s.pod.surges() {
		s.declarePort(cmp.Or(names...), listener.port, moved)
	}
	for _, d := range removed {
		d.container.Remove("ports", d.Node)
	}
}

// warnOfRemovedPort names the objects that still refer to the registrar's old port. They are not
// changed, because they may also select other pods.
func (s *sidecar) warnOfRemovedPort(in *input, before []declaration, old, listener endpoint) {
	if old.port == 0 || old.port == listener.port {
		return
	}
	removed := []string{strconv.Itoa(old.port)}
	for _, d := range before {
		if name := d.Text("name"); name != "" && d.isTCP() && d.number() == old.port && resolvePort(name, s.pod.containers...) == 0 {
			removed = append(removed, name)
		}
	}
	for _, port := range removed {
		for _, object := range in.portUsers[port] {
			s.pod.warn("%s names the port %s, which was removed; if it means these pods, change it to %d", object, port, listener.port)
		}
	}
}

// declarePort adds a port, with the other fields of the declaration that it replaces.
func (s *sidecar) declarePort(name string, number int, replaced declaration) {
	port := manifest.Map()
	if name != "" {
		port.Set("name", manifest.String(name))
	}
	port.Set("containerPort", manifest.Int(number))
	for _, key := range replaced.Keys() {
		if key != "name" && key != "containerPort" {
			port.Set(key, replaced.Get(key))
		}
	}
	s.Append("ports", port)
	s.changed("declared the port %d with the name %q", number, name)
}
