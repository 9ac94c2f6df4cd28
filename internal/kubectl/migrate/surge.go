package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// withoutSurge is the fix for every workload whose old and new pod cannot run side by side.
const withoutSurge = "update with neither --surge nor maxSurge"

// listenSetting matches an argument or a value that makes a program listen on a fixed port. An address
// with a host may be one to call, so that counts only for a flag whose name says that it is served.
var listenSetting = regexp.MustCompile(`(?:(?:^|=)(?:0\.0\.0\.0|\[::\])?:|` +
	`^--?(?:metrics|health\w*|http|listen|bind|pprof)[\w-]*?(?:port=|(?:=|addr=|address=|endpoint=)[^/]*:))([1-9]\d*)$`)

func isZero(count string) bool { return count == "0" || count == "0%" }

func (w *workload) updatesOnDelete() bool {
	return w.Text("spec", "updateStrategy", "type") == "OnDelete"
}

// surges reports whether an update starts a node's new pod before it stops the old one.
func (w *workload) surges() bool {
	return !w.updatesOnDelete() && !isZero(cmp.Or(w.Text("spec", "updateStrategy", "rollingUpdate", "maxSurge"), "0"))
}

// enableSurge sets the update strategy.
func (w *workload) enableSurge() error {
	switch {
	case w.surges():
		return nil
	case w.sidecars[0].isWindows(): // many charts have one DaemonSet for each system
		w.note("its updates stay as they are, because --surge needs Linux")
		return nil
	case w.Text("kind") != "DaemonSet":
		return errors.New("only a DaemonSet can start a node's new pod beside the old one; leave out --surge")
	case w.updatesOnDelete():
		return errors.New("its update strategy is OnDelete, and --surge would restart every pod; set it to RollingUpdate if that is safe, or leave out --surge")
	}
	strategy := w.Node
	for _, key := range []string{"spec", "updateStrategy", "rollingUpdate"} {
		if !strategy.Get(key).IsMap() {
			strategy.Set(key, manifest.Map())
		}
		strategy = strategy.Get(key)
	}
	strategy.Set("maxSurge", manifest.Int(1)).Set("maxUnavailable", manifest.Int(0))
	w.changed("set maxSurge to 1 and maxUnavailable to 0")
	return nil
}

// prepareForSurge removes what the old and the new pod would compete for: the driver's socket, and the sidecar's port.
func (s *sidecar) prepareForSurge(in *input) error {
	if s.isWindows() {
		return errors.New("on Windows, the old and the new pod's driver would share a socket; run it on Linux")
	}
	if err := s.separateSockets(); err != nil {
		return err
	}
	if !s.pod.usesHostNetwork() {
		return nil
	}
	return s.shareHostPort(in)
}

// shareHostPort lets a new pod be scheduled and become ready while the old pod holds the sidecar's port. The sidecar
// opens the port once it is free, so the driver keeps its liveness probe.
func (s *sidecar) shareHostPort(in *input) error {
	listener, err := s.endpoint()
	if err != nil || listener.port == 0 {
		return err
	}
	for _, c := range s.pod.containers {
		for kind, handler := range c.handlers() {
			usesPort := c.usesPort(handler, listener.port) || mentionsPort(texts(handler.Items("exec", "command")), listener.port)
			switch {
			case !usesPort:
			case c == s.container && slices.Contains(probeKinds, kind):
				s.setAction(handler, kind, endpoint{})
			case kind == "readinessProbe":
				c.Delete(kind)
				c.changed("removed the readinessProbe, which the old pod would answer; the sidecar's own checks the driver")
			case kind == "startupProbe" || kind == "postStart":
				return fmt.Errorf("the %s of %s needs the host port %d, which the old pod holds; remove it", kind, c.name(), listener.port)
			}
		}
	}
	s.pod.repointProbes(listener.port, listener.port) // by number, since the name goes away
	for _, d := range declarations(s.pod.containers...) {
		if !d.isTCP() || d.number() != listener.port {
			continue
		}
		if in.refersToPort(s.pod, d.Text("name")) {
			return fmt.Errorf("the host port %d would keep the new pod off the node, and another object uses its name %q; give that object the number", d.number(), d.Text("name"))
		}
		d.container.Remove("ports", d.Node)
		d.container.changed("removed the declaration of the host port %d, which would keep the new pod off the node; Prometheus no longer finds it by name", d.number())
	}
	return nil
}

// checkOverlap finds what else would keep two of these pods from running on one node.
func (w *workload) checkOverlap() error {
	for _, c := range w.containers {
		for _, target := range slices.Concat(c.removedBy(c.hookCommand("preStop")), c.removedBy(c.words())) {
			if slices.ContainsFunc(w.sidecars, func(s *sidecar) bool { return s.needs(c, target) || s.matchesOtherPods(c.locate(target)) }) {
				return fmt.Errorf("container %s removes %s, which the other pod needs; roll out a version without that command first", c.name(), target)
			}
		}
		if port := c.hostPort(); port != "" {
			return fmt.Errorf("container %s uses the host port %s, which the old and the new pod cannot share; turn that port off", c.name(), port)
		}
	}
	return nil
}

// matchesOtherPods says whether a location is a shell pattern for the sockets of other pods' drivers.
func (s *sidecar) matchesOtherPods(pattern string) bool {
	socket := s.withSampleUID(s.locate(s.driverAddress()))
	matches, _ := path.Match(pattern, socket) // a malformed pattern matches nothing
	return matches && pattern != socket
}

// hostPort returns a port of the node that the container declares or, as far as its manifest shows, listens on.
// The sidecars' ports count only if they are declared.
func (c *container) hostPort() string {
	var ports []string
	for _, d := range declarations(c) {
		if port := d.Text("hostPort"); !isZero(cmp.Or(port, "0")) {
			return port
		}
		ports = append(ports, d.Text("containerPort"))
	}
	if !c.pod.usesHostNetwork() {
		return ""
	}
	for _, action := range c.networkActions() {
		ports = append(ports, action.Text("port"))
	}
	expand, settings := c.expander(), c.settings()
	for i, value := range settings {
		if i > 0 && strings.HasPrefix(settings[i-1], "-") && !strings.Contains(settings[i-1]+value, "=") {
			value = settings[i-1] + "=" + value
		}
		if match := listenSetting.FindStringSubmatch(expand(value)); match != nil && c.keepsRunning() {
			ports = append(ports, match[1])
		}
	}
	return cmp.Or(slices.DeleteFunc(ports, func(port string) bool {
		return slices.ContainsFunc(c.pod.sidecars, func(s *sidecar) bool {
			listener, _ := s.endpoint()
			return listener.port != 0 && listener.port == resolvePort(port)
		})
	})...)
}
