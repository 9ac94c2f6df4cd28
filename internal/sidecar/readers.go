package sidecar

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/pkg/api"
)

// noteReaders learns from the requests which probes the pod has. It also brings the driver's readiness
// up to date before each route that shows it, since the sidecar does not probe a ready driver otherwise.
func (s *Sidecar) noteReaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case api.PathReadyz, api.PathDriverHealthz:
			s.exit.probed.Store(true)
		case api.PathHealthz, api.PathLivez:
			if r.Method == http.MethodGet { // HEAD is another sidecar that asks who has the port
				s.exit.livenessAsked.Store(true)
			}
		}
		switch r.URL.Path {
		case api.PathReadyz, api.PathMetrics, api.PathRegistrations:
			if !slices.Contains(strings.Split(r.URL.RawQuery, "&"), control.NoProbe) {
				s.refresh(r.Context())
			}
		}
		next.ServeHTTP(w, r)
	})
}

// refreshForEvents makes the Events a reader, so that a driver that starts to fail gets its Warning within 30 s.
func (s *Sidecar) refreshForEvents(ctx context.Context) {
	for ticks := time.Tick(10 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			s.refresh(ctx)
		}
	}
}

// refresh probes the driver if its last result is old, and waits until the Registrar's status shows a changed result.
func (s *Sidecar) refresh(ctx context.Context) {
	const statusWait = 250 * time.Millisecond
	before, _ := s.driver.State()
	s.driver.Refresh(ctx)
	state, _ := s.driver.State()
	if state.Ready == before.Ready && state.Problem == before.Problem {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, statusWait)
	defer cancel()
	for status := range s.Registrar.Watch(ctx) {
		if status.Driver.Ready == state.Ready && (state.Problem == nil || problem.Find(status.Problems, state.Problem.Code) != nil) {
			return
		}
	}
}
