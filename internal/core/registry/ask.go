package registry

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// answerTimeout is twice the kubelet's, because we may run under a tight CPU limit.
	answerTimeout = 2 * time.Second
	// deadline ends a call however long we were paused.
	deadline = 5 * answerTimeout
	// headStart is how long a call runs alone. So only slow calls overlap,
	// and under a CPU limit fast ones do not starve each other into looking hung.
	headStart = 10 * time.Millisecond
	// maxCalls bounds the memory that hung sockets can tie up.
	maxCalls = 64

	// These bound what is kept of an answer, far above anything that the kubelet could use.
	maxTextLen  = 320
	maxWordLen  = 64
	maxVersions = 8
)

// askAll returns an item for each path that turns out to be a socket.
func askAll(ctx context.Context, sys socket.System, paths []string) []api.PluginSocket {
	items := make([]api.PluginSocket, len(paths))
	slots := make(chan struct{}, maxCalls)
	var calls sync.WaitGroup
	for i, path := range paths {
		if ctx.Err() != nil {
			break
		}
		slots <- struct{}{}
		done := make(chan struct{})
		calls.Go(func() {
			items[i] = ask(ctx, sys, path)
			<-slots
			close(done)
		})
		select {
		case <-done:
		case <-time.After(headStart):
		}
	}
	calls.Wait()
	return slices.DeleteFunc(items, func(item api.PluginSocket) bool { return item.Socket == "" })
}

// ask returns the zero value if path has gone, or is no socket after all.
func ask(ctx context.Context, sys socket.System, path string) api.PluginSocket {
	switch found := sys.Inspect(path); {
	case found.Kind == socket.Missing, found.Kind == socket.NotSocket:
		return api.PluginSocket{}
	case len(path) > socket.MaxPath:
		return failed(path, api.SocketDead, fmt.Sprintf("the path has %d bytes, and no more than %d can be dialed", len(path), socket.MaxPath))
	case found.Kind != socket.Live:
		return unreachable(path, found.Err)
	}

	info, err := getInfo(ctx, path)
	switch reply := status.Convert(err); reply.Code() {
	case codes.OK:
		return answered(path, info)
	case codes.Canceled, codes.DeadlineExceeded:
		return failed(path, api.SocketHung, "no answer to GetInfo within "+answerTimeout.String())
	case codes.Unimplemented, codes.Unavailable: // another gRPC service, or another protocol
		return failed(path, api.SocketForeign, reply.Message())
	default:
		return failed(path, api.SocketLive, "GetInfo failed: "+reply.Message())
	}
}

func getInfo(ctx context.Context, path string) (*registerapi.PluginInfo, error) {
	conn, err := socket.Client(path)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(socket.MarkCall(ctx), deadline)
	defer cancel()
	go func() {
		waitForAnswerTimeout(ctx)
		cancel()
	}()
	return registerapi.NewRegistrationClient(conn).GetInfo(ctx, &registerapi.InfoRequest{})
}

// waitForAnswerTimeout waits in steps. A CPU limit can pause this process for seconds.
// Such a pause counts as one step, where a deadline would report the plugins as hung.
func waitForAnswerTimeout(ctx context.Context) {
	const step = 200 * time.Millisecond
	for range answerTimeout / step {
		select {
		case <-ctx.Done():
			return
		case <-time.After(step):
		}
	}
}

func answered(path string, info *registerapi.PluginInfo) api.PluginSocket {
	versions := make([]string, min(len(info.GetSupportedVersions()), maxVersions))
	for i := range versions {
		versions[i] = text.Clip(info.GetSupportedVersions()[i], maxWordLen)
	}
	return api.PluginSocket{
		Socket:            path,
		State:             api.SocketLive,
		Type:              api.Type(text.Clip(info.GetType(), maxWordLen)),
		Name:              text.Clip(info.GetName(), maxTextLen),
		Endpoint:          text.Clip(info.GetEndpoint(), maxTextLen),
		SupportedVersions: versions,
	}
}

// unreachable describes a path that could not be opened.
func unreachable(path string, err error) api.PluginSocket {
	switch {
	case socket.IsDenied(err):
		return failed(path, api.SocketDenied, err.Error())
	case os.IsTimeout(err): // also what a full queue gives
		return failed(path, api.SocketHung, err.Error())
	}
	return failed(path, api.SocketDead, err.Error())
}

func failed(path string, state api.SocketState, why string) api.PluginSocket {
	return api.PluginSocket{Socket: path, State: state, SupportedVersions: []string{}, Error: text.Clip(why, maxTextLen)}
}
