package sidecar

import (
	"context"
	"errors"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
)

func (s *Sidecar) newMonitor() (*health.Monitor, error) {
	c := s.config
	return health.New(health.Config{
		Type:         c.Type,
		Address:      c.Address,
		Timeout:      c.Timeout,
		ProbeTimeout: c.ProbeTimeout,
		OnDemand:     true,
		SkipProbe:    !c.ProbeDriver,
		KeepSocket:   true,
		DriverInPod:  c.DriverInPod,
		PodStarted:   s.podStarted,
		MoveCheck:    s,
	})
}

// ConfirmMove asks the kubelet, which alone can see whether the host has a symlink
// where the driver's directory was. It dials the endpoint when it registers the plugin.
func (s *Sidecar) ConfirmMove(ctx context.Context) error {
	if traits, _ := plugintype.TraitsOf(s.config.Type); !traits.DialsEndpoint {
		return errors.ErrUnsupported
	}
	klog.FromContext(ctx).Info("The directory of the driver's socket was moved on the host. Registering again, to test the kubelet's path to it")
	err := s.Registrar.Reregister(ctx) // it waits for a kubelet that is stopped
	if status := s.Registrar.Status(); err != nil && status.Registered && status.State != api.Standby {
		return err // nothing was tested, so we would stay ready whether mounts work or not
	}
	// After any other fault we are unready until the kubelet has an answer. A standby gets the owner's.
	for status := range s.Registrar.Watch(ctx) {
		if wrong := problem.Find(status.Problems, api.WrongEndpointPath); wrong != nil {
			return *wrong
		}
		if status.Registered {
			break
		}
	}
	return nil
}
