package sampleplugin

import (
	"context"

	"google.golang.org/grpc"
	drapb "k8s.io/kubelet/pkg/apis/dra/v1"
)

// DRADriver accepts every claim and has nothing to prepare for it. It creates no ResourceSlice.
type DRADriver struct{ *core }

// NewDRADriver returns a driver that is ready for Serve.
func NewDRADriver(behavior Behavior) *DRADriver { return &DRADriver{newCore(behavior)} }

func (d *DRADriver) register(server *grpc.Server) {
	versions := d.current().DRAVersions
	if len(versions) == 0 {
		versions = []string{"v1"}
	}
	// v1beta1 is v1 on the wire, and its own Go package would bring in apimachinery.
	for _, version := range versions {
		service := drapb.DRAPlugin_ServiceDesc
		service.ServiceName = "k8s.io.kubelet.pkg.apis.dra." + version + ".DRAPlugin"
		server.RegisterService(&service, draService{})
	}
	d.registerHealth(server)
}

type draService struct {
	drapb.UnimplementedDRAPluginServer
}

func (draService) NodePrepareResources(_ context.Context, req *drapb.NodePrepareResourcesRequest) (*drapb.NodePrepareResourcesResponse, error) {
	return &drapb.NodePrepareResourcesResponse{Claims: acceptAll[drapb.NodePrepareResourceResponse](req.GetClaims())}, nil
}

func (draService) NodeUnprepareResources(_ context.Context, req *drapb.NodeUnprepareResourcesRequest) (*drapb.NodeUnprepareResourcesResponse, error) {
	return &drapb.NodeUnprepareResourcesResponse{Claims: acceptAll[drapb.NodeUnprepareResourceResponse](req.GetClaims())}, nil
}

// acceptAll gives each claim an empty result, which means success.
func acceptAll[Result any](claims []*drapb.Claim) map[string]*Result {
	results := map[string]*Result{}
	for _, claim := range claims {
		results[claim.GetUid()] = new(Result)
	}
	return results
}
