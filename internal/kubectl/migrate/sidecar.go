package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
)

// testedMemoryLimit is the lowest limit that the sidecar is tested with.
const testedMemoryLimit = "30Mi"

// sidecar is a registrar's container, which becomes ours. It keeps its name.
type sidecar struct {
	*container
	// livenessprobe checks the same driver. It is nil if there is none.
	livenessprobe *container
}

func (s *sidecar) isWindows() bool {
	spec := s.pod.spec
	systems := []string{spec.Text("os", "name"), spec.Text("nodeSelector", "kubernetes.io/os"), spec.Text("nodeSelector", "beta.kubernetes.io/os")}
	for _, term := range spec.Items("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms") {
		for _, e := range term.Items("matchExpressions") {
			if strings.HasSuffix(e.Text("key"), "kubernetes.io/os") && e.Text("operator") == "In" {
				systems = append(systems, strings.Join(texts(e.Items("values")), ","))
			}
		}
	}
	return slices.Contains(systems, "windows") || strings.HasSuffix(s.program().Text(), ".exe") || s.isHostProcess() ||
		strings.Contains(s.expand(s.flags().value(registrationPathFlag)), `\`)
}

// programs returns the spellings of the sidecar's program that work in its image, the preferred
// one first. In a HostProcess container, only a name with no directory is found.
func (s *sidecar) programs() []string {
	if s.isWindows() {
		return []string{"registrar.exe", "csi-node-driver-registrar.exe"}
	}
	return []string{"/registrar", "/csi-node-driver-registrar"}
}

// runsOurProgram reports whether a probe or a hook is an exec of the sidecar's program.
func (s *sidecar) runsOurProgram(handler manifest.Node) bool {
	command := texts(handler.Items("exec", "command"))
	return len(command) > 0 && slices.ContainsFunc(s.programs(), func(p string) bool { return cleanPath(p) == cleanPath(command[0]) })
}

func (s *sidecar) setImage(image string) {
	if s.Text("image") != image {
		s.Set("image", manifest.String(image))
		s.changed("set the image to %s", image)
	}
	if program, programs := s.program(), s.programs(); program.Exists() && !slices.Contains(programs, program.Text()) {
		s.changed("replaced the command %s with %s", program.Text(), programs[0])
		program.Replace(manifest.String(programs[0]))
	}
}

// removeHooks removes the preStop hook that deletes the registration socket. The image has no
// shell, and the sidecar removes its own socket.
func (s *sidecar) removeHooks() error {
	hooks := s.Get("lifecycle")
	if hook := hooks.Get("postStart"); hook.Get("exec").Exists() && !s.runsOurProgram(hook) {
		return errors.New("its postStart hook runs a program that is not in the sidecar's image, so it would never start; move the hook to another container")
	}
	if hook := hooks.Get("preStop"); hook.Get("exec").Exists() && !s.runsOurProgram(hook) {
		s.changed("removed the preStop hook %q", strings.Join(texts(hook.Items("exec", "command")), " "))
		if hooks.Delete("preStop"); len(hooks.Keys()) == 0 {
			s.Delete("lifecycle")
		}
	}
	return nil
}

// checkFlags runs the sidecar's own checks, which are stricter than node-driver-registrar's.
func (s *sidecar) checkFlags() error {
	var args []string
	isComplete := true
	for _, f := range s.flags().flags {
		value := s.withSampleUID(s.expand(f.value))
		for _, name := range references(value) {
			if !s.variable(name).Exists() && len(s.Items("envFrom")) == 0 {
				return fmt.Errorf("--%s uses $(%s), which the container does not define; add it to env", f.name, name)
			}
			isComplete = false
		}
		args = append(args, "--"+f.name+"="+value)
	}
	if !isComplete {
		return nil
	}
	goos := "linux"
	if s.isWindows() {
		goos = "windows"
	}
	getenv := func(name string) string {
		if !s.variable(name).Exists() && name != "KUBERNETES_SERVICE_HOST" { // which the kubelet sets in every container
			return ""
		}
		return cmp.Or(s.variable(name).Text("value"), "set-at-start")
	}
	if _, err := config.Parse(args, config.Environment{Paths: paths.For(goos), Getenv: getenv}); err != nil {
		return fmt.Errorf("the sidecar would not start: %w", err)
	}
	return nil
}

func (s *sidecar) checkMemoryLimit() {
	given := s.Text("resources", "limits", "memory")
	limit, err := resource.ParseQuantity(given)
	if err == nil && !limit.IsZero() && limit.Cmp(resource.MustParse(testedMemoryLimit)) < 0 {
		s.pod.warn("container %s has a memory limit of %s; raise it to %s, the lowest that the sidecar is tested with", s.name(), given, testedMemoryLimit)
	}
}
