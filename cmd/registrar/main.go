// Command registrar registers a CSI driver, a DRA driver or a device plugin with the kubelet,
// keeps it registered, and serves its probes. Run it with --help for its flags and commands.
// Under the name livenessprobe it replaces that sidecar, and registers nothing.
package main

import (
	"os"

	"github.com/registrar/registrar/internal/sidecar/cli"
	"github.com/registrar/registrar/internal/sidecar/cli/logging"
	_ "github.com/registrar/registrar/internal/sidecar/execprobe" // answers --mode=kubelet-registration-probe before any set-up
)

func main() {
	logging.CaptureLibraries()
	stop, stopNow := cli.Signals()
	os.Exit(cli.Run(stop, stopNow, os.Args, os.Stdout, os.Stderr))
}
