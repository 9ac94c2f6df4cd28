// Command registrar registers a CSI driver, a DRA driver or a device plugin with the kubelet,
// keeps it registered, and serves its probes. Run it with --help for its flags and commands.
// Under the name livenessprobe it replaces that sidecar, and registers nothing.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/registrar/registrar/internal/sidecar/cli"
	"github.com/registrar/registrar/internal/sidecar/cli/logging"
	_ "github.com/registrar/registrar/internal/sidecar/execprobe" // answers --mode=kubelet-registration-probe before any set-up
)

func main() {
	logging.CaptureLibraries()
	// On Windows, console close, logoff and shutdown arrive as SIGTERM too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args, os.Stdout, os.Stderr))
}
