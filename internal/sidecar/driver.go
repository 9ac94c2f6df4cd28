package sidecar

import (
	"context"
	"errors"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/socket/keep"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
)

// confirmTimeout lets liveness fail soon after a move, even if the kubelet does not answer.
const confirmTimeout = 15 * time.Second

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
		PodStarted:   keep.PodStarted(),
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
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	err := s.Registrar.Reregister(ctx)
	if problem.Find(s.Registrar.Status().Problems, api.RegistryDirGone) != nil {
		return nil // the kubelet's whole root was moved, so this container is unready and restarts; the driver need not
	}
	return err
}
