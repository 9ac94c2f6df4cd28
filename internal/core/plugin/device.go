package plugin

import (
	"context"
	"errors"

	"google.golang.org/grpc"
)

type deviceKind struct {
	facts
	grpcHealth
}

// Identify only waits for an answer: a device plugin has nothing to tell, and being unready does not delay registration.
func (k deviceKind) Identify(ctx context.Context, conn grpc.ClientConnInterface) (Identity, error) {
	if err := k.Probe(ctx, conn); !errors.Is(err, ErrNotReady) && !answered(err) {
		return Identity{}, err
	}
	return Identity{}, nil
}
