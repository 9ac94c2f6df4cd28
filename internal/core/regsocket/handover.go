package regsocket

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/pkg/api"
)

// This file is version 1 of what two releases say to each other during an update, as docs/handover.md
// describes it. Fields may be added to OwnerStatus; any other change needs a v2 beside it.
const (
	instanceHeader = "registrar-instance"
	handoverName   = "registrar.handover.v1.Handover"
	followMethod   = "/" + handoverName + "/Follow"

	// A peer under a CPU limit of 20m may be paused for a second or two. Together these are less than the 5 s
	// that the kubelet tries to deliver a result, so a peer that missed no call has missed no result either.
	peerTimeout = 2 * time.Second
	pingPeriod  = 2 * time.Second
)

// PrivateDir is the DriverDir of a directory that belongs to one pod, such as an emptyDir.
const PrivateDir = "private"

// ErrPeerTimeout means that the owner of the path is there, and does not answer.
var ErrPeerTimeout = errors.New("the socket's owner did not answer in time")

// OwnerStatus is what the owner of the path tells the sidecars in standby.
type OwnerStatus struct {
	// Registered is true if the kubelet accepted the plugin.
	Registered bool `json:"registered"`
	// InFlight is true while the kubelet is in a handshake.
	InFlight bool `json:"inFlight,omitempty"`
	// Node is the node information that the kubelet accepted, if the owner knows it.
	Node *api.NodeInfo `json:"node,omitempty"`
	// DriverDir identifies the directory of the driver's socket, if the owner knows it. See DirOf.
	DriverDir   string    `json:"driverDir,omitempty"`
	LastContact time.Time `json:"lastContact,omitzero"`
	LastError   string    `json:"lastError,omitempty"`
	// Problem says why the owner is not registered.
	Problem *api.Problem `json:"problem,omitempty"`
	// Pod is the owner's pod, if it knows it. It is only shown to people.
	Pod string `json:"pod,omitempty"`
}

// Peer is what another process at our path says.
type Peer struct {
	Info *Info
	// Status is nil if the process is not one of our sidecars.
	Status *OwnerStatus
}

var handoverService = grpc.ServiceDesc{
	ServiceName: handoverName,
	HandlerType: (*any)(nil),
	Streams:     []grpc.StreamDesc{{StreamName: "Follow", ServerStreams: true, Handler: sendStatus}},
}

func sendStatus(server any, stream grpc.ServerStream) error {
	service := server.(*Service)
	service.followers.Add(1)
	defer service.followers.Add(-1)
	service.Changed.Raise()
	for {
		current, outdated := service.Status.Load()
		if current != nil {
			encoded, err := json.Marshal(current)
			if err != nil {
				return err
			}
			if err := stream.SendMsg(wrapperspb.Bytes(encoded)); err != nil {
				return err
			}
		}
		select {
		case <-stream.Context().Done():
			return nil
		case <-outdated:
		}
	}
}

// follow reports on whoever listens at path. It returns ErrPeerTimeout if that process stops answering.
func follow(ctx context.Context, path string, report func(Peer)) error {
	conn, err := socket.Client(path)
	if err != nil {
		return err
	}
	defer conn.Close()
	var pinging sync.WaitGroup
	defer pinging.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	info, _, err := getInfo(ctx, conn, peerTimeout)
	if err != nil {
		return asTimeout(err)
	}
	// A frozen process keeps its connections open, so only a call shows that it runs.
	pinging.Go(func() { cancel(ping(ctx, conn)) })

	firstIsLate := time.AfterFunc(peerTimeout, func() { cancel(ErrPeerTimeout) })
	defer firstIsLate.Stop()
	onAnswer := func(owner *OwnerStatus) {
		firstIsLate.Stop()
		report(Peer{&info, owner})
	}
	if err = receiveStatus(ctx, conn, onAnswer); status.Code(err) == codes.Unimplemented {
		onAnswer(nil)
		conn.WaitForStateChange(ctx, connectivity.Ready)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func ping(ctx context.Context, conn *grpc.ClientConn) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pingPeriod):
		}
		if _, _, err := getInfo(ctx, conn, peerTimeout); err != nil {
			return asTimeout(err)
		}
	}
}

func asTimeout(err error) error {
	if status.Code(err) == codes.DeadlineExceeded {
		return ErrPeerTimeout
	}
	return err
}

func receiveStatus(ctx context.Context, conn *grpc.ClientConn, report func(*OwnerStatus)) error {
	stream, err := conn.NewStream(ctx, &handoverService.Streams[0], followMethod)
	if err != nil {
		return err
	}
	_ = stream.SendMsg(&wrapperspb.BytesValue{}) // RecvMsg returns the cause of a failure
	for {
		var message wrapperspb.BytesValue
		if err := stream.RecvMsg(&message); err != nil {
			return err
		}
		received := new(OwnerStatus)
		if err := json.Unmarshal(message.GetValue(), received); err != nil {
			return err
		}
		report(received)
	}
}

// askOnce is getInfo on a connection of its own.
func askOnce(ctx context.Context, path string, timeout time.Duration) (_ Info, instance string, _ error) {
	conn, err := socket.Client(path)
	if err != nil {
		return Info{}, "", err
	}
	defer conn.Close()
	return getInfo(ctx, conn, timeout)
}

// getInfo calls GetInfo. The instance is empty unless one of our sidecars answers.
func getInfo(ctx context.Context, conn *grpc.ClientConn, timeout time.Duration) (_ Info, instance string, _ error) {
	ctx, cancel := context.WithTimeout(socket.MarkCall(ctx), timeout)
	defer cancel()
	var header metadata.MD
	info, err := registerapi.NewRegistrationClient(conn).GetInfo(ctx, &registerapi.InfoRequest{}, grpc.Header(&header))
	if values := header.Get(instanceHeader); len(values) > 0 {
		instance = values[0]
	}
	return Info{api.Type(info.GetType()), info.GetName(), info.GetEndpoint(), info.GetSupportedVersions()}, instance, err
}
