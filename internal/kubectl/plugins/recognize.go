// Package plugins finds the workloads that run node plugins and their controllers, works out which driver
// each one belongs to, and diagnoses a driver on one node.
package plugins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/pkg/api"
)

// The flags by which sidecars are recognized.
const (
	flagEndpoint = "kubelet-registration-path"
	flagType     = "plugin-type"
	flagName     = "plugin-name"
	flagTaints   = "startup-taint"
	flagAddress  = "csi-address"
)

// registration is a container that registers a plugin, as a pod spec shows it.
type registration struct {
	container  string
	pluginType api.Type
	// name is set for a DRA driver or a device plugin. A CSI driver is asked for its name, so no flag has it.
	name string
	// sidecar is false for a container that merely has the mounts to register itself.
	sidecar bool
	// endpoint is the driver's socket on the host. It is known for a sidecar only.
	endpoint      string
	startupTaints []string
}

// registrations recognizes containers by their flags and mounts, because their names and images vary.
func registrations(spec *corev1.PodSpec) []registration {
	if !hasHostAccess(spec) {
		return nil
	}
	var sidecars, self []registration
	for _, c := range containers(spec) {
		args := arguments(c)
		endpoint, isSidecar := flagValue(args, flagEndpoint)
		switch {
		case isSidecar:
			pluginType, _ := flagValue(args, flagType)
			name, _ := flagValue(args, flagName)
			taints, _ := flagValue(args, flagTaints)
			sidecars = append(sidecars, registration{
				container: c.Name, sidecar: true, endpoint: endpoint, name: name, pluginType: cmp.Or(api.Type(pluginType), api.CSIPlugin),
				startupTaints: strings.FieldsFunc(taints, func(r rune) bool { return r == ',' }),
			})
		case self == nil && canRegister(spec, c):
			self = []registration{{container: c.Name, pluginType: api.CSIPlugin}}
		}
	}
	if sidecars != nil {
		return sidecars
	}
	return self
}

// Registers says whether a pod looks like a node plugin.
func Registers(spec *corev1.PodSpec) bool { return len(registrations(spec)) > 0 }

// hasHostAccess says whether a pod can reach the kubelet's directories. Any user can give a pod a
// sidecar's flags, but a cluster can restrict this access.
func hasHostAccess(spec *corev1.PodSpec) bool {
	hostProcess := func(options *corev1.WindowsSecurityContextOptions) bool {
		return options != nil && options.HostProcess != nil && *options.HostProcess
	}
	return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }) ||
		spec.SecurityContext != nil && hostProcess(spec.SecurityContext.WindowsOptions) ||
		slices.ContainsFunc(containers(spec), func(c *corev1.Container) bool {
			return c.SecurityContext != nil && hostProcess(c.SecurityContext.WindowsOptions)
		})
}

// containers returns those that run for the pod's whole life.
func containers(spec *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for i := range spec.Containers {
		all = append(all, &spec.Containers[i])
	}
	for i, c := range spec.InitContainers {
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			all = append(all, &spec.InitContainers[i])
		}
	}
	return all
}

// canRegister says whether a container mounts the kubelet's registry, or the kubelet's root in the way a driver does.
func canRegister(spec *corev1.PodSpec, c *corev1.Container) bool {
	return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
		i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if i < 0 || spec.Volumes[i].HostPath == nil || mount.ReadOnly {
			return false
		}
		dir := path.Base(slashed(spec.Volumes[i].HostPath.Path))
		propagates := mount.MountPropagation != nil && *mount.MountPropagation == corev1.MountPropagationBidirectional
		return dir == "plugins_registry" || dir == "kubelet" && propagates
	})
}

var unquote = strings.NewReplacer(`"`, "", "'", "")

// arguments returns the words of a container's command line, also those inside "sh -c", with $(VAR) expanded.
func arguments(c *corev1.Container) []string {
	var words []string
	variables := config.Variables{}
	for _, variable := range c.Env {
		variables.Define(variable.Name, variable.Value)
	}
	for _, arg := range slices.Concat(c.Command, c.Args) {
		for word := range strings.FieldsSeq(variables.Expand(arg)) {
			words = append(words, unquote.Replace(word))
		}
	}
	return words
}

// flagValue returns the value that takes effect: the last one, except that startup taints add up.
func flagValue(args []string, name string) (value string, found bool) {
	for _, f := range config.ReadFlags(args, func(flag string) bool { return flag == name }) {
		if f.Name == name && found && name == flagTaints {
			value += "," + f.Value
		} else if f.Name == name {
			value, found = f.Value, true
		}
	}
	return value, found
}

func slashed(hostPath string) string { return path.Clean(strings.ReplaceAll(hostPath, `\`, "/")) }
