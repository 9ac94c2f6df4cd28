package e2e

// The containers of testdata/pod.yaml.
const (
	pluginContainer  = "plugin"
	sidecarContainer = "registrar"
)

const (
	httpPort = 9809
	// recommendedLiveness is the probe that node-driver-registrar's users are told to set.
	recommendedLiveness = "{httpGet: {path: /healthz, port: 9809}, initialDelaySeconds: 5, timeoutSeconds: 5}"
)

// podSpec fills in testdata/pod.yaml.
type podSpec struct {
	Name           string
	HostNetwork    bool
	ServiceAccount string

	PluginImage  string
	PluginArgs   []string
	PluginDir    string // on the host
	PluginUser   int
	Stages       bool // whether the plugin can reach the kubelet's staging paths
	ProbesDriver bool // whether the plugin's liveness probe asks the sidecar

	SidecarImage        string // empty for no sidecar
	SidecarArgs         []string
	Liveness, Readiness string // the sidecar's probes, as YAML
	Registry            string // on the host; empty for an emptyDir
	RegistryReadOnly    bool
}

// option changes a pod from the healthy default.
type option func(*podSpec)

// pluginFlags and sidecarFlags add flags, which win over the defaults by coming later.
func pluginFlags(flags ...string) option {
	return func(p *podSpec) { p.PluginArgs = append(p.PluginArgs, flags...) }
}

func sidecarFlags(flags ...string) option {
	return func(p *podSpec) { p.SidecarArgs = append(p.SidecarArgs, flags...) }
}

func advertising(path string) option { return sidecarFlags("--kubelet-registration-path=" + path) }

func registryAt(dir string) option { return func(p *podSpec) { p.Registry = dir } }

func upstreamSidecar(p *podSpec) { p.SidecarImage = upstreamImage }

func staging(p *podSpec) { p.Stages = true }
