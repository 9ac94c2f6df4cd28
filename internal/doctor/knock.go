package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/text"
)

// knockPrefix is short, since the kubelet has to dial the name under a root that may be long.
const knockPrefix = "dr-"

var errNoAnswer = errors.New("no kubelet answered")

// knockPath is new each time, because the kubelet's backoff on a name grows with each refusal and never expires.
func knockPath(dir string) string { return filepath.Join(dir, knockPrefix+socket.NewID()) }

// Sweep removes the sockets of tests that were cut short by a kill. The kubelet would dial them for ever.
func Sweep(dir string) {
	// A test that is just starting, ours or another sidecar's, has a socket that does not listen yet.
	isFresh := func(path string) bool {
		info, err := os.Lstat(path)
		return err == nil && time.Since(info.ModTime()).Abs() < time.Second
	}
	socket.Native().Sweep(slices.DeleteFunc(socket.Family(dir, knockPrefix, ""), isFresh))
}

// knock offers a plugin of an unknown type at path. A kubelet that watches the directory refuses it before any
// handler runs, so no registration is touched. The refusal tells the directory as the kubelet spells it.
func knock(ctx context.Context, path string, patience time.Duration) (hostDir string, err error) {
	server, door := socket.NewServer(), &door{refusals: make(chan string, 1)}
	registerapi.RegisterRegistrationServer(server, door)
	defer server.Stop()
	if _, err := server.Listen(path); err != nil {
		return "", err
	}
	defer os.Remove(path)

	select {
	case refusal := <-door.refusals:
		_, hostPath, _ := strings.Cut(refusal, " at socket ")
		dir := hostPath[:max(0, strings.Index(hostPath, filepath.Base(path)))]
		return strings.TrimRight(dir, `/\`), nil
	case <-time.After(patience):
		return "", errNoAnswer
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type door struct {
	registerapi.UnimplementedRegistrationServer
	refusals chan string
}

func (*door) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return &registerapi.PluginInfo{Type: "RegistrarDoctorTest", Name: "a-test-that-expects-this-error"}, nil
}

func (d *door) NotifyRegistrationStatus(_ context.Context, verdict *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	select {
	case d.refusals <- text.Clip(verdict.GetError(), text.MaxLen):
	default:
	}
	return &registerapi.RegistrationStatusResponse{}, nil
}
