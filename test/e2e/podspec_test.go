package e2e

import (
	"fmt"
	"slices"
	"strings"
)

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
	KubeletRoot    string
	APIPort        int // 0 for the port of the API server itself

	PluginImage    string
	PluginArgs     []string
	PluginDir      string // on the host
	PluginUser     int
	Stages         bool   // whether the plugin can reach the kubelet's staging paths
	PluginLiveness string // as YAML
	PluginPreStop  int    // seconds that a hook holds SIGTERM back

	SidecarImage        string   // empty for no sidecar
	SidecarCommand      []string // replaces the image's entry point
	SidecarArgs         []string
	SidecarUser         int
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

func releasedSidecar(p *podSpec) { p.SidecarImage = releaseImage }

func withoutLiveness(p *podSpec) { p.Liveness = "" }

// eagerProbe asks the sidecar every second, and gives up at the first failure.
func eagerProbe(path string) string {
	return fmt.Sprintf("{httpGet: {path: %s, port: %d}, initialDelaySeconds: 15, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 1}", path, httpPort)
}

// ofType makes the pod that of a plugin which cannot be asked for its name.
func ofType(sidecarType, sampleType, name string) option {
	return func(p *podSpec) {
		p.PluginArgs = append(p.PluginArgs, "--type="+sampleType)
		p.SidecarArgs = slices.DeleteFunc(p.SidecarArgs, func(arg string) bool { return strings.HasPrefix(arg, "--csi-address") })
		p.SidecarArgs = append(p.SidecarArgs, "--plugin-type="+sidecarType, "--plugin-name="+name, "--plugin-address=/csi/csi.sock")
	}
}

func staging(p *podSpec) { p.Stages = true }
