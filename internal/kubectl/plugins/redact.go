package plugins

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

const deadMount = `(?i)transport endpoint is not connected|socket not connected|stale (nfs )?file handle`

var (
	// DeadMount matches the kernel's errors for a mount whose process or server has gone.
	DeadMount = regexp.MustCompile(deadMount)
	// volumeError matches those, and its errors for a mount that is there but cannot be read or written.
	volumeError = regexp.MustCompile(`.*(` + deadMount + `|input/output error|read-only file system|no space left on device|disk quota exceeded|permission denied).*`)
)

// VolumeErrors returns the lines of a program's output that have an error of a file system.
func VolumeErrors(output string) []string { return volumeError.FindAllString(output, -1) }

// FailedToStart says whether the message of an exit comes from the container runtime, and not from the program.
func FailedToStart(exit *corev1.ContainerStateTerminated) bool {
	return exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun"
}

// RedactExits keeps only the VolumeErrors of an application's termination messages, which can be the end of its log.
func RedactExits(pod *corev1.Pod) {
	if isPlugin(&pod.Spec) {
		return
	}
	for _, status := range Statuses(pod) {
		for _, exit := range []*corev1.ContainerStateTerminated{status.State.Terminated, status.LastTerminationState.Terminated} {
			if exit != nil && !FailedToStart(exit) {
				exit.Message = strings.Join(VolumeErrors(exit.Message), "\n")
			}
		}
	}
}

func isPlugin(spec *corev1.PodSpec) bool { return Registers(spec) || len(controllerRoles(spec)) > 0 }

// Redact replaces a pod's commands, arguments and variables with the few words of them that recognize a plugin and name its driver.
func Redact(spec *corev1.PodSpec, drivers sets.Set[string]) {
	kept := map[string][]string{} // by container
	if isPlugin(spec) {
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
