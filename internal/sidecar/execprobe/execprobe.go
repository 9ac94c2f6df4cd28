// Package execprobe exits 0 when the program is run as upstream's exec probe, which must always
// succeed, often with a second to spare. Importing it is all there is to do.
//
// Go initializes a package once its imports are ready. This one imports only os, so it comes
// before gRPC, protobuf and Prometheus, whose initialization is most of a start.
package execprobe

import "os"

func init() {
	if requested(os.Args[1:]) {
		os.Exit(0)
	}
}

func requested(args []string) bool {
	const mode = "kubelet-registration-probe"
	for i, arg := range args {
		switch arg {
		case "-mode=" + mode, "--mode=" + mode:
			return true
		case "-mode", "--mode":
			if i+1 < len(args) && args[i+1] == mode {
				return true
			}
		}
	}
	return false
}
