package registration

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/text"
)

// service answers the kubelet. It is also the server's stats.Handler,
// which is gRPC's way to learn which connection a call came on.
type service struct {
	registerapi.UnimplementedRegistrationServer
	desk *desk
}

func newServer(desk *desk) *socket.Server {
	service := &service{desk: desk}
	server := socket.NewServer(grpc.StatsHandler(service))
	registerapi.RegisterRegistrationServer(server, service)
	server.RegisterService(&handoverService, desk)
	return server
}

func (s *service) GetInfo(ctx context.Context, _ *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	if socket.IsMarked(ctx) {
		if err := grpc.SetHeader(ctx, metadata.Pairs(instanceHeader, s.desk.instance)); err != nil {
			return nil, err
		}
	} else {
		callerOf(ctx).askedInfo.Store(true)
		s.desk.pass(call{from: callerOf(ctx), kind: askedInfo})
	}
	offer := s.desk.offer.Get()
	return &registerapi.PluginInfo{
		Type:              string(offer.pluginType),
		Name:              offer.name,
		Endpoint:          offer.endpoint,
		SupportedVersions: offer.versions,
	}, nil
}

// NotifyRegistrationStatus always succeeds: from 1.36 on, a failure would deregister the plugin.
func (s *service) NotifyRegistrationStatus(ctx context.Context, verdict *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	switch {
	case socket.IsMarked(ctx):
	case verdict.GetPluginRegistered():
		s.desk.pass(call{from: callerOf(ctx), kind: saidYes})
	default:
		s.desk.pass(call{from: callerOf(ctx), kind: saidNo, text: text.Clip(verdict.GetError(), text.MaxLen)})
	}
	return &registerapi.RegistrationStatusResponse{}, nil
}

type callerKey struct{}

func callerOf(ctx context.Context) *caller { return ctx.Value(callerKey{}).(*caller) }

func (s *service) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, callerKey{}, &caller{generation: s.desk.generation.Load()})
}

func (s *service) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended && callerOf(ctx).askedInfo.Load() {
		s.desk.pass(call{from: callerOf(ctx), kind: hungUp})
	}
}

func (s *service) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

// HandleRPC catches a verdict that is over the size limit. Only a no can be, when it quotes a driver's huge error.
func (s *service) HandleRPC(ctx context.Context, event stats.RPCStats) {
	if end, ended := event.(*stats.End); ended && status.Code(end.Error) == codes.ResourceExhausted && callerOf(ctx).askedInfo.Load() {
		s.desk.pass(call{from: callerOf(ctx), kind: saidNo, text: "(the kubelet's message is too long to be read here: see its log)"})
	}
}
