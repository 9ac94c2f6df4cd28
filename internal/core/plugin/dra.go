package plugin

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// draServices are the names that a DRA driver may advertise, each with one of its methods.
// The kubelet takes the first that it knows, so the newest come first.
var draServices = [...]struct{ name, method string }{
	{"v1.DRAPlugin", "/k8s.io.kubelet.pkg.apis.dra.v1.DRAPlugin/NodeUnprepareResources"},
	{"v1beta1.DRAPlugin", "/k8s.io.kubelet.pkg.apis.dra.v1beta1.DRAPlugin/NodeUnprepareResources"},
	{"v1.DRAResourceHealth", "/v1.DRAResourceHealth/NodeWatchResources"},
	{"v1alpha1.DRAResourceHealth", "/v1alpha1.DRAResourceHealth/NodeWatchResources"},
}

type draKind struct {
	facts
	grpcHealth
}

// Identify sends each service a request that cannot be decoded. A server refuses that before
// any of the driver's own code runs, and says Unimplemented only if it lacks the service.
func (draKind) Identify(ctx context.Context, conn grpc.ClientConnInterface) (Identity, error) {
	var undecodable, reply registerapi.InfoRequest // any message without fields will do
	undecodable.ProtoReflect().SetUnknown([]byte{0xff})

	var identity Identity
	for _, service := range draServices {
		err := conn.Invoke(ctx, service.method, &undecodable, &reply)
		if !answered(err) {
			return Identity{}, err
		}
		if status.Code(err) != codes.Unimplemented {
			identity.Versions = append(identity.Versions, service.name)
		}
	}
	return identity, nil
}
