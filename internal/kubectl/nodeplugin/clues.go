package nodeplugin

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
		for _, name := range driverNamePattern.FindAllString(value, -1) {
			// Words such as "csi" and "node" are everywhere, and are also valid names.
			if name = strings.TrimSuffix(name, "-reg.sock"); strings.Contains(name, ".") {
				found.mentioned = append(found.mentioned, name)
			}
		}
	}
	found.description += " " + workload
	for _, c := range containers(spec) {
		image, _, _ := strings.Cut(path.Base(c.Image), ":")
		found.description += " " + image
		args := arguments(c)
		for i, arg := range args {
			setting, value, hasValue := strings.Cut(arg, "=")
			if !hasValue && i > 0 {
				setting = args[i-1]
			}
			add(setting, cmp.Or(value, arg))
		}
		for _, variable := range c.Env {
			add(variable.Name, variable.Value)
		}
	}
	for _, volume := range spec.Volumes {
		if volume.HostPath != nil {
			add("", volume.HostPath.Path)
		}
	}
	return found
}
