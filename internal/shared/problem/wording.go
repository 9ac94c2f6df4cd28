package problem

import (
	"cmp"
	"strings"

	"github.com/registrar/registrar/pkg/api"
)

// Reregister is how a fix asks for a new registration.
const Reregister = "call Reregister"

// Wording turns a fix into one for the operator of the registrar program.
// Each fix is written once, with the library's names, and the program puts its flags and commands in their place.
type Wording struct {
	// AddressFlag is the flag that gave the driver's address. The default is --csi-address.
	AddressFlag string
	// Command, if set, returns the shell command that runs a subcommand such as doctor, or "" if there is none.
	Command func(subcommand string) string
}

// subcommandHints add a command to the catalog's fix for a code.
var subcommandHints = map[api.ProblemCode]struct{ subcommand, sentence string }{
	api.KubeletSilent:   {"doctor", " The doctor command tests both."},
	api.DuplicateDriver: {"plugins", " The plugins command shows the other socket."},
}

// Apply returns the problem in the program's words. A second call changes nothing.
func (w Wording) Apply(p api.Problem) api.Problem {
	var subcommand string
	if strings.Contains(p.Fix, Reregister) {
		subcommand = "reregister"
	}
	if hint, found := subcommandHints[p.Code]; found && p.Fix == Lookup(p.Code).Fix {
		subcommand, p.Fix = hint.subcommand, p.Fix+hint.sentence
	}
	if subcommand != "" && w.Command != nil {
		p.Command = w.Command(subcommand)
	}
	for _, names := range [][2]string{
		{Reregister, "run the reregister command"},
		{"Config.Address", cmp.Or(w.AddressFlag, "--csi-address")},
		{"Config.Endpoint", "--kubelet-registration-path"},
		{"Config.ProbeTimeout", "--probe-timeout"},
		{"Config.RegistryDir", "--plugin-registration-path"},
		{"Config.SocketName", "--registration-socket-name"},
		{"Config.SupportedVersions", "--supported-versions"},
		{"Config.Timeout", "--timeout"},
		{"Config.Type", "--plugin-type"},
	} {
		p.Fix = strings.ReplaceAll(p.Fix, names[0], names[1])
	}
	return p
}

// WithFlags is Apply for a caller that is not the sidecar, and so has no command to offer.
func WithFlags(p api.Problem) api.Problem { return Wording{}.Apply(p) }
