// Command kubectl-registrar is a kubectl plugin. It shows where CSI drivers do not work, says why
// a pod is waiting for a volume, and migrates manifests to the registrar sidecar.
package main

import (
	"context"
	"os"
	"os/signal"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the same auth providers as kubectl

	"github.com/registrar/registrar/internal/kubectl"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(kubectl.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
