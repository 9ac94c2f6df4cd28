package migrate

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/paths"
)

const (
	podUID = "POD_UID"
	// ownPrefix goes before the socket's file name. A suffix would miss a second socket such as csi.sock.internal.
	ownPrefix = "$(" + podUID + ")-"
	sampleUID = "00000000-0000-0000-0000-000000000000"
)

// pathWord matches a word that may be a path, also in a flag's value or in a shell script.
var pathWord = regexp.MustCompile(`[^\s=,;"'|&<>]+`)

// separateSockets gives each pod's driver a socket of its own, and has the sidecar keep the old path as a link.
func (s *sidecar) separateSockets() error {
	line := s.flags()
	driver, isOutside := s.findDriver()
	if isOutside || line.has("link-endpoint") || s.differsByPod(line.value(registrationPathFlag)) {
		return nil
	}
	link, socket := s.socketPath(s.driverAddress()), s.locate(s.driverAddress())
	if !s.mounts(path.Dir(socket)) {
		return fmt.Errorf("each pod's driver needs its own socket beside %s, but no volume holds that directory; mount it in the driver and the sidecar", link)
	}

	var moved []*container
	for _, c := range s.pod.containers {
		if slices.ContainsFunc(s.pod.sidecars, func(other *sidecar) bool { return other.container == c }) {
			continue
		}
		isMoved, err := c.moveSocket(socket)
		if err != nil {
			return err
		}
		if isMoved {
			moved = append(moved, c)
		}
	}
	// A driver that was missed would replace the link with its socket.
	isMissed := func(c *container) bool { return c.names(socket) || c.mayServe(socket) && !slices.Contains(moved, c) }
	if driver == nil || slices.ContainsFunc(s.pod.containers, func(c *container) bool { return c != s.container && isMissed(c) }) {
		return fmt.Errorf("cannot find where the driver is told its socket %s, which must differ for each pod; write the whole path in the driver's args or env", link)
	}

	addressFlag := "csi-address"
	if line.has("plugin-address") || line.has("plugin-name") && !line.has(addressFlag) {
		addressFlag = "plugin-address"
	}
	s.setFlag(addressFlag, path.Join(path.Dir(link), ownPrefix+path.Base(link)))
	s.setFlag("link-endpoint", link)
	if mount := s.mountOf(link); mount.IsTrue("readOnly") {
		mount.Delete("readOnly")
		mount.Delete("recursiveReadOnly")
		s.changed("made %s writable, for the link", mount.Text("mountPath"))
	}
	return s.passPodUID()
}

// moveSocket puts the pod's UID before the socket's file name, wherever the container has its path.
func (c *container) moveSocket(socket string) (isMoved bool, err error) {
	needsUID := false
	for kind, handler := range c.handlers() {
		isUsed, err := c.moveSocketInCommand(handler.Items("exec", "command"), socket)
		if err != nil {
			return false, fmt.Errorf("the %s of %s %w", kind, c.name(), err)
		}
		needsUID = needsUID || isUsed
	}

	values := slices.Concat(c.Items("command"), c.Items("args"))
	for _, variable := range c.Items("env") {
		values = append(values, variable.Get("value"))
	}
	for _, value := range values {
		text, addresses := c.insertPrefix(value.Text(), socket, ownPrefix)
		for _, address := range addresses {
			if length := len(c.socketPath(address)) + len(sampleUID+"-"); length > paths.MaxSocketPath {
				return false, fmt.Errorf("with the pod's UID, the socket %s of %s would have %d bytes, and a socket's path may have %d; mount its directory at a shorter path",
					c.socketPath(address), c.name(), length, paths.MaxSocketPath)
			}
		}
		if len(addresses) > 0 {
			value.Replace(manifest.String(text))
			c.changed("put %s before the file name in %s", ownPrefix, strings.Join(addresses, " and "))
			isMoved = true
		}
	}
	if !isMoved && !needsUID {
		return false, nil
	}
	return isMoved, c.passPodUID()
}

// moveSocketInCommand is for a probe or a hook. The kubelet does not expand the pod's UID there, so a shell has to.
func (c *container) moveSocketInCommand(command []manifest.Node, socket string) (isUsed bool, err error) {
	isShell := len(command) > 2 && strings.HasSuffix(programName(command[0].Text()), "sh")
	for _, word := range command {
		text, addresses := c.insertPrefix(word.Text(), socket, "${"+podUID+"}-")
		_, remaining := c.insertPrefix(c.expand(text), socket, "")
		if len(remaining) > 0 || len(addresses) > 0 && (!isShell || strings.Contains(text, "'")) {
			return false, errors.New("has the socket's path, and Kubernetes cannot put the pod's UID into it; run that command with sh -c, with the whole path and no single quotes")
		}
		if len(addresses) > 0 {
			word.Replace(manifest.String(text))
			c.changed("put ${%s}- before the file name in %s", podUID, strings.Join(addresses, " and "))
			isUsed = true
		}
	}
	return isUsed, nil
}

// insertPrefix renames a socket, and those that add an extension to its name, in a text of this container.
// It also returns the addresses that it found.
func (c *container) insertPrefix(text, socket, prefix string) (renamed string, addresses []string) {
	name := path.Base(socket)
	renamed = pathWord.ReplaceAllStringFunc(text, func(word string) string {
		dir, file := path.Split(word)
		if dir == "" || file != name && !strings.HasPrefix(file, name+".") || !c.mounts(path.Dir(socket)) || c.locate(dir+name) != socket {
			return word
		}
		addresses = append(addresses, word)
		return dir + prefix + file
	})
	return renamed, addresses
}

// passPodUID defines the variable first, because a value can use only the variables before it.
func (c *container) passPodUID() error {
	existing := c.variable(podUID)
	if existing.Exists() && c.fieldOf(podUID) != "metadata.uid" {
		return fmt.Errorf("container %s has a variable %s that is not the pod's UID; rename it", c.name(), podUID)
	}
	env := c.Items("env")
	isUsedEarlier := func(entry manifest.Node) bool { return slices.Contains(references(entry.Text("value")), podUID) }
	if existing.Exists() && !slices.ContainsFunc(env[:slices.Index(env, existing)], isUsedEarlier) {
		return nil
	}
	c.Prepend("env", manifest.MustParse("{name: "+podUID+", valueFrom: {fieldRef: {fieldPath: metadata.uid}}}"))
	c.Remove("env", existing)
	c.changed("made %s the first variable", podUID)
	return nil
}

// fieldOf returns the field of the pod that a variable holds, or "".
func (c *container) fieldOf(variable string) string {
	return c.variable(variable).Text("valueFrom", "fieldRef", "fieldPath")
}

func (c *container) differsByPod(text string) bool {
	return slices.ContainsFunc(references(c.expand(text)), func(name string) bool {
		return c.fieldOf(name) == "metadata.uid" || c.fieldOf(name) == "metadata.name"
	})
}

// withSampleUID fills in a pod's UID, so that a value can be checked, its length included.
func (c *container) withSampleUID(value string) string {
	for _, name := range references(value) {
		if c.fieldOf(name) == "metadata.uid" {
			value = strings.ReplaceAll(value, "$("+name+")", sampleUID)
		}
	}
	return value
}
