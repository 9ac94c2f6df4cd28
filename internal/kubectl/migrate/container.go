package migrate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/config"
)

var (
	driveLetter = regexp.MustCompile(`^/?[a-zA-Z]:`)
)

// container is one container of a workload.
type container struct {
	manifest.Node
	// list is the key of the pod's spec that holds it.
	list string
	pod  *workload
}

func (c *container) name() string { return c.Text("name") }

func (c *container) changed(format string, args ...any) {
	c.pod.changed("%s: "+format, append([]any{c.name()}, args...)...)
}

func (c *container) isInit() bool { return c.list == "initContainers" }

// keepsRunning is false for an init container that is not a native sidecar.
func (c *container) keepsRunning() bool { return !c.isInit() || c.Text("restartPolicy") == "Always" }

func (c *container) isHostProcess() bool {
	return c.IsTrue("securityContext", "windowsOptions", "hostProcess") || c.pod.spec.IsTrue("securityContext", "windowsOptions", "hostProcess")
}

func (c *container) startsBefore(other *container) bool {
	return c.isInit() && slices.Index(c.pod.containers, c) < slices.Index(c.pod.containers, other)
}

// program returns the first word of the container's command, if it replaces the image's entry point.
func (c *container) program() manifest.Node {
	if command := c.Items("command"); len(command) > 0 {
		return command[0]
	}
	return manifest.Node{}
}

// words returns the container's command line.
func (c *container) words() []string {
	return slices.Concat(texts(c.Items("command")), texts(c.Items("args")))
}

// settings returns the container's command line, and the values of its variables.
func (c *container) settings() []string {
	values := c.words()
	for _, variable := range c.Items("env") {
		values = append(values, variable.Text("value"))
	}
	return values
}

// variable returns the entry of env that defines a variable. Of several, the last one counts.
func (c *container) variable(name string) manifest.Node {
	for _, entry := range slices.Backward(c.Items("env")) {
		if entry.Text("name") == name {
			return entry
		}
	}
	return manifest.Node{}
}

// expand replaces $(NAME) as the kubelet does. A reference to a value that is known only when the
// pod starts stays as it is.
func (c *container) expand(text string) string { return c.expander()(text) }

// expander is expand for many texts.
func (c *container) expander() func(string) string {
	values := config.Variables{}
	for _, entry := range c.Items("env") {
		if entry.Get("valueFrom").Exists() {
			delete(values, entry.Text("name"))
		} else {
			values.Define(entry.Text("name"), entry.Text("value"))
		}
	}
	return values.Expand
}

// references returns the names of the variables that a text uses.
func references(text string) (names []string) {
	for _, match := range config.VariableReference.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			names = append(names, match[1])
		}
	}
	return names
}

// socketPath returns the path in a socket address of this container.
func (c *container) socketPath(address string) string {
	return cleanPath(strings.TrimPrefix(strings.TrimPrefix(c.expand(address), "unix://"), "unix:"))
}

// locate returns where a socket address of this container is, in a form that is the same for
// every container of the pod: a path on the host, or in a volume.
func (c *container) locate(address string) string {
	socket := c.socketPath(address)
	mount := c.mountOf(socket)
	if !mount.Exists() {
		return socket
	}
	return path.Join(c.sourceOf(mount), strings.TrimPrefix(socket, cleanPath(mount.Text("mountPath"))))
}

// mountOf returns the innermost volume mount that holds a path of this container.
func (c *container) mountOf(file string) (innermost manifest.Node) {
	longest := -1
	for _, mount := range c.Items("volumeMounts") {
		if dir := cleanPath(mount.Text("mountPath")); isWithin(file, dir) && len(dir) > longest {
			innermost, longest = mount, len(dir)
		}
	}
	return innermost
}

// sourceOf returns the location of what a volume mount shows.
func (c *container) sourceOf(mount manifest.Node) string {
	root := "volume " + mount.Text("name")
	for _, volume := range c.pod.spec.Items("volumes") {
		if hostPath := volume.Text("hostPath", "path"); volume.Text("name") == mount.Text("name") && hostPath != "" {
			root = cleanPath(hostPath)
		}
	}
	subPath := mount.Text("subPath")
	if expression := mount.Text("subPathExpr"); expression != "" {
		subPath = c.expand(expression)
	}
	return path.Join(root, subPath)
}

// isWithin reports whether a location is a directory or is inside it.
func isWithin(location, dir string) bool {
	return strings.HasPrefix(location+"/", strings.TrimSuffix(dir, "/")+"/")
}

// cleanPath makes the spellings of a Linux or Windows path comparable.
func cleanPath(p string) string {
	return path.Clean("/" + driveLetter.ReplaceAllString(strings.ReplaceAll(p, `\`, "/"), ""))
}

// programName returns a program's file name without its directory and extension.
func programName(program string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(cleanPath(program))), ".exe")
}

// texts returns the items of a list of strings.
func texts(items []manifest.Node) (all []string) {
	for _, item := range items {
		all = append(all, item.Text())
	}
	return all
}
