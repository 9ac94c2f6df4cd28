package migrate

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/pkg/api"
)

// probeSeconds is the timeout of the sidecar's probes, and the period of its readiness probe.
const probeSeconds = 5

var (
	probeKinds = []string{"startupProbe", "livenessProbe", "readinessProbe"}
	hookKinds  = []string{"postStart", "preStop"}
)

// handlers yields the container's probes and hooks, each with its key.
func (c *container) handlers() iter.Seq2[string, manifest.Node] {
	return func(yield func(string, manifest.Node) bool) {
		for _, kind := range slices.Concat(probeKinds, hookKinds) {
			if handler := cmp.Or(c.Get(kind), c.Get("lifecycle", kind)); handler.Exists() && !yield(kind, handler) {
				return
			}
		}
	}
}

// redirectProbes updates every probe and hook that uses livenessprobe's port or the registrar's old one.
func (s *sidecar) redirectProbes(old, listener endpoint) error {
	isUsed := false
	for _, c := range s.pod.containers {
		if c == s.livenessprobe {
			continue
		}
		for kind, handler := range c.handlers() {
			redirected, err := s.redirect(c, kind, handler, old, listener)
			if err != nil {
				return err
			}
			if redirected && (kind == "startupProbe" || kind == "postStart") && c.startsBefore(s.container) {
				return fmt.Errorf("it starts only after the %s of %s has passed, which would need it; make it a native sidecar that is listed first", kind, c.name())
			}
			isUsed = isUsed || redirected && c != s.container
		}
	}
	if !isUsed {
		s.pod.warn("found no probe that uses %s; a script or client that calls port %d must use %s in place of %s", s.livenessprobe.name(), listener.port, api.PathDriverHealthz, api.PathHealthz)
	}
	return nil
}

func (s *sidecar) redirect(c *container, kind string, handler manifest.Node, old, listener endpoint) (redirected bool, err error) {
	if handler.Get("exec").Exists() && c != s.container {
		return redirectCommand(c, kind, handler.Items("exec", "command"), old, listener)
	}
	action := cmp.Or(handler.Get("httpGet"), handler.Get("tcpSocket"))
	isTCP := !handler.Get("httpGet").Exists()
	path, _, _ := strings.Cut("/"+strings.TrimPrefix(action.Text("path"), "/"), "?")
	host := action.Text("host")

	switch port := resolvePort(action.Text("port"), c); {
	case !action.Exists():
		return false, nil
	case port == 0:
		s.pod.warn("the %s of %s uses the port %q, which that container does not declare; the kubelet cannot run it, and it stays as it is", kind, c.name(), action.Text("port"))
		return false, nil
	case port == listener.port:
		// livenessprobe opened its port only once the driver had answered. Ours is always open.
		if isTCP || path == api.PathHealthz {
			path = api.PathDriverHealthz
		}
	case port == old.port:
		host = listener.probeHost()
		if isTCP {
			path = api.PathHealthz
		}
		if c == s.container && !s.isReachable(listener) {
			s.setAction(handler, kind, listener)
			return true, nil
		}
	default:
		return false, nil
	}

	if isTCP {
		handler.Delete("tcpSocket")
		action = manifest.Map()
		handler.Set("httpGet", action)
	}
	setHTTPGet(action, host, path, listener.port)
	c.changed("pointed the %s at %s on port %d", kind, path, listener.port)
	return true, nil
}

func setHTTPGet(action manifest.Node, host, path string, port int) {
	if host == "" {
		action.Delete("host")
	} else {
		action.Set("host", manifest.String(host))
	}
	// A port's name counts only in the container that declares it.
	action.Set("path", manifest.String(path)).Set("port", manifest.Int(port))
}

// redirectCommand updates a URL in an exec probe, such as one for curl. Any other use of the two
// ports is an error: a check left on /healthz would pass with the driver dead.
func redirectCommand(c *container, kind string, command []manifest.Node, old, listener endpoint) (redirected bool, err error) {
	url := regexp.MustCompile(fmt.Sprintf(`:%d/healthz($|[^\w/.-])`, listener.port))
	ports := strconv.Itoa(listener.port)
	if old.port != 0 {
		ports += "|" + strconv.Itoa(old.port)
	}
	mention := regexp.MustCompile(`\b(` + ports + `)\b`)

	for _, word := range command {
		rest := url.ReplaceAllString(word.Text(), " ")
		usesPort := mention.MatchString(rest)
		for _, variable := range c.Items("env") {
			usesPort = usesPort || strings.Contains(rest, variable.Text("name")) && mention.MatchString(variable.Text("value"))
		}
		if usesPort {
			return false, fmt.Errorf("the %s of %s runs a command that uses a sidecar's port in a way that cannot be rewritten; make it an httpGet, or %s", kind, c.name(), keepLivenessprobe)
		}
		if rest != word.Text() {
			word.Replace(manifest.String(url.ReplaceAllString(word.Text(), fmt.Sprintf(":%d%s$1", listener.port, api.PathDriverHealthz))))
			c.changed("pointed the command of the %s at %s", kind, api.PathDriverHealthz)
			redirected = true
		}
	}
	return redirected, nil
}

