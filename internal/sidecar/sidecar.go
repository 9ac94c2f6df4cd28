// Package sidecar wires the public packages into the program that runs in a driver's pod.
package sidecar

import (
	"context"
	"net"
	"net/http"
	"net/http/pprof"
	"runtime"
	"sync"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/history"
	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// Sidecar is the program, ready to run.
type Sidecar struct {
	Registrar *registration.Registrar
	// SetVerbosity serves PUT /debug/flags/v.
	SetVerbosity func(uint) error
	// OnListen, if set, learns the TCP address once it is bound.
	OnListen func(net.Addr)

	config    config.Config
	driver    *monitor.Monitor
	hostsFile string
	exit      exitRule
	// overlay is what this program adds to the Registrar's status.
	overlay overlay.Overlay
	// cluster is nil without API access.
	cluster *kube.Client
}

// New changes no file.
func New(c config.Config) (*Sidecar, error) {
	s := &Sidecar{config: c, hostsFile: systemHostsFile()}
	var err error
	s.driver, err = monitor.New(monitor.Config{
		Type: c.Type, Address: c.Address, Timeout: c.Timeout, ProbeTimeout: c.ProbeTimeout, OnDemand: true, SkipProbe: !c.ProbeDriver,
	})
	if err != nil {
		return nil, err
	}
	settings := registration.Config{
		Type:              c.Type,
		Name:              c.Name,
		Endpoint:          c.Endpoint,
		SupportedVersions: c.Versions,
		RegistryDir:       c.RegistryDir,
		SocketName:        c.SocketName,
		Driver:            s.driver,
		SkipNodeInfo:      !c.TrackNodeInfo,
		IgnoreVolumeLimit: !c.TrackVolumeLimit,
	}
	s.setUpCluster(&settings)
	s.describeSelf()
	s.overlay.Link, s.overlay.NeedsOwnDriver = c.Link, c.DriverInPod && runtime.GOOS != "windows"
	s.exit.driverSocket = func() socket.Kind { return socket.Native().Inspect(c.Address).Kind }
	s.exit.callTimeout = c.Timeout
	s.exit.askForRestart = func(problems ...api.Problem) { s.overlay.Report("exit", problems...) }
	if s.Registrar, err = registration.New(settings); err != nil {
		return nil, err
	}
	return s, nil
}

// Run runs until ctx ends. In a pod that does not probe the sidecar, a lasting fault ends Run too. It then
// removes the registration socket, ends the log with the api.Problem, and returns it.
func (s *Sidecar) Run(ctx context.Context) error {
	var cause *api.Problem
	running, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	if s.config.InPod {
		watching.Go(func() {
			cause = s.exit.await(running, s.Registrar.Watch)
			stop()
		})
	}
	s.serve(running)
	stop()
	if watching.Wait(); cause == nil {
		return nil
	}
	log := klog.FromContext(ctx)
	log.Info("Exiting as node-driver-registrar would, because no readiness probe can show this problem")
	history.LogProblem(log, *cause)
	return *cause
}

func (s *Sidecar) serve(ctx context.Context) {
	ctx = klog.NewContext(ctx, history.WrapLogger(klog.FromContext(ctx)))
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.driver.Run(ctx) })
	if s.config.HTTPEndpoint != "" {
		running.Go(func() { s.serveTCP(ctx) })
	}
	if s.config.AdminSocket != "" {
		running.Go(func() { s.serveControl(ctx) })
	}
	if s.config.EmitEvents {
		running.Go(func() { s.refreshForEvents(ctx) })
	}
	running.Go(func() { doctor.RemoveStaleTestSockets(s.config.RegistryDir) })
	running.Go(func() { s.runCluster(ctx) })
	if err := s.Registrar.Run(overlay.NewContext(ctx, &s.overlay)); err != nil {
		klog.FromContext(ctx).Error(err, "Cannot remove the registration socket")
	}
}

// tcpHandler has only GET and HEAD routes, because with hostNetwork even loopback is shared with the whole node.
func (s *Sidecar) tcpHandler() http.Handler {
	handler := admin.Handler(admin.Config{Registrar: s.Registrar, Driver: (*health.Monitor)(s.driver), Access: admin.Access(s.config.HTTPAdmin)})
	if !s.config.Pprof {
		return handler
	}
	router := httpserver.NewRouter()
	router.NotFound(handler.ServeHTTP) // a mount would answer 404 for a wrong method on these routes
	httpserver.Get(router, "/debug/pprof/*", pprof.Index)
	httpserver.Get(router, "/debug/pprof/cmdline", pprof.Cmdline)
	httpserver.Get(router, "/debug/pprof/profile", pprof.Profile)
	httpserver.Get(router, "/debug/pprof/symbol", pprof.Symbol)
	httpserver.Get(router, "/debug/pprof/trace", pprof.Trace)
	return router
}

func (s *Sidecar) serveTCP(ctx context.Context) {
	report := func(problems ...api.Problem) { s.overlay.Report("http", problems...) }
	port{s.config.HTTPEndpoint, s.noteReaders(s.tcpHandler()), s.config.ProbeTimeout, s.hostsFile, report, s.OnListen}.serve(ctx)
}
