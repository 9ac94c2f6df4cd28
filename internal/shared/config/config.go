// Package config turns the sidecar's command line into a checked value.
package config

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// AutomaticSocket is the value of --admin-socket that lets the sidecar choose.
const AutomaticSocket = "auto"

// DefaultShutdownTimeout leaves 5 s of a pod's default grace period for the cleanup.
const DefaultShutdownTimeout = 25 * time.Second

// HostProcessShutdownTimeout leaves 2 s for the cleanup. Windows starts a HostProcess command under cmd.exe,
// which exits at the signal, and ends the whole container 5 s later.
const HostProcessShutdownTimeout = 3 * time.Second

// Config is a command line that can work. Its paths are normalized.
type Config struct {
	Type        api.Type
	Name        string
	Versions    []string
	Address     string
	AddressFlag string // the flag that gave Address, with its dashes
	Link        string // the endpoint in this container, if the sidecar keeps it a link to Address
	Endpoint    string
	RegistryDir string
	SocketName  string

	Timeout          time.Duration
	ProbeTimeout     time.Duration
	ProbeDriver      bool
	TrackNodeInfo    bool
	TrackVolumeLimit bool
	DriverInPod      bool
	// ShutdownTimeout is for a probed sidecar. It applies to any other only if ShutdownTimeoutGiven is true.
	ShutdownTimeout      time.Duration
	ShutdownTimeoutGiven bool

	HTTPEndpoint string
	HTTPAdmin    string
	Pprof        bool
	AdminSocket  string

	// InPod is true if a kubelet restarts the process when it exits.
	InPod bool

	Cluster

	Process
}

// Environment is what a command line's meaning depends on.
type Environment struct {
	Paths  paths.Rules
	Getenv func(string) string
}

// InPod says whether a kubelet started the process. The kubelet sets this variable in every container.
func (e Environment) InPod() bool { return e.Getenv("KUBERNETES_SERVICE_HOST") != "" }

// SyntaxError is a command line that could not be read at all.
type SyntaxError struct{ error }

// Unwrap lets callers recognize flag.ErrHelp.
func (e SyntaxError) Unwrap() error { return e.error }

// Parse reads and checks the arguments after the program's name. Its error is one line that names the flag and the fix.
func Parse(args []string, env Environment) (Config, error) {
	var raw rawConfig
	err := raw.parse(args, raw.define, &raw.Process, func() error {
		return cmp.Or(raw.checkType(), raw.checkCluster(env), raw.checkPaths(env.Paths), raw.checkLink(env.Paths), raw.checkTimes(env), raw.checkHTTP())
	})
	if err != nil {
		return Config{}, err
	}
	return raw.Config, nil
}

// ParseFlags parses quietly, and returns any failure as a SyntaxError.
func ParseFlags(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, flag.ErrHelp):
		return SyntaxError{err}
	}
	return Syntax("%s", text.Printable(err.Error()))
}

// Syntax returns a SyntaxError.
func Syntax(format string, args ...any) error {
	return SyntaxError{fmt.Errorf(format, args...)}
}

func wrapFlagError(flagName string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", flagName, err)
}

func flagError(flagName, format string, args ...any) error {
	return wrapFlagError(flagName, fmt.Errorf(format, args...))
}
