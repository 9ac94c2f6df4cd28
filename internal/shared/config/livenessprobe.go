package config

import (
	"flag"
	"net"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

const defaultHealthPort = "9808"

// LivenessProbe is a command line of livenessprobe that can work.
type LivenessProbe struct {
	Address      string
	ProbeTimeout time.Duration

	// HealthEndpoint serves /healthz.
	HealthEndpoint string
	// MetricsEndpoint is empty if there are no metrics, and may be HealthEndpoint.
	MetricsEndpoint string
	MetricsPath     string

	Process
}

// IsLivenessProbe reports whether the program was started under livenessprobe's name. Nothing else selects that mode.
func IsLivenessProbe(program string) bool {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(name, ".exe") == "livenessprobe"
}

type rawLivenessProbe struct {
	LivenessProbe
	processFlags
	healthPort, httpEndpoint string
}

// LivenessProbeGroups lists every flag of livenessprobe.
func LivenessProbeGroups() []Group { return listGroups(new(rawLivenessProbe).define) }

func (r *rawLivenessProbe) define(add addGroup) {
	f := new(flag.FlagSet)
	f.StringVar(&r.Address, "csi-address", plugintype.DefaultAddress, "the driver's socket as a `path` in this container, or a gRPC target")
	f.DurationVar(&r.ProbeTimeout, "probe-timeout", plugintype.DefaultProbeTimeout, "the limit for the driver's Probe")
	f.StringVar(&r.httpEndpoint, "http-endpoint", "", "the `host:port` for /healthz and the metrics, in place of --health-port and --metrics-address")
	f.StringVar(&r.healthPort, "health-port", defaultHealthPort, "deprecated: the `port` for /healthz, on every address")
	f.StringVar(&r.MetricsEndpoint, "metrics-address", "", "deprecated: a separate `host:port` for the metrics")
	f.StringVar(&r.MetricsPath, "metrics-path", api.PathMetrics, "the HTTP `path` of the metrics")
	add("Probing", f)

	f = r.loggingFlags()
	f.Lookup("v").Usage = "the verbosity `level`"
	add("Logging", f)
	add("Kept for livenessprobe's manifests", r.compatibilityFlags(&r.Process))
}

// ParseLivenessProbe is Parse for livenessprobe's flags and defaults.
func ParseLivenessProbe(args []string, env Environment) (LivenessProbe, error) {
	var raw rawLivenessProbe
	if err := raw.parse(args, raw.define, &raw.Process, func() error { return raw.check(env) }); err != nil {
		return LivenessProbe{}, err
	}
	return raw.LivenessProbe, nil
}

func (r *rawLivenessProbe) check(env Environment) (err error) {
	if r.Address, _, err = env.Paths.Address(r.Address); err != nil {
		return wrapFlagError("csi-address", err)
	}
	if r.ProbeTimeout <= 0 {
		return flagError("probe-timeout", "it must be above zero, such as 3s")
	}
	if err := r.checkEndpoints(); err != nil {
		return err
	}
	switch {
	case r.MetricsEndpoint == "":
	case !strings.HasPrefix(r.MetricsPath, "/"):
		return flagError("metrics-path", "%q must start with a slash, such as /metrics", r.MetricsPath)
	case r.MetricsPath == api.PathHealthz && r.httpEndpoint != "":
		return flagError("metrics-path", "%s is the path of the health check: use another, such as /metrics", r.MetricsPath)
	}
	return nil
}

func (r *rawLivenessProbe) checkEndpoints() (err error) {
	if r.httpEndpoint != "" {
		switch {
		case r.healthPort != defaultHealthPort:
			return flagError("health-port", "it conflicts with --http-endpoint: drop --health-port, which is deprecated")
		case r.MetricsEndpoint != "":
			return flagError("metrics-address", "it conflicts with --http-endpoint: drop --metrics-address, which is deprecated")
		}
		r.HealthEndpoint, err = listenAddress("http-endpoint", r.httpEndpoint)
		r.MetricsEndpoint = r.HealthEndpoint
		return err
	}
	if _, err := net.LookupPort("tcp", r.healthPort); err != nil {
		return flagError("health-port", "%q is not a port: write a number up to 65535, such as %s", r.healthPort, defaultHealthPort)
	}
	r.HealthEndpoint = net.JoinHostPort("0.0.0.0", r.healthPort)
	if r.MetricsEndpoint == "" {
		return nil
	}
	if r.MetricsEndpoint, err = listenAddress("metrics-address", r.MetricsEndpoint); err == nil && strings.HasSuffix(r.MetricsEndpoint, ":"+r.healthPort) {
		return flagError("metrics-address", "it has the same port as --health-port: use --http-endpoint to serve both on one port")
	}
	return err
}
