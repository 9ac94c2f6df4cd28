package regsocket

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/registry"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/core/socket/watch"
	"github.com/registrar/registrar/internal/shared/paths"
)

const (
	// siblingPeriod is how often a sibling is checked. No file event tells that a process has ended.
	siblingPeriod = 500 * time.Millisecond
	siblingSettle = 100 * time.Millisecond
)

// WatchSiblings calls ended when another instance of the plugin, with a registration socket of its own beside path,
// ends or removes that socket. address is our own endpoint as this process sees it. It returns when ctx ends.
func (sys System) WatchSiblings(ctx context.Context, path string, plugin Info, address string, ended func()) {
	changed := notify.NewSignal()
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { watch.Dir(ctx, filepath.Dir(path), registry.IsVisible, changed.Raise) })

	s := siblings{sys: sys, path: path, plugin: plugin, address: address, asked: map[string]fs.FileInfo{}, sockets: map[string]socket.Kind{}}
	var tick <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			// A socket may not listen yet when its file appears, so the check comes a moment later too.
			s.discover(ctx)
		case <-tick:
			tick = nil
			s.discover(ctx)
			if s.anyEnded() {
				// A pod that stops closes and removes two sockets. Those steps count as one end.
				time.Sleep(siblingSettle)
				s.anyEnded()
				ended()
			}
			if !s.anyLive() {
				// Until then a sibling may start again at its old endpoint.
				maps.DeleteFunc(s.sockets, func(_ string, kind socket.Kind) bool { return kind == socket.Missing })
				continue
			}
		}
		if tick == nil && (len(s.sockets) > 0 || s.unanswered) {
			tick = time.After(siblingPeriod)
		}
	}
}

type siblings struct {
	sys           System
	path, address string
	plugin        Info

	// asked has the files that answered GetInfo. unanswered is true if another one did not.
	asked      map[string]fs.FileInfo
	unanswered bool
	// sockets has the last state of each sibling's registration socket and endpoint.
	sockets map[string]socket.Kind
}

func (s *siblings) discover(ctx context.Context) {
	askedBefore := s.asked
	s.asked, s.unanswered = map[string]fs.FileInfo{}, false
	listing, _ := registry.List(ctx, s.sys.System, filepath.Dir(s.path), func(path string) bool {
		s.asked[path], _ = s.sys.Describe(path) // a file that cannot be described is asked each time
		return path == s.path || socket.Same(s.asked[path], askedBefore[path])
	})
	for _, item := range listing.Sockets {
		path, info := item.Socket, infoOf(item)
		if item.Error != "" {
			s.asked[path], s.unanswered = nil, true
		}
		if !info.SamePlugin(s.plugin) {
			continue
		}
		s.sockets[path] = socket.Live
		// We can see the sibling's endpoint if it is in the directory that we mount for ours.
		endpoint := filepath.Join(filepath.Dir(s.address), filepath.Base(info.Endpoint))
		// Where files cannot be compared we ask at every check, and an endpoint that has ended must not end again.
		_, known := s.sockets[endpoint]
		if !known && !info.SameEndpoint(s.plugin) && paths.Canonical(filepath.Dir(info.Endpoint)) == paths.Canonical(filepath.Dir(s.plugin.Endpoint)) {
			s.sockets[endpoint] = socket.Live
		}
	}
}

// anyEnded says whether a socket has died or gone since the last call.
func (s *siblings) anyEnded() (ended bool) {
	for path, before := range s.sockets {
		now := s.sys.Inspect(path).Kind
		ended = ended || now != before && (now == socket.Dead || now == socket.Missing)
		s.sockets[path] = now
	}
	return ended
}

func (s *siblings) anyLive() bool {
	return slices.Contains(slices.Collect(maps.Values(s.sockets)), socket.Live)
}
