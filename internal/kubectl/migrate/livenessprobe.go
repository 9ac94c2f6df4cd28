package migrate

import (
	"cmp"
	"fmt"
)

const (
	defaultHealthPort = "9808"
	// keepLivenessprobe is the fix for a livenessprobe that the sidecar cannot replace.
	keepLivenessprobe = "keep both containers, and only set their images to the sidecar's TAG and TAG-livenessprobe"
)

// replaceLivenessprobe moves livenessprobe's work to the sidecar, and removes its container. The
// sidecar listens where livenessprobe did, since that port is known to be free and reachable.
func (s *sidecar) replaceLivenessprobe(in *input) error {
	line := s.livenessprobe.parse(livenessprobeFlags)
	if line.value("metrics-address") != "" || line.has("http-endpoint") && cmp.Or(line.value("metrics-path"), "/metrics") != "/metrics" {
		return fmt.Errorf("%s has --metrics-address or --metrics-path, but the sidecar serves metrics only at /metrics on its one port; remove those flags, or %s",
			s.livenessprobe.name(), keepLivenessprobe)
	}
	address, err := s.adoptValue(cmp.Or(line.value("http-endpoint"), ":"+cmp.Or(line.value("health-port"), defaultHealthPort)))
	if err != nil {
		return err
	}
	timeout, err := s.adoptValue(line.value("probe-timeout"))
	if err != nil {
		return err
	}
	listener, err := parseEndpoint(address)
	if err != nil {
		return fmt.Errorf("%s: %w", s.livenessprobe.name(), err)
	}
	old, err := s.endpoint()
	if err != nil {
		return err
	}

	s.listenOn(address)
	if timeout != "" {
		s.setFlag("probe-timeout", timeout)
	}
	if err := s.redirectProbes(old, listener); err != nil {
		return err
	}
	keepName, err := s.redirectServices(in, old, listener)
	if err != nil {
		return err
	}
	oldPorts := declarations(s.pod.containers...)
	s.movePort(old, listener, keepName)
	s.warnOfRemovedPort(in, oldPorts, old, listener)
	return s.pod.removeContainer(s.livenessprobe)
}

// adoptValue returns the value of one of livenessprobe's flags, in a form that means the same in
// the sidecar's container. It copies the variables that are known only when the pod starts.
func (s *sidecar) adoptValue(value string) (string, error) {
	value = s.livenessprobe.expand(value)
	for _, name := range references(value) {
		theirs, ours := s.livenessprobe.variable(name), s.variable(name)
		switch {
		case !theirs.Get("valueFrom").Exists():
			return "", fmt.Errorf("%s uses $(%s), which its env does not define; write the value in the flag", s.livenessprobe.name(), name)
		case !ours.Exists():
			s.Append("env", theirs)
			s.changed("added the variable %s", name)
		case !ours.Equal(theirs):
			return "", fmt.Errorf("$(%s) has another value in %s; rename the variable in one of the two", name, s.livenessprobe.name())
		}
	}
	return value, nil
}
