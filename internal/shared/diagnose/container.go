package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
)

// Pod names a pod and its node. Any field may be empty.
type Pod struct{ Namespace, Name, Node string }

// String returns NAMESPACE/NAME, or as much of it as is useful.
func (p Pod) String() string {
	if p.Namespace == "" || p.Name == "" {
		return p.Name
	}
	return p.Namespace + "/" + p.Name
}

// Container is where this process runs. Every name in it is valid, or empty.
type Container struct {
	Pod               Pod
	inPod             bool
	podUID            string
	name, programPath string
}

// FindContainer completes what the configuration and the service account token say about the pod.
func FindContainer(known Pod) Container { return findContainer(known, ownSurroundings()) }

func findContainer(known Pod, s surroundings) Container {
	found := Container{
		Pod:         Pod{Node: firstValid(known.Node)},
		inPod:       s.inPod(),
		podUID:      firstValid(s.mounts.podUID),
		name:        firstValid(s.mounts.container),
		programPath: shellQuote(cmp.Or(s.program, "registrar")),
	}
	if found.inPod {
		found.Pod.Namespace = firstValid(known.Namespace, s.getenv("POD_NAMESPACE"), s.namespaceFromDNS())
		found.Pod.Name = firstValid(known.Name, s.getenv("POD_NAME"), s.podNameFromHostname())
	}
	switch {
	case s.goos != "windows":
	case found.inPod:
		// In a HostProcess container only the bare name resolves.
		found.programPath = "registrar.exe"
	case !strings.ContainsAny(s.program, " '\"`$&;(){}^%"):
		found.programPath = cmp.Or(s.program, "registrar.exe") // cmd and PowerShell take it without quotes
	}
	return found
}

func firstValid(names ...string) string {
	for _, name := range names {
		if problem.IsObjectName(name) {
			return name
		}
	}
	return ""
}

// Command returns a shell command that runs this program with args in this container, or "" if the pod cannot be named.
func (c Container) Command(args ...string) string {
	command := c.programPath
	for _, arg := range args {
		command += " " + shellQuote(arg)
	}
	if !c.inPod {
		return command
	}
	pod := c.podArguments()
	if pod == "" {
		return ""
	}
	name := c.name
	if name == "" {
		// On Windows, or with another terminationMessagePath. Every sidecar has this flag.
		name = fmt.Sprintf(`"$(kubectl get pod %s -o jsonpath='{range .spec.containers[*]}{.name} {.command}{.args}{"\n"}{end}' | awk '/kubelet-registration-path/ {print $1; exit}')"`, pod)
	}
	return fmt.Sprintf("kubectl exec %s -c %s -- %s", pod, name, command)
}

// podArguments returns kubectl's arguments for this pod. What is unknown is looked up when the command runs.
func (c Container) podArguments() string {
	switch {
	case c.Pod.Namespace != "" && c.Pod.Name != "":
		return "-n " + c.Pod.Namespace + " " + c.Pod.Name
	case c.Pod.Name != "":
		return fmt.Sprintf(`-n "%s" %s`, c.lookUp("{.metadata.namespace}"), c.Pod.Name)
	case c.podUID != "":
		return c.lookUp("-n {.metadata.namespace} {.metadata.name}")
	}
	return ""
}

// lookUp returns a shell expression that prints a JSONPath template for this pod. It lists as few pods as it can.
func (c Container) lookUp(template string) string {
	scope := "-A"
	if c.Pod.Namespace != "" {
		scope = "-n " + c.Pod.Namespace
	}
	switch {
	case c.Pod.Name != "":
		scope += " --field-selector metadata.name=" + c.Pod.Name
	case c.Pod.Node != "":
		scope += " --field-selector spec.nodeName=" + c.Pod.Node
	}
	filter := "*"
	switch {
	case strings.Contains(c.podUID, "-"):
		filter = `?(@.metadata.uid=="` + c.podUID + `")`
	case c.podUID != "": // a static pod's directory is named after its hash
		filter = `?(@.metadata.annotations.kubernetes\.io/config\.hash=="` + c.podUID + `")`
	}
	return fmt.Sprintf("$(kubectl get pods %s -o jsonpath='{range .items[%s]}%s{end}')", scope, filter, template)
}

// shellQuote makes text one word for a POSIX shell.
func shellQuote(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-=:"
	if word != "" && strings.Trim(word, safe) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
