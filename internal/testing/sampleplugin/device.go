package sampleplugin

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	devicepb "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

// DevicePlugin offers imaginary devices. A container finds the ones it got in $SAMPLE_DEVICES.
type DevicePlugin struct{ *core }

// NewDevicePlugin returns a plugin that is ready for Serve.
func NewDevicePlugin(behavior Behavior) *DevicePlugin { return &DevicePlugin{newCore(behavior)} }

func (p *DevicePlugin) register(server *grpc.Server) {
	devicepb.RegisterDevicePluginServer(server, deviceService{core: p.core})
	p.registerHealth(server)
}

type deviceService struct {
	devicepb.UnimplementedDevicePluginServer
	*core
}

func (deviceService) GetDevicePluginOptions(context.Context, *devicepb.Empty) (*devicepb.DevicePluginOptions, error) {
	return &devicepb.DevicePluginOptions{}, nil
}

func (s deviceService) ListAndWatch(_ *devicepb.Empty, stream devicepb.DevicePlugin_ListAndWatchServer) error {
	var list devicepb.ListAndWatchResponse
	for i := range s.current().Devices {
		list.Devices = append(list.Devices, &devicepb.Device{ID: fmt.Sprintf("device-%d", i), Health: devicepb.Healthy})
	}
	if err := stream.Send(&list); err != nil {
		return err
	}
	// The kubelet takes the end of the stream for the end of the plugin.
	<-stream.Context().Done()
	return nil
}

func (deviceService) Allocate(_ context.Context, req *devicepb.AllocateRequest) (*devicepb.AllocateResponse, error) {
	var allocated devicepb.AllocateResponse
	for _, container := range req.GetContainerRequests() {
		allocated.ContainerResponses = append(allocated.ContainerResponses, &devicepb.ContainerAllocateResponse{
			Envs: map[string]string{"SAMPLE_DEVICES": strings.Join(container.GetDevicesIds(), ",")},
		})
	}
	return &allocated, nil
}
