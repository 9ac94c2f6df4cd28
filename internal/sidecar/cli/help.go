package cli

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/registrar/registrar/internal/shared/config"
)

const helpHead = `registrar keeps a CSI driver, a DRA driver or a device plugin registered with the kubelet.

Usage:
  registrar [flags]                      run the sidecar
  registrar status [-o json] [--watch]   show the registration, its problems and recent events
  registrar doctor [-o json]             run every check; exit 1 if one fails
  registrar plugins [-o json] [--dir D]  list every plugin socket on the node
  registrar check live|ready             an exec probe: exit 0 or 1, with the reason
  registrar reregister                   register again, and wait for the kubelet's result
  registrar version                      show the version, the commit and the Go version

The commands find the sidecar of their container. If it was given --admin-socket, give them the same.
Started under the name livenessprobe, the program replaces that sidecar; see livenessprobe --help.

Examples:
  registrar --csi-address=/csi/csi.sock --http-endpoint=:9809 \
    --kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock

  registrar --plugin-type=DevicePlugin --plugin-name=example.com/card --plugin-address=/plugin/card.sock \
    --kubelet-registration-path=/var/lib/kubelet/plugins/card/card.sock

  kubectl exec POD -c CONTAINER -- %s doctor
`

const livenessProbeHelpHead = `livenessprobe serves a CSI driver's Probe at /healthz. This is registrar under another name: it registers nothing.

Usage:
  livenessprobe [flags]

Example:
  livenessprobe --csi-address=/csi/csi.sock --http-endpoint=:9808
`

func writeHelp(out io.Writer) {
	program := "/registrar"
	if runtime.GOOS == "windows" {
		program = "registrar.exe" // a HostProcess container has another root
	}
	fmt.Fprintf(out, helpHead, program)
	writeFlags(out, config.Groups())
}

func writeLivenessProbeHelp(out io.Writer) {
	fmt.Fprint(out, livenessProbeHelpHead)
	writeFlags(out, config.LivenessProbeGroups())
}

func writeFlags(out io.Writer, groups []config.Group) {
	for _, group := range groups {
		fmt.Fprintf(out, "\n%s:\n", group.Title)
		for _, f := range group.Flags {
			value, usage := flag.UnquoteUsage(f)
			switch f.DefValue {
			case "", "false", "0", "0s":
			default:
				usage += " (default " + f.DefValue + ")"
			}
			fmt.Fprintf(out, "  %s\n        %s\n", strings.TrimSuffix("--"+f.Name+"="+value, "="), usage)
		}
	}
}