// addProbes gives the sidecar a liveness and a readiness probe. It replaces the exec probes that
// check nothing, as --mode=kubelet-registration-probe does, or that need a program of the old image.
func (s *sidecar) addProbes() {
	listener, err := s.endpoint()
	if err != nil {
		listener = endpoint{} // exec probes work with any port
	}
	if !s.isReachable(listener) && s.flags().has("admin-socket") {
		return // a sidecar that was set up by hand; its probes need the same flag
	}
	for _, kind := range probeKinds {
		probe := s.Get(kind)
		command := strings.Join(texts(probe.Items("exec", "command")), " ")
		switch {
		case !probe.Exists() && kind != "startupProbe":
			probe = manifest.Map()
			s.setAction(probe, kind, listener)
			s.Set(kind, probe)
		case command != "" && (!s.runsOurProgram(probe) || strings.Contains(command, "kubelet-registration-probe")):
			s.setAction(probe, kind, listener)
		case kind == "readinessProbe" && s.usesPort(probe, listener.port) && !asksForReadiness(probe):
			s.setAction(probe, kind, listener) // our port is open, and /healthz passes, before the driver is registered
		}
	}
}

// isProbed reports whether the sidecar's own readiness probe asks for its readiness. Only then does it outlast a fault.
func (s *sidecar) isProbed() bool { return asksForReadiness(s.Get("readinessProbe")) }

func asksForReadiness(probe manifest.Node) bool {
	path, _, _ := strings.Cut(probe.Text("httpGet", "path"), "?")
	return path == api.PathReadyz || path == api.PathDriverHealthz ||
		strings.Contains(strings.Join(texts(probe.Items("exec", "command")), " "), " check ready")
}

// usesPort reports whether one of the container's probes or hooks connects to a port.
func (c *container) usesPort(handler manifest.Node, port int) bool {
	action := cmp.Or(handler.Get("httpGet"), handler.Get("tcpSocket"))
	return port != 0 && resolvePort(action.Text("port"), c) == port
}

// probeOverHTTP replaces the exec probes of setAction once the sidecar has a port. Each exec starts a process.
func (s *sidecar) probeOverHTTP() {
	listener, _ := s.endpoint()
	for _, kind := range probeKinds {
		if probe := s.Get(kind); slices.Equal(texts(probe.Items("exec", "command")), s.checkCommand(kind)) {
			s.setAction(probe, kind, listener)
		}
	}
}

func (s *sidecar) checkCommand(kind string) []string {
	if kind == "readinessProbe" {
		return []string{s.programs()[0], "check", "ready"}
	}
	return []string{s.programs()[0], "check", "live"}
}

// isReachable reports whether the kubelet can connect to the endpoint.
func (s *sidecar) isReachable(e endpoint) bool {
	return e.port != 0 && (!e.isLoopback() || s.pod.usesHostNetwork())
}

// setAction makes a probe check the sidecar. With no port to use it runs the check command, since
// no port is known to be free.
func (s *sidecar) setAction(probe manifest.Node, kind string, listener endpoint) {
	if kind == "readinessProbe" && !asksForReadiness(probe) {
		s.allowSlowProbe()
	}
	for _, action := range []string{"exec", "httpGet", "tcpSocket"} {
		probe.Delete(action)
	}
	s.pod.retract(s.name() + ": set the " + kind + " to ")
	if s.isReachable(listener) {
		path, action := api.PathHealthz, manifest.Map()
		if kind == "readinessProbe" {
			path = api.PathReadyz
		}
		setHTTPGet(action, listener.probeHost(), path, listener.port)
		probe.Set("httpGet", action)
		s.changed("set the %s to %s on port %d", kind, path, listener.port)
	} else {
		probe.Set("exec", manifest.Map().Set("command", manifest.Strings(s.checkCommand(kind)...)))
		s.changed("set the %s to run %s", kind, strings.Join(s.checkCommand(kind), " "))
	}
	if seconds, _ := strconv.Atoi(probe.Text("timeoutSeconds")); seconds < probeSeconds {
		probe.Set("timeoutSeconds", manifest.Int(probeSeconds))
	}
	if kind == "readinessProbe" {
		s.probeEarly(probe)
	}
}

// probeEarly lets the first readiness probe arrive in time. A sidecar that nothing has probed exits when it is rejected.
func (s *sidecar) probeEarly(readiness manifest.Node) {
	readiness.Delete("initialDelaySeconds")
	if seconds, _ := strconv.Atoi(readiness.Text("periodSeconds")); seconds == 0 || seconds > probeSeconds {
		readiness.Set("periodSeconds", manifest.Int(probeSeconds))
	}
	if startup := s.Get("startupProbe"); startup.Exists() && !asksForReadiness(startup) {
		s.Delete("startupProbe")
		s.pod.retract(s.name() + ": set the startupProbe to ")
		s.changed("removed the startupProbe, which would delay the readinessProbe")
	}
}
