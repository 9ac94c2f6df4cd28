package plugin

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// grpcHealth probes the types whose API has no probe of its own.
type grpcHealth struct{}

func (grpcHealth) Probe(ctx context.Context, conn grpc.ClientConnInterface) error {
	var reply grpc_health_v1.HealthCheckResponse
	err := conn.Invoke(ctx, grpc_health_v1.Health_Check_FullMethodName, &grpc_health_v1.HealthCheckRequest{}, &reply)
	switch code := status.Code(err); {
	case code == codes.Unimplemented, code == codes.NotFound:
		return nil // it has no health service, or no overall status in it, but it answered
	case err == nil && reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING:
		return ErrNotReady
	}
	return err
}

// answered says whether the result of a call came from the plugin and not from the transport.
func answered(err error) bool {
	code := status.Code(err)
	return code != codes.Unavailable && code != codes.DeadlineExceeded && code != codes.Canceled
}
