package sampleplugin

import (
	"context"
	"os"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// CSIDriver is a node-only CSI driver whose volumes live in memory while they are in use.
type CSIDriver struct{ *core }

// NewCSIDriver returns a driver that is ready for Serve.
func NewCSIDriver(behavior Behavior) *CSIDriver { return &CSIDriver{newCore(behavior)} }

// ControllerCalls counts the calls of the Controller service, which nothing on a node should make.
func (d *CSIDriver) ControllerCalls() int {
	return d.Calls("/" + csi.Controller_ServiceDesc.ServiceName + "/")
}

func (d *CSIDriver) register(server *grpc.Server) {
	csi.RegisterIdentityServer(server, csiIdentity{core: d.core})
	if !d.current().ControllerOnly {
		csi.RegisterNodeServer(server, csiNode{core: d.core})
	}
	csi.RegisterControllerServer(server, csi.UnimplementedControllerServer{})
}

type csiIdentity struct {
	csi.UnimplementedIdentityServer
	*core
}

func (s csiIdentity) GetPluginInfo(ctx context.Context, _ *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	b := s.current()
	if err := misbehave(ctx, b.InfoDelay, b.InfoError); err != nil {
		return nil, err
	}
	return &csi.GetPluginInfoResponse{Name: b.Name, VendorVersion: b.VendorVersion}, nil
}

func (csiIdentity) GetPluginCapabilities(context.Context, *csi.GetPluginCapabilitiesRequest) (*csi.GetPluginCapabilitiesResponse, error) {
	return &csi.GetPluginCapabilitiesResponse{}, nil
}

func (s csiIdentity) Probe(ctx context.Context, _ *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	ready, err := s.probe(ctx)
	if err != nil {
		return nil, err
	}
	return &csi.ProbeResponse{Ready: wrapperspb.Bool(ready)}, nil
}

type csiNode struct {
	csi.UnimplementedNodeServer
	*core
}

func (s csiNode) NodeGetInfo(ctx context.Context, _ *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	b := s.current()
	if err := misbehave(ctx, b.NodeInfoDelay, b.NodeInfoError); err != nil {
		return nil, err
	}
	info := &csi.NodeGetInfoResponse{NodeId: b.NodeID, MaxVolumesPerNode: b.MaxVolumes}
	if len(b.Topology) > 0 {
		info.AccessibleTopology = &csi.Topology{Segments: b.Topology}
	}
	return info, nil
}

func (csiNode) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	stage := &csi.NodeServiceCapability_RPC{Type: csi.NodeServiceCapability_RPC_STAGE_UNSTAGE_VOLUME}
	return &csi.NodeGetCapabilitiesResponse{
		Capabilities: []*csi.NodeServiceCapability{{Type: &csi.NodeServiceCapability_Rpc{Rpc: stage}}},
	}, nil
}

func (csiNode) NodeStageVolume(_ context.Context, req *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	return &csi.NodeStageVolumeResponse{}, mountEmpty(req.GetStagingTargetPath())
}

func (csiNode) NodeUnstageVolume(_ context.Context, req *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	return &csi.NodeUnstageVolumeResponse{}, unmount(req.GetStagingTargetPath())
}

func (csiNode) NodePublishVolume(_ context.Context, req *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	if req.GetStagingTargetPath() == "" { // an inline volume is never staged
		return &csi.NodePublishVolumeResponse{}, mountEmpty(req.GetTargetPath())
	}
	return &csi.NodePublishVolumeResponse{}, mountBind(req.GetStagingTargetPath(), req.GetTargetPath())
}

func (csiNode) NodeUnpublishVolume(_ context.Context, req *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	target := req.GetTargetPath()
	if err := unmount(target); err != nil {
		return nil, err
	}
	if err := os.Remove(target); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	return &csi.NodeUnpublishVolumeResponse{}, nil
}
