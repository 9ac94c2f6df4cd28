package config

import (
	"flag"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

// rawConfig adds the flags that are folded into others, or only checked.
type rawConfig struct {
	Config
	given map[string]bool
	// badValue explains the value that ended the parsing.
	badValue error

	pluginAddress  string
	versions       string
	healthPort     int
	flushFrequency time.Duration
	// splitStream and bufferSize are keyed by flag name.
	splitStream map[string]*bool
	bufferSize  map[string]*string
}

// Group is a heading of the help, with its flags.
type Group struct {
	Title string
	Flags []*flag.Flag
}

// Groups lists every flag of the sidecar.
func Groups() []Group {
	var groups []Group
	new(rawConfig).define(func(title string, flags *flag.FlagSet) {
		group := Group{Title: title}
		flags.VisitAll(func(f *flag.Flag) { group.Flags = append(group.Flags, f) })
		groups = append(groups, group)
	})
	return groups
}

func (r *rawConfig) flagSet() *flag.FlagSet {
	all := flag.NewFlagSet("registrar", flag.ContinueOnError)
	r.define(func(_ string, flags *flag.FlagSet) {
		flags.VisitAll(func(f *flag.Flag) { all.Var(explainedValue{f.Value, f.Name, &r.badValue}, f.Name, f.Usage) })
	})
	return all
}

func (r *rawConfig) define(add func(title string, flags *flag.FlagSet)) {
	f := new(flag.FlagSet)
	f.StringVar(&r.Endpoint, "kubelet-registration-path", "", "the driver's socket as a `path` on the host, for the kubelet to dial (required)")
	f.StringVar(&r.Address, "csi-address", "/run/csi/socket", "the driver's socket as a `path` in this container, or a gRPC target")
	f.StringVar(&r.RegistryDir, "plugin-registration-path", "/registration", "the `directory` where the kubelet's plugins_registry is mounted")
	f.StringVar(&r.SocketName, "registration-socket-name", "", "the registration socket's file `name`, if <driver>-reg.sock is too long")
	f.DurationVar(&r.Timeout, "timeout", time.Second, "the first deadline for GetPluginInfo; it grows while the driver is slow")
	f.DurationVar(&r.ProbeTimeout, "probe-timeout", 3*time.Second, "the limit for the driver's Probe")
	f.BoolVar(&r.TrackNodeInfo, "track-node-info", true, "register again when a restarted driver has another node ID, limit or topology")
	f.BoolVar(&r.TrackVolumeLimit, "track-volume-limit", true, "count a changed volume limit as such a change; turn it off if the kubelet keeps the limit current")
	add("Registration", f)

	f = new(flag.FlagSet)
	f.StringVar(&r.HTTPEndpoint, "http-endpoint", "", "the `host:port` for probes and metrics, such as :9809; none by default")
	f.StringVar(&r.HTTPAdmin, "http-admin", "loopback", "which TCP `clients` get the status page and /api: loopback, all or off")
	f.BoolVar(&r.Pprof, "enable-pprof", false, "serve /debug/pprof/ on --http-endpoint")
	f.StringVar(&r.AdminSocket, "admin-socket", AutomaticSocket, "the control socket's `path`; empty turns it off")
	add("HTTP and control", f)

	add("API server access", r.clusterFlags())

	f = new(flag.FlagSet)
	f.StringVar((*string)(&r.Type), "plugin-type", string(api.CSIPlugin), "the `type`: CSIPlugin, DRAPlugin or DevicePlugin")
	f.StringVar(&r.Name, "plugin-name", "", "the DRA driver's or the device resource's `name`")
	f.StringVar(&r.pluginAddress, "plugin-address", "", "the `path` of --csi-address under a neutral name; for these types, by default the advertised path")
	f.StringVar(&r.versions, "supported-versions", "", "a comma-separated `list` to advertise, in place of the type's or the plugin's own")
	add("DRA drivers and device plugins", f)

	f = new(flag.FlagSet)
	f.StringVar(&r.LogFormat, "logging-format", "text", "the `format`: text or json")
	f.UintVar(&r.Verbosity, "v", 0, "the verbosity `level`; 4 shows each call of the kubelet")
	f.StringVar(&r.VModule, "vmodule", "", "a `list` of file=level settings, for the text format")
	f.BoolVar(&r.ShowVersion, "version", false, "print the version and exit")
	add("Logging", f)

	f = new(flag.FlagSet)
	f.IntVar(&r.healthPort, "health-port", 0, "deprecated: the same as --http-endpoint=:`port`")
	f.Duration("connection-timeout", 0, "deprecated, and has no effect")
	f.String("mode", "", "the `mode` kubelet-registration-probe exits 0 at once; any other runs the sidecar")
	f.BoolVar(&r.AutoMaxProcs, "automaxprocs", false, "use as many processors as the CPU limit allows, and not just one")
	f.DurationVar(&r.flushFrequency, "log-flush-frequency", 5*time.Second, "has no effect: every line is written at once")
	r.splitStream, r.bufferSize = map[string]*bool{}, map[string]*string{}
	for _, format := range []string{"text", "json"} {
		split, size := "log-"+format+"-split-stream", "log-"+format+"-info-buffer-size"
		r.splitStream[split] = f.Bool(split, false, "alpha, and cannot be turned on")
		r.bufferSize[size] = f.String(size, "0", "alpha, and only the `size` 0 is accepted")
	}
	add("Kept for node-driver-registrar's manifests", f)
}
