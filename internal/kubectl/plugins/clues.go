package plugins

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// clues is what a pod spec says about the name of its driver.
type clues struct {
	// These are possible names, from the most reliable to the least: the values of settings
	// such as --drivername, the directory of the driver's socket, and anything else with a dot.
	configured, socketDir, mentioned []string
	// description holds the words that people chose for the workload, its images and its socket.
	description string
}

var (
	driverNamePattern = regexp.MustCompile(`[a-zA-Z0-9]([-a-zA-Z0-9_.]*[a-zA-Z0-9])?`)
	namingSetting     = regexp.MustCompile(`(?i)^-*(csi[-_]?)?((driver|plugin|provisioner)[-_]?name|name|driver|provisioner)$`)
)

// findClues takes alone to mean that the pod registers only this driver, so that all of its settings are about it.
func findClues(workload string, spec *corev1.PodSpec, r registration, alone bool) clues {
	var found clues
	if r.endpoint != "" {
		found.description = path.Base(path.Dir(slashed(r.endpoint)))
		found.socketDir = []string{found.description}
	}
	if !alone {
		return found
	}

	add := func(setting, value string) {
		if namingSetting.MatchString(setting) {
			found.configured = append(found.configured, value)
		}
		found.mentioned = append(found.mentioned, dottedNames(value)...)
	}
	found.description += " " + workload
	for _, c := range containers(spec) {
		found.description += " " + imageName(c)
		eachSetting(c, add)
	}
	for _, volume := range spec.Volumes {
		if volume.HostPath != nil {
			add("", volume.HostPath.Path)
		}
	}
	return found
}

// eachSetting visits a container's arguments and variables.
func eachSetting(c *corev1.Container, visit func(setting, value string)) {
	args := arguments(c)
	for i, arg := range args {
		setting, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && i > 0 {
			setting = args[i-1]
		}
		visit(setting, cmp.Or(value, arg))
	}
	for _, variable := range c.Env {
		visit(variable.Name, variable.Value)
	}
}

// dottedNames leaves out words such as "csi" and "node", which are valid names too, but are everywhere.
func dottedNames(value string) []string {
	var names []string
	for _, name := range driverNamePattern.FindAllString(value, -1) {
		if name = strings.TrimSuffix(name, "-reg.sock"); strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

// imageName has no registry, folder or tag.
func imageName(c *corev1.Container) string {
	name, _, _ := strings.Cut(path.Base(c.Image), ":")
	return strings.TrimSuffix(name, "@sha256")
}

// Redact replaces a pod's commands, arguments and variables with the few words of them that recognize a plugin and name its driver.
func Redact(spec *corev1.PodSpec, drivers sets.Set[string]) {
	kept := map[string][]string{} // by container
	if Registers(spec) || len(controllerRoles(spec)) > 0 {
		for _, c := range containers(spec) {
			var args []string
			for _, flag := range []string{flagEndpoint, flagType, flagName, flagTaints, flagAddress} {
				if value, found := flagValue(arguments(c), flag); found {
					args = append(args, "--"+flag+"="+value)
				}
			}
			eachSetting(c, func(setting, value string) {
				if namingSetting.MatchString(setting) && driverNamePattern.FindString(value) == value {
					args = append(args, "--driver-name="+value)
				}
				args = append(args, sets.List(drivers.Intersection(sets.New(dottedNames(value)...)))...)
			})
			kept[c.Name] = slices.Compact(args)
		}
	}
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			list[i].Command, list[i].Args, list[i].Env = nil, kept[list[i].Name], nil
		}
	}
}
