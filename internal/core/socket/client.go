package socket

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

const (
	// maxMessage bounds what a peer can make us hold, in a message or in an error.
	maxMessage = 64 << 10
	// bufferSize replaces gRPC's 32 KiB a direction; our messages have a few dozen bytes.
	bufferSize = 2 << 10
	// callerKey marks our own calls to a registration socket. Other releases read it, so it stays.
	callerKey = "registrar-caller"
)

// Client returns a lazy gRPC connection to the socket at path. gRPC never sees
// the path, since it would read drive letters, ?, # and % as parts of a URL.
func Client(path string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	dial := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	})
	return TargetClient("passthrough:///localhost", append(options, dial)...)
}

// TargetClient returns a lazy gRPC connection, with our bounds, to any gRPC target.
func TargetClient(target string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(target, append(options,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithIdleTimeout(0), // losing the connection is how we learn of a peer's end
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
		grpc.WithMaxHeaderListSize(maxMessage),
		grpc.WithStaticStreamWindowSize(maxMessage), // a fixed window spares a ping per call
		grpc.WithReadBufferSize(bufferSize),
		grpc.WithWriteBufferSize(bufferSize),
	)...)
}

// MarkCall makes the calls under ctx known as ours, so that no sidecar takes them for the kubelet's.
func MarkCall(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, callerKey, "1")
}

// IsMarked says whether an incoming call was made under MarkCall.
func IsMarked(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, callerKey)) > 0
}
