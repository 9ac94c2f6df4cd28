package config

import (
	"flag"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

// rawConfig adds the flags that are folded into others, or only checked.
type rawConfig struct {
	Config
	processFlags

	pluginAddress string
	versions      string
	healthPort    int
}

// Group is a heading of the help, with its flags.
type Group struct {
	Title string
	Flags []*flag.Flag
}

// Groups lists every flag of the sidecar.
func Groups() []Group { return listGroups(new(rawConfig).define) }

// addGroup receives the flags under one heading.
type addGroup func(title string, flags *flag.FlagSet)

func listGroups(define func(addGroup)) []Group {
	var groups []Group
	define(func(title string, flags *flag.FlagSet) {
		group := Group{Title: title}
		flags.VisitAll(func(f *flag.Flag) { group.Flags = append(group.Flags, f) })
		groups = append(groups, group)
	})
	return groups
}

func (r *rawConfig) define(add addGroup) {
	f := new(flag.FlagSet)
	f.StringVar(&r.Endpoint, "kubelet-registration-path", "", "the driver's socket as a `path` on the host, for the kubelet to dial (required)")
	f.StringVar(&r.Address, "csi-address", plugintype.DefaultAddress, "the driver's socket as a `path` in this container, or a gRPC target")
	f.StringVar(&r.Link, "link-endpoint", "", "the endpoint's `path` in this container, to keep as a link to a --csi-address that differs for each pod")
	f.StringVar(&r.RegistryDir, "plugin-registration-path", plugintype.DefaultRegistryDir, "the `directory` where the kubelet's plugins_registry is mounted")
	f.StringVar(&r.SocketName, "registration-socket-name", "", "the registration socket's file `name`, if <driver>-reg.sock is too long")
	f.DurationVar(&r.Timeout, "timeout", plugintype.DefaultTimeout, "the first deadline for GetPluginInfo; it grows while the driver is slow")
	f.DurationVar(&r.ProbeTimeout, "probe-timeout", plugintype.DefaultProbeTimeout, "the limit for the driver's Probe")
	f.BoolVar(&r.ProbeDriver, "probe-driver", true, "call the driver's Probe; with false, it is ready while it answers GetPluginInfo")
	f.BoolVar(&r.TrackNodeInfo, "track-node-info", true, "register again when a restarted driver has another node ID, limit or topology")
	f.BoolVar(&r.TrackVolumeLimit, "track-volume-limit", true, "count a changed volume limit as such a change; turn it off if the kubelet keeps the limit current")
	f.BoolVar(&r.DriverInPod, "driver-in-pod", false, "another pod's driver never makes this pod ready, so a surge update needs --link-endpoint")
	f.DurationVar(&r.ShutdownTimeout, "shutdown-timeout", DefaultShutdownTimeout, "after SIGTERM, how long to stay registered while the driver still serves; by default 0, unless a pod's probe asks for readiness")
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

	add("Logging", r.loggingFlags())

	f = r.compatibilityFlags(&r.Process)
	f.IntVar(&r.healthPort, "health-port", 0, "deprecated: the same as --http-endpoint=:`port`")
	f.String("mode", "", "the `mode` kubelet-registration-probe exits 0 at once; any other runs the sidecar")
	add("Kept for node-driver-registrar's manifests", f)
}
