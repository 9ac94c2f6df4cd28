package config

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
)

// Process holds the settings that the registrar and livenessprobe share.
type Process struct {
	LogFormat    string
	Verbosity    uint
	VModule      string
	AutoMaxProcs bool

	// ShowVersion asks for the version alone; nothing else has then been checked.
	ShowVersion bool
	// Warnings are about arguments that have no effect.
	Warnings []string
}

// processFlags holds what is needed only while a command line is checked.
type processFlags struct {
	given          map[string]bool
	flushFrequency time.Duration
	// splitStream and bufferSize are keyed by flag name.
	splitStream map[string]*bool
	bufferSize  map[string]*string
}

func (p *Process) loggingFlags() *flag.FlagSet {
	f := new(flag.FlagSet)
	f.StringVar(&p.LogFormat, "logging-format", "text", "the `format`: text or json")
	f.UintVar(&p.Verbosity, "v", 0, "the verbosity `level`; 4 shows each call of the kubelet")
	f.StringVar(&p.VModule, "vmodule", "", "a `list` of file=level settings, for the text format")
	f.BoolVar(&p.ShowVersion, "version", false, "print the version and exit")
	return f
}

// compatibilityFlags are those that both upstream sidecars have, or had.
func (r *processFlags) compatibilityFlags(p *Process) *flag.FlagSet {
	f := new(flag.FlagSet)
	f.Duration("connection-timeout", 0, "deprecated, and has no effect")
	f.BoolVar(&p.AutoMaxProcs, "automaxprocs", false, "use as many processors as the CPU limit allows, and not just one")
	f.DurationVar(&r.flushFrequency, "log-flush-frequency", 5*time.Second, "has no effect: every line is written at once")
	r.splitStream, r.bufferSize = map[string]*bool{}, map[string]*string{}
	for _, format := range []string{"text", "json"} {
		split, size := "log-"+format+"-split-stream", "log-"+format+"-info-buffer-size"
		r.splitStream[split] = f.Bool(split, false, "alpha, and cannot be turned on")
		r.bufferSize[size] = f.String(size, "0", "alpha, and only the `size` 0 is accepted")
	}
	return f
}

// parse reads args into the flags that define adds, and then runs check and the shared checks.
func (r *processFlags) parse(args []string, define func(addGroup), p *Process, check func() error) error {
	var badValue error
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	define(func(_ string, group *flag.FlagSet) {
		group.VisitAll(func(f *flag.Flag) { flags.Var(explainedValue{f.Value, f.Name, &badValue}, f.Name, f.Usage) })
	})
	if err := ParseFlags(flags, args); err != nil {
		return cmp.Or(badValue, err)
	}
	if p.ShowVersion {
		return nil
	}
	r.given = map[string]bool{}
	var errs []error
	flags.Visit(func(f *flag.Flag) {
		r.given[f.Name] = true
		errs = append(errs, wrapFlagError(f.Name, paths.CheckExpanded(f.Value.String())))
	})
	err := cmp.Or(append(errs, check(), r.checkLogging(p))...)
	if r.given["connection-timeout"] {
		p.Warnings = append(p.Warnings, "--connection-timeout is deprecated and has no effect: the driver is waited for without limit")
	}
	if flags.NArg() > 0 {
		stray := fmt.Sprintf("ignoring %q: flag parsing stops at the first non-flag argument, and a command must come first", flags.Args())
		p.Warnings = append(p.Warnings, stray)
		if err != nil {
			err = fmt.Errorf("%w (%s)", err, stray) // what is missing may well be among them
		}
	}
	return err
}

func (r *processFlags) checkLogging(p *Process) error {
	const alpha = "this alpha option cannot be turned on, here or in the upstream sidecars: drop it"
	switch {
	case p.LogFormat != "text" && p.LogFormat != "json":
		return flagError("logging-format", "%q is unknown: use text or json", p.LogFormat)
	case p.LogFormat == "json" && p.VModule != "":
		return flagError("vmodule", "it conflicts with --logging-format=json: use --v")
	case r.flushFrequency <= 0:
		return flagError("log-flush-frequency", "it must be above zero, such as 5s")
	}
	for _, name := range slices.Sorted(maps.Keys(r.splitStream)) {
		if *r.splitStream[name] {
			return flagError(name, alpha)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.bufferSize)) {
		if strings.TrimRight(*r.bufferSize[name], "kKMGi") != "0" {
			return flagError(name, alpha)
		}
	}
	return nil
}
