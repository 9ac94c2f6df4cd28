package registration

import (
	"context"
	"encoding/json"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/socket"
)

// This file is version 1 of what two releases say to each other during an update, as
// docs/handover.md describes it. Fields may be added to a note; any other change needs a v2 beside it.
const (
	instanceHeader = "registrar-instance"
	handoverName   = "registrar.handover.v1.Handover"
	followMethod   = "/" + handoverName + "/Follow"

	// peerTimeout is generous because a peer under a CPU limit of 20m may be paused for a while.
	peerTimeout = 2 * time.Second
)

// note is what the holder of the path tells those who stand by.
type note struct {
	// Registered: the kubelet's latest verdict is yes.
	Registered bool `json:"registered"`
	// InFlight: the kubelet is in the midst of an attempt.
	InFlight bool `json:"inFlight,omitempty"`
	// Node is the node information that the kubelet accepted, if the holder knows it.
	Node        *NodeInfo `json:"node,omitempty"`
	LastContact time.Time `json:"lastContact,omitzero"`
	LastError   string    `json:"lastError,omitempty"`
	// Problem says why the holder is not registered.
	Problem *Problem `json:"problem,omitempty"`
}

var handoverService = grpc.ServiceDesc{
	ServiceName: handoverName,
	HandlerType: (*any)(nil),
	Streams:     []grpc.StreamDesc{{StreamName: "Follow", ServerStreams: true, Handler: sendNotes}},
}

func sendNotes(service any, stream grpc.ServerStream) error {
	for {
		note, outdated := service.(*desk).note.Load()
		if note != nil {
			encoded, err := json.Marshal(note)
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

// peerNews is what we know of another process at our path.
type peerNews struct {
	offer *offer // nil if it does not answer GetInfo
	note  *note  // nil if it is not one of ours
}

// followPeer reports on whoever listens at path, until that process or ctx ends.
func followPeer(ctx context.Context, path string, report func(peerNews)) {
	conn, err := socket.Client(path)
	if err != nil {
		return
	}
	defer conn.Close()
	offer, _, err := askPeer(ctx, conn, peerTimeout)
	if err != nil {
		return
	}
	err = receiveNotes(ctx, conn, func(note *note) { report(peerNews{&offer, note}) })
	if status.Code(err) == codes.Unimplemented {
		report(peerNews{offer: &offer})
		conn.WaitForStateChange(ctx, connectivity.Ready)
	}
}

func receiveNotes(ctx context.Context, conn *grpc.ClientConn, report func(*note)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	firstIsLate := time.AfterFunc(peerTimeout, cancel)
	defer firstIsLate.Stop()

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
		firstIsLate.Stop()
		received := new(note)
		if err := json.Unmarshal(message.GetValue(), received); err != nil {
			return err
		}
		report(received)
	}
}

// askPeer calls GetInfo. The instance is empty unless one of ours answers.
func askPeer(ctx context.Context, conn *grpc.ClientConn, timeout time.Duration) (_ offer, instance string, _ error) {
	ctx, cancel := context.WithTimeout(socket.MarkCall(ctx), timeout)
	defer cancel()
	var header metadata.MD
	info, err := registerapi.NewRegistrationClient(conn).GetInfo(ctx, &registerapi.InfoRequest{}, grpc.Header(&header))
	if values := header.Get(instanceHeader); len(values) > 0 {
		instance = values[0]
	}
	return offer{Type(info.GetType()), info.GetName(), info.GetEndpoint(), info.GetSupportedVersions()}, instance, err
}
