package plugins

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/shared/config"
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
	name, _ := config.ImageName(c.Image)
	return name
}
