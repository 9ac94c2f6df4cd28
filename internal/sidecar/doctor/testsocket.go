package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/text"
)

const (
	// testSocketPrefix is short, since the kubelet has to dial the name under a root that may be long.
	testSocketPrefix = "dr-"
	// fixedTestID has the form of socket.NewID, so that RemoveStaleTestSockets finds it.
	fixedTestID = "00000000"
	// listenDelay is the longest that a new socket takes from bind to listen, under a tight CPU limit.
	listenDelay = time.Second
)

var errNoAnswer = errors.New("no kubelet answered")

// testSocketPath is new each time if it may be, because the kubelet's backoff on a name grows with each rejection and never expires.
func (d *Doctor) testSocketPath(dir string) string {
	if d.KubeletMissesRemovals {
		return filepath.Join(dir, testSocketPrefix+fixedTestID)
	}
	return filepath.Join(dir, testSocketPrefix+socket.NewID())
}

// RemoveStaleTestSockets removes the test sockets of sidecars that were killed, which the kubelet would keep dialing.
// It takes up to a second if one is new, because a test that is just starting has a socket that does not listen yet.
func RemoveStaleTestSockets(dir string) {
	for _, path := range socket.ListWithID(dir, testSocketPrefix, "") {
		if found := socket.Native().Inspect(path); found.Kind == socket.Dead && found.Info != nil {
			time.Sleep(listenDelay - time.Since(found.Info.ModTime()).Abs())
			socket.Native().RemoveStale([]string{path})
		}
	}
}

// probeWatcher offers a plugin of an unknown type at path. A kubelet that watches the directory rejects it before any
// handler runs, so no registration is touched. The rejection has the directory as the kubelet spells it.
func probeWatcher(ctx context.Context, path string, timeout time.Duration) (hostDir string, err error) {
	server, plugin := socket.NewServer(), &testPlugin{rejections: make(chan string, 1)}
	registerapi.RegisterRegistrationServer(server, plugin)
	defer server.Stop()
	if _, err := server.Listen(path); err != nil {
		return "", err
	}
	defer os.Remove(path)

	select {
	case rejection := <-plugin.rejections:
		_, hostPath, _ := strings.Cut(rejection, " at socket ")
		dir := hostPath[:max(0, strings.Index(hostPath, filepath.Base(path)))]
		return strings.TrimRight(dir, `/\`), nil
	case <-time.After(timeout):
		return "", errNoAnswer
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type testPlugin struct {
	registerapi.UnimplementedRegistrationServer
	rejections chan string
}

func (*testPlugin) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return &registerapi.PluginInfo{Type: "RegistrarDoctorTest", Name: "a-test-that-expects-this-error"}, nil
}

func (p *testPlugin) NotifyRegistrationStatus(_ context.Context, result *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	select {
	case p.rejections <- text.ClipError(result.GetError(), "the kubelet"):
	default:
	}
	return &registerapi.RegistrationStatusResponse{}, nil
}
