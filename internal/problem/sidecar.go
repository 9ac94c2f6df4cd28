package problem

import "github.com/registrar/registrar/pkg/api"

// Sidecar words a fix for the operator of a sidecar, who has flags and commands.
// A nil *Sidecar words it for a library user, who has neither.
type Sidecar struct {
	// Node is the Node's name, or empty if it is unknown.
	Node string
	// Exec returns the start of a shell command that runs this program in its container, such as
	// "kubectl exec -n NAMESPACE POD -c CONTAINER -- /registrar". It is called only when there is a problem.
	Exec func() string
}

// Command returns the shell command that runs a subcommand, such as doctor. It is empty for a library user.
func (s *Sidecar) Command(subcommand string) string {
	if s == nil || subcommand == "" {
		return ""
	}
	return s.Exec() + " " + subcommand
}

// Choose returns the text for the sidecar's operator, or the one for a library user.
func (s *Sidecar) Choose(forSidecar, forLibrary string) string {
	if s == nil {
		return forLibrary
	}
	return forSidecar
}

// Adapt replaces the catalog's general fix with the sidecar's. A more specific fix stays.
func (s *Sidecar) Adapt(p api.Problem) api.Problem {
	if entry := Lookup(p.Code); s != nil && entry.SidecarFix != "" && p.Fix == entry.Fix {
		p.Fix, p.Command = entry.SidecarFix, s.Command(entry.Subcommand)
	}
	return p
}
