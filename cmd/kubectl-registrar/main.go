// Command kubectl-registrar is a kubectl plugin. It shows where node plugins do not work, says why
// something is stuck on storage, and migrates manifests to the registrar sidecar.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the same auth providers as kubectl

	"github.com/registrar/registrar/internal/kubectl/cmd"
)

func main() {
	debug.SetGCPercent(40) // a sweep keeps a whole cluster in memory, and the default would double that
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cmd.Run(ctx, cmd.Args(os.Args), os.Stdin, os.Stdout, os.Stderr))
}
