package sampleplugin

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// probe gives the result of both CSI's Probe and the gRPC health service.
func (c *core) probe(ctx context.Context) (ready bool, err error) {
	b := c.current()
	if b.ProbeUnimplemented {
		return false, status.Error(codes.Unimplemented, "this plugin has no probe")
	}
	return !b.NotReady, misbehave(ctx, b.ProbeDelay, b.ProbeError)
}

func (c *core) registerHealth(server *grpc.Server) {
	if c.current().HealthService {
		healthpb.RegisterHealthServer(server, healthService{core: c})
	}
}

type healthService struct {
	healthpb.UnimplementedHealthServer
	*core
}

func (s healthService) Check(ctx context.Context, _ *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	ready, err := s.probe(ctx)
	if err != nil {
		return nil, err
	}
	if !ready {
		return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING}, nil
	}
	return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVING}, nil
}
