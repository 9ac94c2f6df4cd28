// Faultydriver is a CSI node plugin whose volumes fail as real ones do. The start of a volume's ID selects how:
//
//	fuse-   is served by this process, and so dies with it
//	large-  takes long to change its owner, like a file system with millions of files
//	hung-   is never staged
//	terse-  cannot be unmounted, and the error names nothing
//
// Any other volume is a tmpfs. No volume can be grown.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/klog/v2"
)

const socket = "/csi/csi.sock"

type driver struct {
	csi.UnimplementedIdentityServer
	csi.UnimplementedNodeServer
	name             string
	staging, mounted sync.Map
}

func main() {
	d := new(driver)
	flag.StringVar(&d.name, "name", "", "the driver's name")
	flag.Parse()
	_ = os.Remove(socket) // Listen fails if it is still there
	listener, err := net.Listen("unix", socket)
	if err != nil {
		klog.Exit(err)
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(logCall))
	csi.RegisterIdentityServer(server, d)
	csi.RegisterNodeServer(server, d)
	klog.Exit(server.Serve(listener))
}

// logCall writes the lines that the drivers of kubernetes-csi write.
func logCall(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if strings.HasSuffix(info.FullMethod, "Volume") {
		klog.Infof("GRPC call: %s", info.FullMethod)
		klog.Infof("GRPC request: %v", req)
	}
	response, err := handle(ctx, req)
	if err != nil {
		klog.Errorf("GRPC error: %v", err)
	}
	return response, err
}

func (d *driver) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: d.name, VendorVersion: "1.0.0"}, nil
}

func (*driver) Probe(context.Context, *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	return &csi.ProbeResponse{}, nil
}

func (*driver) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{NodeId: "node"}, nil
}

func (*driver) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	var response csi.NodeGetCapabilitiesResponse
	for _, call := range []csi.NodeServiceCapability_RPC_Type{
		csi.NodeServiceCapability_RPC_STAGE_UNSTAGE_VOLUME, csi.NodeServiceCapability_RPC_EXPAND_VOLUME,
	} {
		rpc := &csi.NodeServiceCapability_Rpc{Rpc: &csi.NodeServiceCapability_RPC{Type: call}}
		response.Capabilities = append(response.Capabilities, &csi.NodeServiceCapability{Type: rpc})
	}
	return &response, nil
}

func (d *driver) NodeStageVolume(_ context.Context, req *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	id := req.GetVolumeId()
	if !strings.HasPrefix(id, "hung-") {
		return &csi.NodeStageVolumeResponse{}, nil
	}
	if _, busy := d.staging.LoadOrStore(id, true); busy {
		return nil, status.Errorf(codes.Aborted, "An operation with the given Volume ID %s already exists", id)
	}
	time.Sleep(time.Second) // stands for the two minutes after which the kubelet gives up
	return nil, status.FromContextError(context.DeadlineExceeded).Err()
}

func (*driver) NodeUnstageVolume(context.Context, *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	return &csi.NodeUnstageVolumeResponse{}, nil
}

func (d *driver) NodePublishVolume(_ context.Context, req *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	id, target := req.GetVolumeId(), req.GetTargetPath()
	err := os.MkdirAll(target, 0o750)
	switch _, again := d.mounted.LoadOrStore(target, true); {
	case err != nil || again:
	case strings.HasPrefix(id, "fuse-"):
		err = mountFUSE(target, 0)
	case strings.HasPrefix(id, "large-"):
		err = mountFUSE(target, 2*time.Minute)
	default:
		err = unix.Mount("tmpfs", target, "tmpfs", 0, "size=1m")
	}
	return &csi.NodePublishVolumeResponse{}, err
}

func (d *driver) NodeUnpublishVolume(_ context.Context, req *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	if strings.HasPrefix(req.GetVolumeId(), "terse-") {
		return nil, errors.New("unpublish failed: target is busy")
	}
	target := req.GetTargetPath()
	switch err := unix.Unmount(target, 0); err {
	case nil, unix.EINVAL, unix.ENOENT:
		d.mounted.Delete(target)
		return &csi.NodeUnpublishVolumeResponse{}, os.RemoveAll(target)
	case unix.EBUSY:
		return nil, status.Errorf(codes.Internal, "umount: %s: target is busy", target)
	default:
		return nil, fmt.Errorf("umount: %s: %w", target, err)
	}
}

func (*driver) NodeExpandVolume(context.Context, *csi.NodeExpandVolumeRequest) (*csi.NodeExpandVolumeResponse, error) {
	return nil, status.Error(codes.InvalidArgument, "this file system cannot be grown")
}
