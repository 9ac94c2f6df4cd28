package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
)

// Process is what the sidecar's configuration says about the running process.
type Process struct {
	// Node is empty if it is unknown.
	Node string
	// AdminSocket is the control socket's path if the commands need to be given it.
	AdminSocket string
	// NoCommands is set if there is no control socket.
	NoCommands bool
	// ReadToken, if set, returns what the service account token says about the pod. It is called at most once.
	ReadToken func() Pod
}

// Pod names a pod and its node. Any field may be empty.
type Pod struct{ Namespace, Name, Node string }

// String returns NAMESPACE/NAME, or as much of it as is useful.
func (p Pod) String() string {
	if p.Namespace == "" || p.Name == "" {
		return p.Name
	}
	return p.Namespace + "/" + p.Name
}

// Sidecar says where this process runs, and words fixes for it.
func (p Process) Sidecar() *problem.Sidecar {
	found := p.findContainer(ownSurroundings())
	sidecar := &problem.Sidecar{Node: cmp.Or(p.Node, found.pod.Node), LookUpNode: found.nodeArgument}
	if found.inPod {
		sidecar.Pod = found.pod.String()
	}
	if !p.NoCommands {
		sidecar.Exec = found.exec
	}
	if p.AdminSocket != "" {
		sidecar.Flags = shellQuote("--admin-socket=" + p.AdminSocket)
	}
	return sidecar
}

// container is where this process runs. Every name in it is valid, or empty.
type container struct {
	inPod             bool
	pod               Pod
	podUID            string
	name, programPath string
}

func (p Process) findContainer(s surroundings) container {
	var token Pod
	if p.ReadToken != nil {
		token = p.ReadToken()
	}
	found := container{
		inPod: s.inPod(),
		pod: Pod{
			Namespace: firstValid(token.Namespace, s.getenv("POD_NAMESPACE"), s.namespaceFromDNS()),
			Name:      firstValid(token.Name, s.getenv("POD_NAME"), s.podNameFromHostname()),
			Node:      firstValid(p.Node, token.Node),
		},
		podUID:      firstValid(s.mounts.podUID),
		name:        firstValid(s.mounts.container),
		programPath: shellQuote(cmp.Or(s.program, "registrar")),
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

// exec returns the start of a command that runs this program in this container, or "" if the pod cannot be named.
func (c container) exec() string {
	if !c.inPod {
		return c.programPath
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
	return fmt.Sprintf("kubectl exec %s -c %s -- %s", pod, name, c.programPath)
}

// podArguments returns kubectl's arguments for this pod. What is unknown is looked up when the command runs.
func (c container) podArguments() string {
	switch {
	case c.pod.Namespace != "" && c.pod.Name != "":
		return "-n " + c.pod.Namespace + " " + c.pod.Name
	case c.pod.Name != "":
		return fmt.Sprintf(`-n "%s" %s`, c.lookUp("{.metadata.namespace}"), c.pod.Name)
	case c.podUID != "":
		return c.lookUp("-n {.metadata.namespace} {.metadata.name}")
	}
	return ""
}

func (c container) nodeArgument() string {
	switch {
	case !c.inPod:
		return ""
	case c.pod.Node != "":
		return c.pod.Node
	case c.pod.Name != "" || c.podUID != "":
		return `"` + c.lookUp("{.spec.nodeName}") + `"`
	}
	return ""
}

// lookUp returns a shell expression that prints a JSONPath template for this pod. It lists as few pods as it can.
func (c container) lookUp(template string) string {
	scope := "-A"
	if c.pod.Namespace != "" {
		scope = "-n " + c.pod.Namespace
	}
	switch {
	case c.pod.Name != "":
		scope += " --field-selector metadata.name=" + c.pod.Name
	case c.pod.Node != "":
		scope += " --field-selector spec.nodeName=" + c.pod.Node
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
