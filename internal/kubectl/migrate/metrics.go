package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// openMetricsPort makes the sidecar's one port reachable, and declares it. A port that is reachable already keeps its number.
func (s *sidecar) openMetricsPort(in *input, port int) error {
	old, err := s.endpoint()
	if err != nil {
		return err
	}
	if s.pod.usesHostNetwork() && s.pod.surges() {
		return errors.New("with hostNetwork, the two pods of a surge update cannot share a port; leave out --metrics-port, or " + withoutSurge)
	}
	isReachable := old.port != 0 && !old.isLoopback()
	if user := in.userOfPort(s.pod, port, isReachable); user != "" && port != old.port {
		return fmt.Errorf("%s already uses the port %d; choose another for --metrics-port, and migrate each driver by itself", user, port)
	}

	listener := endpoint{port: port}
	if isReachable {
		if listener = old; old.port != port {
			s.pod.note("Prometheus can already reach the port %d, so it stays", old.port)
		}
	} else {
		for _, c := range s.pod.containers {
			if old.port != 0 && old.port != port && c != s.container && c.mentionsPort(old.port) {
				return fmt.Errorf("a command or variable of %s has the loopback port %d, so it cannot move; use --metrics-port=%[2]d", c.name(), old.port)
			}
		}
		s.listenOn(":" + strconv.Itoa(port))
	}

	current := s.pod.declarationOf(old.port)
	name := current.Text("name")
	keepName := ""
	if in.refersToPort(s.pod, name) || !slices.Contains([]int{0, old.port}, resolvePort(scrapedPortName, s.pod.containers...)) {
		keepName = name
	}
	if listener.port != old.port || !current.Exists() || name != cmp.Or(keepName, scrapedPortName) {
		s.pod.repointProbes(old.port, listener.port)
		s.movePort(old, listener, keepName)
	}
	if name := s.pod.declarationOf(listener.port).Text("name"); name != scrapedPortName {
		s.pod.warn("the port %d has the name %q, because something else uses that name or %q; scrape it by that name",
			listener.port, name, scrapedPortName)
	}
	return nil
}

func (w *workload) declarationOf(port int) manifest.Node {
	for _, d := range declarations(w.containers...) {
		if port != 0 && d.isTCP() && d.number() == port {
			return d.Node
		}
	}
	return manifest.Node{}
}

// refersToPort reports whether another object uses the name of one of a workload's ports.
func (in *input) refersToPort(w *workload, name string) bool {
	return name != "" && (in.portUsers[name] != nil || slices.ContainsFunc(in.services, func(service manifest.Object) bool {
		return selects(service, w) && slices.Contains(texts(service.Find("targetPort")), name)
	}))
}

// repointProbes makes the probes and hooks that use one port use the number of another.
func (w *workload) repointProbes(from, to int) {
	for _, c := range w.containers {
		for _, action := range c.networkActions() {
			if port := action.Text("port"); from != 0 && resolvePort(port, c) == from && port != strconv.Itoa(to) {
				action.Set("port", manifest.Int(to))
				c.changed("pointed a probe of %s at port %d", cmp.Or(action.Text("path"), "the socket"), to)
			}
		}
	}
}

// userOfPort names a container that would compete with the pod for a port, or returns "".
// If the pod keeps another port, other node plugins do not count, since the same flag may have given it to them.
func (in *input) userOfPort(pod *workload, port int, keepsAnother bool) string {
	for _, w := range in.workloads {
		// Two workloads of one driver run on different nodes, but its controller or another driver can run on any.
		isApart := len(w.sidecars) > 0 && (keepsAnother || w.driverDirName() == pod.driverDirName())
		if w != pod && (isApart || !w.usesHostNetwork() || !pod.usesHostNetwork()) {
			continue
		}
		for _, c := range w.containers {
			isDeclared := slices.ContainsFunc(declarations(c), func(d declaration) bool { return d.isTCP() && d.number() == port })
			isProbed := slices.ContainsFunc(c.networkActions(), func(action manifest.Node) bool { return action.Text("port") == strconv.Itoa(port) })
			if isDeclared || isProbed || c.mentionsPort(port) {
				return fmt.Sprintf("the container %s of %s", c.name(), w)
			}
		}
	}
	return ""
}

// driverDirName tells drivers apart, whatever the system and the kubelet's root.
func (w *workload) driverDirName() string {
	s := w.sidecars[0]
	return path.Base(path.Dir(cleanPath(s.expand(s.flags().value(registrationPathFlag)))))
}

// networkActions returns the parts of the container's probes and hooks that have a port.
func (c *container) networkActions() []manifest.Node {
	return slices.Concat(c.Find("httpGet"), c.Find("tcpSocket"), c.Find("grpc"))
}

// mentionsPort looks for a port that is not declared, as many are not.
func (c *container) mentionsPort(port int) bool {
	values := c.settings()
	for _, exec := range c.Find("exec") {
		values = append(values, texts(exec.Items("command"))...)
	}
	return mentionsPort(values, port)
}

func mentionsPort(values []string, port int) bool {
	return slices.ContainsFunc(values, regexp.MustCompile(fmt.Sprintf(`(^|[:= ])%d($|[\s/,"'])`, port)).MatchString)
}
