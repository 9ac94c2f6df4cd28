package doctor

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket"
)

const (
	// testSocketPrefix is short, since the kubelet has to dial the name under a root that may be long.
	testSocketPrefix = "dr-"
	// fixedTestID has the form of socket.NewID, so that RemoveStaleTestSockets finds the socket.
	fixedTestID = "00000000"
	// listenDelay is the longest that a new socket takes from bind to listen, under a tight CPU limit.
	listenDelay = time.Second
)

var errNoAnswer = errors.New("no kubelet answered")

// testSocketPath is new each time if it may be, because the kubelet's backoff on a name grows with each rejection and never expires.
func (d *Doctor) testSocketPath(dir string) string {
	if d.Windows {
		return filepath.Join(dir, testSocketPrefix+fixedTestID)
	}
	return filepath.Join(dir, testSocketPrefix+socket.NewID())
}

// RemoveStaleTestSockets removes the test sockets of sidecars that were killed, which the kubelet would keep dialing.
// It takes up to a second if one is new, because a test that is just starting has a socket that does not listen yet.
func RemoveStaleTestSockets(dir string) {
	for _, path := range socket.ListWithID(dir, testSocketPrefix, "") {
		if found := socket.Native().Inspect(path); found.Kind == socket.Dead {
			time.Sleep(listenDelay - time.Since(found.Info.ModTime()).Abs())
			socket.Native().RemoveStale([]string{path})
		}
	}
}

// probeWatcher offers a plugin of an unknown type at path. A kubelet that watches the directory rejects it before any
// handler runs, so no registration is touched. The rejection has the directory as the kubelet spells it.
func probeWatcher(ctx context.Context, path string, timeout time.Duration) (hostDir string, err error) {
	system := regsocket.Native()
	system.Links = false // the test socket is never handed over
	service := regsocket.NewService(regsocket.Info{Type: "RegistrarDoctorTest", Name: "a-test-that-expects-this-error"}, notify.NewSignal())
	test := system.Open(path, service)
	defer test.Close()
	if err := test.Create(); err != nil {
		return "", err
	}
	for expired := time.After(timeout); ; {
		select {
		case event := <-service.Events:
			if event.Kind == regsocket.EventRejected {
				_, hostPath, _ := strings.Cut(event.Error, " at socket ")
				return strings.TrimRight(hostPath[:max(0, strings.Index(hostPath, filepath.Base(path)))], `/\`), nil
			}
		case <-expired:
			return "", errNoAnswer
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
