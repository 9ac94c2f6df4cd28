package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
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
	// eagerReadiness keeps the tests short. A sidecar that nothing asks for readiness exits when it fails.
	eagerReadiness = "{httpGet: {path: /readyz, port: 9809}, periodSeconds: 2, timeoutSeconds: 5}"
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

	// Edits make the changes that have no field here.
	Edits []func(*corev1.PodSpec)

	// These are for a DaemonSet.
	Surge           bool
	MinReadySeconds int
}

func (p podSpec) build(t *testing.T) (pod corev1.Pod) {
	t.Helper()
	testutil.Check(t, yaml.UnmarshalStrict([]byte(render(t, "pod.yaml", p)), &pod))
	for _, edit := range p.Edits {
		edit(&pod.Spec)
	}
	return pod
}

// containerOf finds a container that the pod is known to have.
func containerOf(pod *corev1.PodSpec, name string) *corev1.Container {
	return &pod.Containers[slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == name })]
}

// option changes a pod from the healthy default.
type option func(*podSpec)

func all(options ...option) option {
	return func(p *podSpec) {
		for _, change := range options {
			change(p)
		}
	}
}

func editing(edit func(*corev1.PodSpec)) option {
	return func(p *podSpec) { p.Edits = append(p.Edits, edit) }
}

// pluginFlags and sidecarFlags add flags, which win over the defaults by coming later.
func pluginFlags(flags ...string) option {
	return func(p *podSpec) { p.PluginArgs = append(p.PluginArgs, flags...) }
}

func sidecarFlags(flags ...string) option {
	return func(p *podSpec) { p.SidecarArgs = append(p.SidecarArgs, flags...) }
}

func advertising(path string) option { return sidecarFlags("--kubelet-registration-path=" + path) }

func registryAt(dir string) option { return func(p *podSpec) { p.Registry = dir } }

func upstreamSidecar(p *podSpec) { p.SidecarImage, p.Readiness = upstreamImage, "" }

func releasedSidecar(p *podSpec) { p.SidecarImage = releaseImage }

func withoutLiveness(p *podSpec) { p.Liveness = "" }

// migrated gives the pod what the migrate command adds to a driver that had a livenessprobe.
func migrated(p *podSpec) {
	p.SidecarArgs = append(p.SidecarArgs, "--driver-in-pod")
	p.Readiness = "{httpGet: {path: /readyz, port: 9809}, periodSeconds: 5, timeoutSeconds: 5}"
	p.PluginLiveness = "{httpGet: {path: /healthz/driver, port: 9809}, initialDelaySeconds: 60, timeoutSeconds: 5}"
}

// ownSocket gives the pod what "migrate --surge" adds, so that two pods can overlap.
func ownSocket(p *podSpec) {
	const socket = "/csi/$(POD_UID)-csi.sock"
	p.PluginArgs = append(p.PluginArgs, "--endpoint="+socket)
	p.SidecarArgs = append(p.SidecarArgs, "--csi-address="+socket, "--link-endpoint=/csi/csi.sock", "--driver-in-pod")
	p.Surge = true
}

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
