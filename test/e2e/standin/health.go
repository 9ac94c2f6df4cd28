package main

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
)

const probeTimeout = 3 * time.Second

// runLivenessProbe opens its port only after the driver has answered, however long that takes.
func runLivenessProbe() error {
	conn, err := dial(*address)
	if err != nil {
		return err
	}
	_, err = csi.NewIdentityClient(conn).GetPluginInfo(context.Background(), &csi.GetPluginInfoRequest{})
	if err := errors.Join(err, conn.Close()); err != nil {
		return err
	}
	*httpEndpoint = cmp.Or(*httpEndpoint, ":9808")
	return serveHealth(probeTimeout, *address, probe)
}

func probe(ctx context.Context, conn *grpc.ClientConn) error {
	answer, err := csi.NewIdentityClient(conn).Probe(ctx, &csi.ProbeRequest{})
	if ready := answer.GetReady(); ready != nil && !ready.GetValue() {
		return errors.New("the driver is not ready")
	}
	return err
}

// serveHealth answers each /healthz with the result of check on a new connection to socket.
func serveHealth(timeout time.Duration, socket string, check func(context.Context, *grpc.ClientConn) error) error {
	http.HandleFunc("/healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		conn, err := dial(socket)
		if err == nil {
			defer conn.Close()
			err = check(ctx, conn)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return http.ListenAndServe(*httpEndpoint, nil)
}
