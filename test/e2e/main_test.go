// Package e2e tests the built sidecar as a pod on a real kubelet. See CONTRIBUTING.md.
package e2e

import (
	"os"
	"testing"

	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

const (
	upstreamImage      = "localhost/upstream:local"
	livenessProbeImage = "localhost/livenessprobe:local"
	releaseImage       = "localhost/release:local" // the latest release of this project
	embeddedImage      = "localhost/embedded:local"
)

func TestMain(m *testing.M) {
	node.Main(m,
		node.Image{
			Name:   upstreamImage,
			Binary: os.Getenv("UPSTREAM_REGISTRAR"),
			Source: "test/e2e/standin",
			Paths:  []string{"/csi-node-driver-registrar"},
		},
		node.Image{
			Name:   livenessProbeImage,
			Binary: os.Getenv("UPSTREAM_LIVENESSPROBE"),
			Source: "test/e2e/standin",
			Paths:  []string{"/livenessprobe"},
		},
		node.Image{
			Name:   releaseImage,
			Source: "cmd/registrar",
			Commit: process.Releases[len(process.Releases)-1],
			Paths:  []string{"/registrar"},
		},
		node.Image{Name: embeddedImage, Source: "examples/embedded", Paths: []string{"/embedded"}},
	)
}
