// Package cli is the program's command line: the sidecar itself, and the commands that talk to it.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/internal/shared/version"
	"github.com/registrar/registrar/internal/sidecar"
	"github.com/registrar/registrar/internal/sidecar/cli/logging"
	"github.com/registrar/registrar/internal/sidecar/control"
)

// errShown ends a command that has already said what is wrong.
var errShown = errors.New("failed")

// Run runs the program, whose name is args[0], and returns its exit status.
// It stops when ctx ends. The sidecar may first wait for its driver to exit, until stopNow ends too.
func Run(ctx, stopNow context.Context, args []string, stdout, stderr io.Writer) int {
	var err error
	name, help := "registrar", writeHelp
	switch {
	case config.IsLivenessProbe(args[0]):
		name, help = "livenessprobe", writeLivenessProbeHelp
		err = explainExit(runLivenessProbe(ctx, args, stdout, stderr))
	case len(args) > 1 && !strings.HasPrefix(args[1], "-") && args[1] != "":
		err = runCommand(ctx, args[1], args[2:], newTerminal(stdout), control.DefaultLocation())
	default:
		err = explainExit(runSidecar(ctx, stopNow, args, stdout, stderr))
	}

	switch _, syntax := errors.AsType[config.SyntaxError](err); {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		help(stdout)
		return 0
	case errors.Is(err, errShown):
		return 1
	case syntax:
		fmt.Fprintf(stderr, "%s: %s; see %[1]s --help\n", name, text.Printable(err.Error()))
		return 2
	}
	fmt.Fprintf(stderr, "%s: %s\n", name, text.Printable(err.Error()))
	return 1
}

func environment() config.Environment {
	return config.Environment{Paths: paths.For(runtime.GOOS), Getenv: os.Getenv}
}

func runSidecar(ctx, stopNow context.Context, args []string, stdout, stderr io.Writer) error {
	c, err := config.Parse(args[1:], environment())
	if err != nil {
		return err
	}
	if c.ShowVersion {
		return writeVersion(stdout, args[0])
	}
	program, err := sidecar.New(c)
	if err != nil {
		return err
	}
	logs, err := startLogging(c.Process, stderr, "type", string(c.Type), "driverAddress", c.Address, "endpoint", c.Endpoint, "registryDir", c.RegistryDir)
	if err != nil {
		return err
	}
	defer logs.Flush()
	program.SetVerbosity = logs.SetVerbosity
	tuneRuntime(ctx, c.AutoMaxProcs, func(ctx context.Context) {
		for status := range program.Registrar.Watch(ctx) {
			if status.Attempts > 0 {
				return
			}
		}
	})
	running, stop := context.WithCancel(klog.NewContext(stopNow, klog.Background()))
	defer stop()
	context.AfterFunc(ctx, func() {
		program.AwaitDriverExit(running)
		stop()
	})
	return program.Run(running)
}

func runLivenessProbe(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	c, err := config.ParseLivenessProbe(args[1:], environment())
	if err != nil {
		return err
	}
	if c.ShowVersion {
		return writeVersion(stdout, args[0])
	}
	program, err := sidecar.NewLivenessProbe(c)
	if err != nil {
		return err
	}
	logs, err := startLogging(c.Process, stderr, "mode", "livenessprobe", "driverAddress", c.Address)
	if err != nil {
		return err
	}
	defer logs.Flush()
	tuneRuntime(ctx, c.AutoMaxProcs, func(ctx context.Context) { <-ctx.Done() })
	return program.Run(klog.NewContext(ctx, klog.Background()))
}

func writeVersion(out io.Writer, program string) error {
	_, err := fmt.Fprintln(out, program, version.Get().Version)
	return err
}

// startLogging sets up the log, and writes its first lines.
func startLogging(c config.Process, out io.Writer, keysAndValues ...any) (*logging.Control, error) {
	logs, err := logging.Setup(c.LogFormat, c.Verbosity, c.VModule, out)
	if err != nil {
		return nil, err
	}
	signal.Ignore(syscall.SIGPIPE) // or Go would exit when the log's reader has gone
	log := klog.Background()
	log.Info("Starting", append([]any{"version", version.Get().Version}, keysAndValues...)...)
	for _, warning := range c.Warnings {
		log.Info("Warning", "message", warning)
	}
	return logs, nil
}
