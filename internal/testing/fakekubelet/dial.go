package fakekubelet

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
)

func dialUnix(ctx context.Context, path string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

// newClient takes path as the kubelet does: a unix:// prefix is part of the
// file's name, while ?, # and % are URL syntax.
func newClient(path string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(dialUnix))
	return grpc.NewClient("passthrough:///"+path, options...)
}

// connect blocks, and dials again from time to time, until the socket answers.
func connect(ctx context.Context, c clock, path string) (*grpc.ClientConn, error) {
	redial := backoff.DefaultConfig
	redial.BaseDelay = c.scale(redial.BaseDelay)
	conn, err := newClient(path, grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: dialTimeout}))
	if err != nil {
		return nil, err
	}

	slow, cancelSlow := context.WithTimeout(ctx, dialTimeout)
	defer cancelSlow()
	dead, cancelDead := context.WithTimeout(ctx, c.scale(dialTimeout))
	defer cancelDead()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		conn.Connect()
		limit := slow
		if state == connectivity.TransientFailure {
			limit = dead
		}
		if !conn.WaitForStateChange(limit, state) {
			conn.Close()
			return nil, limit.Err()
		}
	}
	return conn, nil
}
