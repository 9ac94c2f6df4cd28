// Package cli is the program's command line: the sidecar itself, and the commands that talk to it.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/cli/logging"
	"github.com/registrar/registrar/internal/config"
	"github.com/registrar/registrar/internal/control"
	"github.com/registrar/registrar/internal/paths"
	"github.com/registrar/registrar/internal/sidecar"
	"github.com/registrar/registrar/internal/text"
	"github.com/registrar/registrar/internal/version"
)

// errShown ends a command that has already said what is wrong.
var errShown = errors.New("failed")

// Run runs the program, whose name is args[0], and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var err error
	if len(args) > 1 && !strings.HasPrefix(args[1], "-") && args[1] != "" {
		err = runCommand(ctx, args[1], args[2:], newTerminal(stdout), control.DefaultLocation())
	} else {
		err = runSidecar(ctx, args, stdout, stderr)
	}

	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		writeHelp(stdout)
		return 0
	case errors.Is(err, errShown):
		return 1
	}
	fmt.Fprintln(stderr, "registrar:", text.Printable(err.Error()))
	if _, syntax := errors.AsType[config.SyntaxError](err); syntax {
		return 2
	}
	return 1
}

func runSidecar(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	c, err := config.Parse(args[1:], config.Environment{Paths: paths.For(runtime.GOOS), Getenv: os.Getenv})
	if err != nil {
		return err
	}
	if c.ShowVersion {
		_, err := fmt.Fprintln(stdout, args[0], version.Get().Version)
		return err
	}
	logs, err := logging.Setup(c.LogFormat, c.Verbosity, c.VModule, stderr)
	if err != nil {
		return err
	}
	program, err := sidecar.New(c)
	if err != nil {
		return err
	}
	program.SetVerbosity = logs.SetVerbosity
	tuneRuntime(ctx, program.Registrar, os.Getenv, c.AutoMaxProcs)

	log := klog.Background()
	log.Info("Starting", "version", version.Get().Version, "type", string(c.Type), "driverAddress", c.Address, "endpoint", c.Endpoint, "registryDir", c.RegistryDir)
	for _, warning := range c.Warnings {
		log.Info("Warning", "message", warning)
	}
	program.Run(klog.NewContext(ctx, log))
	return nil
}
