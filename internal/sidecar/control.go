package sidecar

import (
	"context"
	"errors"
	"net"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/sidecar/control"
)

// serveControl keeps the control socket up until ctx ends, because exec probes depend on it.
func (s *Sidecar) serveControl(ctx context.Context) {
	listen := control.DefaultLocation().Listen
	if path := s.config.AdminSocket; path != config.AutomaticSocket {
		listen = func() (net.Listener, error) { return control.ListenAt(path) }
	}
	handler := s.noteReaders(control.Handler(s.newDoctor(), s.SetVerbosity))
	log, failing := klog.FromContext(ctx), false
	httpserver.KeepServing(ctx, listen, handler, control.AnswerTimeout, func(address net.Addr, err error) {
		switch {
		case errors.Is(err, control.ErrSocketLost):
			log.Info("Creating the control socket again", "reason", err.Error())
			return
		case err != nil && !failing:
			log.Error(err, "Cannot create the control socket, so commands and exec probes fail. Registration continues, and this is retried automatically. Set --admin-socket to a free path in a writable directory")
		case err == nil && failing:
			log.Info("Serving the control socket", "path", address.String())
		}
		failing = err != nil
	})
}
