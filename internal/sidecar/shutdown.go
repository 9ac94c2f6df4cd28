package sidecar

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// shutdownPoll is needed because neither a new driver process nor a new standby has to change the status.
const shutdownPoll = 100 * time.Millisecond

// AwaitDriverExit is what SIGTERM calls before it ends Run. The kubelet refuses to unmount the volumes of a driver that
// is not registered, so a driver that outlives the signal to finish its unmounts needs its registration as long.
// It returns when the registration is of no more use, after --shutdown-timeout, or when ctx ends.
func (s *Sidecar) AwaitDriverExit(ctx context.Context) {
	// A pod with no probe has upstream's manifest, whose grace period and order of stops we cannot know.
	if s.config.ShutdownTimeout == 0 || !s.config.ShutdownTimeoutGiven && !s.exit.probed.Load() || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.ShutdownTimeout)
	defer cancel()
	log, began := klog.FromContext(ctx), time.Now()
	driver, _ := s.driver.State()
	announce := sync.OnceFunc(func() {
		s.overlay.SetStopping(api.StoppingStatus{Since: began, Until: began.Add(s.config.ShutdownTimeout)})
		log.Info("Staying registered until the driver exits", "shutdownTimeout", s.config.ShutdownTimeout.String())
	})
	for ticks := time.Tick(shutdownPoll); ctx.Err() == nil; {
		if reason := s.reasonToStop(ctx, s.Registrar.Status(), driver.Instance); reason != "" {
			log.Info("Stopping", "reason", reason, "waited", time.Since(began).Round(time.Millisecond).String())
			return
		}
		announce()
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		log.Info("Stopping", "reason", "the driver still serves after --shutdown-timeout")
	}
}

// reasonToStop is empty while unmounts depend on this sidecar. instance is the driver's when the signal came.
func (s *Sidecar) reasonToStop(ctx context.Context, status api.Status, instance uint64) string {
	driver, _ := s.driver.State()
	info := regsocket.Info{Type: status.Type, Name: status.Name, Endpoint: status.Endpoint, Versions: status.SupportedVersions}
	switch {
	case !status.Live:
		return "liveness has asked for a restart"
	case !driver.Reachable, driver.Instance != instance:
		return "the driver has ended"
	case status.State == api.Standby:
		return "another sidecar has the registration"
	case !status.Registered:
		return "the driver is not registered"
	case regsocket.Native().HasStandby(ctx, status.Socket, info):
		return "another sidecar takes the registration over"
	}
	return ""
}
