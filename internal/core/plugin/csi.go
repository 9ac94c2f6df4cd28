package plugin

import (
	"context"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// maxIdentityLen is far above any valid name or sane version.
const maxIdentityLen = 256

// csiKind uses the Identity and Node services only: some drivers crash when a node calls their Controller.
type csiKind struct{ facts }

func (csiKind) Identify(ctx context.Context, conn grpc.ClientConnInterface) (Identity, error) {
	var info csi.GetPluginInfoResponse
	if err := conn.Invoke(ctx, csi.Identity_GetPluginInfo_FullMethodName, &csi.GetPluginInfoRequest{}, &info); err != nil {
		return Identity{}, err
	}
	return Identity{
		Name:          text.Clip(info.GetName(), maxIdentityLen),
		VendorVersion: text.Clip(info.GetVendorVersion(), maxIdentityLen),
	}, nil
}

func (csiKind) Probe(ctx context.Context, conn grpc.ClientConnInterface) error {
	var reply csi.ProbeResponse
	err := conn.Invoke(ctx, csi.Identity_Probe_FullMethodName, &csi.ProbeRequest{}, &reply)
	switch {
	case status.Code(err) == codes.Unimplemented:
		return nil // it answered, and has no more to say
	case err == nil && reply.GetReady() != nil && !reply.GetReady().GetValue():
		return ErrNotReady
	}
	return err
}

// AskNodeInfo calls a CSI driver's NodeGetInfo.
func AskNodeInfo(ctx context.Context, conn grpc.ClientConnInterface) (api.NodeInfo, error) {
	var reply csi.NodeGetInfoResponse
	if err := conn.Invoke(ctx, csi.Node_NodeGetInfo_FullMethodName, &csi.NodeGetInfoRequest{}, &reply); err != nil {
		return api.NodeInfo{}, err
	}
	return api.NodeInfo{
		NodeID:     reply.GetNodeId(),
		MaxVolumes: reply.GetMaxVolumesPerNode(),
		Topology:   reply.GetAccessibleTopology().GetSegments(),
	}, nil
}
