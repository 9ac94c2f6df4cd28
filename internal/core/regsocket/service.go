package regsocket

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// Info is an answer to GetInfo.
type Info struct {
	Type     api.Type
	Name     string
	Endpoint string
	Versions []string
}

// SamePlugin compares the type and the name.
func (i Info) SamePlugin(other Info) bool { return i.Type == other.Type && i.Name == other.Name }

// SameEndpoint says whether both endpoints are spellings of one path.
func (i Info) SameEndpoint(other Info) bool {
	return paths.Canonical(i.Endpoint) == paths.Canonical(other.Endpoint)
}

// Equal compares everything.
func (i Info) Equal(other Info) bool {
	return i.SamePlugin(other) && i.Endpoint == other.Endpoint && slices.Equal(i.Versions, other.Versions)
}

// ConnID numbers the connections to a Service, in the order in which they were accepted.
// The kubelet makes one connection for each attempt.
type ConnID uint64

// Event is a step of a handshake with any client that is not one of our own programs.
type Event struct {
	Kind EventKind
	Conn ConnID
	// Started is when the handshake's first call arrived.
	Started time.Time
	// Error is the text of a rejection.
	Error string
}

// EventKind is a step of a handshake. EventGetInfo is followed by exactly one of the others.
type EventKind string

// The steps.
const (
	EventGetInfo  EventKind = "GetInfo"
	EventAccepted EventKind = "Accepted"
	EventRejected EventKind = "Rejected"
	// EventResultLost means that the kubelet closed the connection, and its result never arrived.
	EventResultLost EventKind = "ResultLost"
	// EventConnClosed means that another client, such as upstream's health check, only wanted GetInfo.
	EventConnClosed EventKind = "ConnClosed"
)

// Service answers the calls on one Socket from memory, so that no caller waits for the reconciler.
type Service struct {
	// Info is the answer to GetInfo.
	Info notify.Value[Info]
	// Status is sent to sidecars in standby. It is nil unless we own the path.
	Status notify.Value[*OwnerStatus]

	// Events must be read until the Socket is closed.
	Events chan Event
	// Changed is raised when Inspect or IsFollowed may have a new result.
	Changed notify.Signal

	// instance tells this process from any other at the same path.
	instance  string
	lastConn  atomic.Uint64
	followers atomic.Int32
	closed    chan struct{}
}

// NewService returns a Service for one Socket.
func NewService(info Info, changed notify.Signal) *Service {
	const burst = 16 // the reconciler is never busy for longer than a dial
	s := &Service{Events: make(chan Event, burst), Changed: changed, instance: socket.NewID(), closed: make(chan struct{})}
	s.Info.Store(info)
	return s
}

// LastConn returns the newest connection so far.
func (s *Service) LastConn() ConnID { return ConnID(s.lastConn.Load()) }

// IsFollowed says whether another sidecar, of any release, is reading Status.
func (s *Service) IsFollowed() bool { return s.followers.Load() > 0 }

// NextConn numbers a new connection.
func (s *Service) NextConn() ConnID { return ConnID(s.lastConn.Add(1)) }

func (s *Service) send(event Event) {
	select {
	case s.Events <- event:
	case <-s.closed:
	}
}

func (s *Service) newServer() *socket.Server {
	server := socket.NewServer(grpc.StatsHandler(connTracker{s}))
	registerapi.RegisterRegistrationServer(server, registrationServer{service: s})
	server.RegisterService(&handoverService, s)
	return server
}

type registrationServer struct {
	registerapi.UnimplementedRegistrationServer
	service *Service
}

func (r registrationServer) GetInfo(ctx context.Context, _ *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	if socket.IsMarked(ctx) {
		if err := grpc.SetHeader(ctx, metadata.Pairs(instanceHeader, r.service.instance)); err != nil {
			return nil, err
		}
	}
	info := r.service.Info.Get()
	return &registerapi.PluginInfo{Type: string(info.Type), Name: info.Name, Endpoint: info.Endpoint, SupportedVersions: info.Versions}, nil
}

// NotifyRegistrationStatus always succeeds: from 1.36 on, a failure would deregister the plugin.
func (registrationServer) NotifyRegistrationStatus(ctx context.Context, result *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	switch {
	case socket.IsMarked(ctx):
	case result.GetPluginRegistered():
		connOf(ctx).finish(EventAccepted, "")
	default:
		connOf(ctx).finish(EventRejected, text.ClipError(result.GetError(), "the kubelet"))
	}
	return &registerapi.RegistrationStatusResponse{}, nil
}
