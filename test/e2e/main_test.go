// Package e2e tests the built sidecar as a pod on a real kubelet. See docs/testing.md.
package e2e

import (
	"os"
	"testing"

	"github.com/registrar/registrar/test/node"
)

const (
	upstreamImage = "localhost/upstream:local"
	embeddedImage = "localhost/embedded:local"
)

func TestMain(m *testing.M) {
	node.Main(m,
		node.Image{
			Name:   upstreamImage,
			Binary: os.Getenv("UPSTREAM_REGISTRAR"),
			Source: "test/e2e/standin",
			Paths:  []string{"/csi-node-driver-registrar"},
		},
		node.Image{Name: embeddedImage, Source: "examples/embedded", Paths: []string{"/embedded"}},
	)
}
