package plugin

import (
	"context"

	"google.golang.org/grpc"
)

// WithoutProbe returns a Kind whose plugin is ready whenever it identifies itself. That still notices a frozen process.
func WithoutProbe(kind Kind) Kind { return withoutProbe{kind} }

type withoutProbe struct{ Kind }

func (k withoutProbe) Traits() Traits {
	traits := k.Kind.Traits()
	traits.ProbeCall = traits.IdentifyCall
	return traits
}

func (k withoutProbe) Probe(ctx context.Context, conn grpc.ClientConnInterface) error {
	_, err := k.Identify(ctx, conn)
	return err
}
