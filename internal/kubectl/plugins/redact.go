package plugins

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// DeadMount matches the kernel's errors for a mount whose process or server has gone.
var DeadMount = regexp.MustCompile(`(?i)transport endpoint is not connected|socket not connected|stale (nfs )?file handle`)

// FailedToStart says whether the message of an exit comes from the container runtime, and not from the program.
func FailedToStart(exit *corev1.ContainerStateTerminated) bool {
	return exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun"
}

// RedactExits removes an application's termination messages, which can be the end of its log, unless they tell of a dead mount.
func RedactExits(pod *corev1.Pod) {
	if isPlugin(&pod.Spec) {
		return
	}
	for _, status := range Statuses(pod) {
		for _, exit := range []*corev1.ContainerStateTerminated{status.State.Terminated, status.LastTerminationState.Terminated} {
			if exit != nil && !FailedToStart(exit) && !DeadMount.MatchString(exit.Message) {
				exit.Message = ""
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
