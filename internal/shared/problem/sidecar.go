package problem

import (
	"strings"

	"github.com/registrar/registrar/pkg/api"
)

// Sidecar writes a fix for the operator of a sidecar, who has flags and commands.
// A nil *Sidecar writes it for a library user, who has neither.
type Sidecar api.Sidecar

// NodeArgument returns the Node's name as an argument of a shell command, or "" if it is unknown or not a valid name.
func (s *Sidecar) NodeArgument() string {
	switch {
	case s == nil:
		return ""
	case IsObjectName(s.Node):
		return s.Node
	case s.LookUpNode != nil:
		return s.LookUpNode()
	}
	return ""
}

// IsObjectName says whether a name has the form of a Kubernetes object's, which makes it safe in any shell.
func IsObjectName(name string) bool {
	const maxLen, joiners = 253, "-."
	return name != "" && len(name) <= maxLen && strings.Trim(name, joiners) == name &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789"+joiners) == ""
}

// Command returns the shell command that runs a subcommand, such as doctor. It is empty for a library user.
func (s *Sidecar) Command(subcommand string) string {
	if s == nil || s.Exec == nil || subcommand == "" {
		return ""
	}
	start := s.Exec()
	if start == "" {
		return ""
	}
	return strings.TrimSuffix(start+" "+subcommand+" "+s.Flags, " ")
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
