package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/config"
)

const (
	registrationPathFlag = "kubelet-registration-path"
	defaultCSIAddress    = "/run/csi/socket"
	// maxEntries limits the lists that are searched once for each of their own items.
	maxEntries = 200
)

var (
	registrarName     = regexp.MustCompile(`(?i)node-?driver-?registrar`)
	livenessprobeName = regexp.MustCompile(`(?i)liveness-?probe`)
)

// findSidecars finds each registrar, and the livenessprobe that checks the same driver. A
// controller has no registrar, and so keeps its livenessprobe.
func (w *workload) findSidecars() error {
	for _, c := range w.containers {
		isRegistrar, err := c.isRegistrar()
		if err != nil {
			return fmt.Errorf("container %s: %w", c.name(), err)
		}
		if isRegistrar {
			w.sidecars = append(w.sidecars, &sidecar{container: c})
		}
	}
	if len(w.sidecars) == 0 {
		return nil
	}
	if len(w.containers) > maxEntries {
		return fmt.Errorf("it has more than %d containers", maxEntries)
	}
	for _, c := range w.containers {
		if !c.isLivenessprobe() {
			continue
		}
		if err := w.assignLivenessprobe(c); err != nil {
			return fmt.Errorf("container %s: %w", c.name(), err)
		}
	}
	return nil
}

// isRegistrar goes by the flags, since vendors rename the image or ship the program in the
// driver's. A driver that registers itself may take the same flag, but then among others.
func (c *container) isRegistrar() (bool, error) {
	words := strings.Join(c.words(), " ")
	image, _ := config.ImageName(c.Text("image"))
	isNamed := registrarName.MatchString(image) || registrarName.MatchString(programName(c.program().Text()))
	if !isNamed && !strings.Contains(words, "-"+registrationPathFlag) || c.isNamedLivenessprobe() {
		return false, nil
	}
	if err := c.checkReadable(); err != nil {
		return false, err
	}

	line := c.parse(registrarFlags())
	var reason error
	switch program := c.program(); {
	case program.Exists() && (!strings.Contains(programName(program.Text()), "registrar") || strings.Contains(program.Text(), " ")):
		reason = fmt.Errorf("it runs %q, which is not in the sidecar's image; start the registrar directly, with its flags in args", program.Text())
		isNamed = isNamed || registrarName.MatchString(words)
	case line.unknown != nil:
		reason = fmt.Errorf("the sidecar does not accept the argument %q; remove it, or write it as --flag=value", line.unknown.Text())
	case !line.has(registrationPathFlag):
		reason = errors.New("it has no --" + registrationPathFlag + "; pass the complete workload, not a patch")
	case !c.keepsRunning():
		return false, errors.New("it is an init container with no restartPolicy: Always, so the pod would never start; add that")
	default:
		return true, nil
	}
	if isNamed {
		return false, reason
	}
	c.pod.warn("container %s has --%s but is not node-driver-registrar, and stays as it is", c.name(), registrationPathFlag)
	return false, nil
}

// checkReadable rejects a sidecar whose settings are not final, or are too many to search.
func (c *container) checkReadable() error {
	values := append(c.words(), c.Text("image"))
	if max(len(values), len(c.Items("env")), len(c.Items("volumeMounts"))) > maxEntries {
		return fmt.Errorf("it has more than %d arguments, variables or mounts", maxEntries)
	}
	for _, value := range values {
		if strings.Contains(c.expand(value), "{{") {
			return manifest.ErrTemplate
		}
	}
	return nil
}

func isLivenessprobeImage(image string) bool {
	name, tag := config.ImageName(image)
	return livenessprobeName.MatchString(name) || strings.HasSuffix(tag, "-livenessprobe")
}

func (c *container) isNamedLivenessprobe() bool {
	if c.program().Exists() {
		return livenessprobeName.MatchString(programName(c.program().Text()))
	}
	return isLivenessprobeImage(c.Text("image"))
}

// isLivenessprobe needs more than the flags that it shares with the other CSI sidecars.
func (c *container) isLivenessprobe() bool {
	if !c.keepsRunning() || slices.ContainsFunc(c.pod.sidecars, func(s *sidecar) bool { return s.container == c }) {
		return false
	}
	if c.isNamedLivenessprobe() || isLivenessprobeImage(c.Text("image")) {
		return true
	}
	line := c.parse(livenessprobeFlags)
	return line.unknown == nil && !c.program().Exists() && (livenessprobeName.MatchString(c.name()) ||
		line.has("csi-address") && (line.has("probe-timeout") || line.has("health-port")))
}

// assignLivenessprobe gives a livenessprobe to the registrar that uses the same socket.
func (w *workload) assignLivenessprobe(c *container) error {
	if err := c.checkReadable(); err != nil {
		return err
	}
	line := c.parse(livenessprobeFlags)
	if c.program().Exists() && !c.isNamedLivenessprobe() {
		return fmt.Errorf("it runs %q, so its flags cannot be read; start livenessprobe directly, with its flags in args", c.program().Text())
	}
	if line.unknown != nil {
		return fmt.Errorf("the argument %q is not one of livenessprobe's; remove it, or write it as --flag=value", line.unknown.Text())
	}

	address := cmp.Or(line.value("csi-address"), defaultCSIAddress)
	var others []string
	for _, s := range w.sidecars {
		other := cmp.Or(s.flags().value("csi-address"), defaultCSIAddress)
		// HostProcess containers see the host's files, whatever they mount.
		isSame := s.locate(other) == c.locate(address) || c.isHostProcess() && s.socketPath(other) == c.socketPath(address)
		switch {
		case !isSame:
			others = append(others, s.locate(other))
		case s.livenessprobe != nil:
			return fmt.Errorf("it checks the same socket as %s, and the sidecar has only one port; remove one of the two", s.livenessprobe.name())
		default:
			s.livenessprobe = c
			return nil
		}
	}
	return fmt.Errorf("it checks the socket %s, but the registrar uses %s; %s", c.locate(address), strings.Join(others, " and "), keepLivenessprobe)
}
