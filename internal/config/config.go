// Package config turns the sidecar's command line into a checked value.
package config

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/registrar/registrar/internal/paths"
	"github.com/registrar/registrar/internal/text"
	"github.com/registrar/registrar/pkg/api"
)

// AutomaticSocket is the value of --admin-socket that lets the sidecar choose.
const AutomaticSocket = "auto"

// Config is a command line that can work. Its paths are normalized.
type Config struct {
	Type        api.Type
	Name        string
	Versions    []string
	Address     string
	Endpoint    string
	RegistryDir string
	SocketName  string

	Timeout          time.Duration
	ProbeTimeout     time.Duration
	TrackNodeInfo    bool
	TrackVolumeLimit bool

	HTTPEndpoint string
	HTTPAdmin    string
	Pprof        bool
	AdminSocket  string

	Cluster

	LogFormat    string
	Verbosity    uint
	VModule      string
	AutoMaxProcs bool

	// ShowVersion asks for the version alone; nothing else has then been checked.
	ShowVersion bool
	// Warnings are about arguments that have no effect.
	Warnings []string
}

// Environment is what a command line's meaning depends on.
type Environment struct {
	Paths  paths.Rules
	Getenv func(string) string
}

// SyntaxError is a command line that could not be read at all.
type SyntaxError struct{ error }

// Unwrap lets callers recognise flag.ErrHelp.
func (e SyntaxError) Unwrap() error { return e.error }

// Parse reads and checks the arguments after the program's name. Its error is one line that names the flag and the mend.
func Parse(args []string, env Environment) (Config, error) {
	var raw rawConfig
	flags := raw.flagSet()
	if err := ParseFlags(flags, args); err != nil {
		return Config{}, cmp.Or(raw.badValue, err)
	}
	if raw.ShowVersion {
		return raw.Config, nil
	}
	raw.given = map[string]bool{}
	var errs []error
	flags.Visit(func(f *flag.Flag) {
		raw.given[f.Name] = true
		errs = append(errs, blame(f.Name, paths.CheckExpanded(f.Value.String())))
	})
	err := cmp.Or(append(errs, raw.checkType(env), raw.checkCluster(env), raw.checkPaths(env.Paths), raw.checkTimes(), raw.checkHTTP(), raw.checkLogging())...)
	if flags.NArg() > 0 {
		stray := fmt.Sprintf("ignoring %q: flags end at the first argument that is none, and a command must come first", flags.Args())
		raw.Warnings = append(raw.Warnings, stray)
		if err != nil {
			err = fmt.Errorf("%w (%s)", err, stray) // what is missing may well be among them
		}
	}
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

// Syntax returns a SyntaxError that points to the help.
func Syntax(format string, args ...any) error {
	return SyntaxError{fmt.Errorf(format+"; see registrar --help", args...)}
}

func blame(flagName string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", flagName, err)
}

func refuse(flagName, format string, args ...any) error {
	return blame(flagName, fmt.Errorf(format, args...))
}
