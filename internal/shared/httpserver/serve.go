// Package httpserver runs an HTTP server that idle, slow or many clients cannot starve or swell.
package httpserver

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/text"
)

const (
	maxHeaderBytes = 8 << 10
	readTimeout    = 10 * time.Second
	idleTimeout    = 90 * time.Second // above the usual scrape intervals
	listenRetry    = time.Second
)

// Serve serves until ctx ends. It then closes the listener and the connections, and waits
// for the handlers, whose contexts have ended too. A handler has answerTimeout to answer.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, answerTimeout time.Duration) error {
	clients := newConnLimiter(maxConnections)
	server := &http.Server{
		Handler:        clients.watchBodies(handler),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   answerTimeout,
		IdleTimeout:    idleTimeout,
		ConnState:      clients.track,
		ConnContext:    withConn,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ErrorLog:       log.New(logWriter{klog.FromContext(ctx)}, "", 0),

		DisableGeneralOptionsHandler: true,
	}
	defer clients.serving.Wait()
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ListenTCP binds a TCP port.
func ListenTCP(ctx context.Context, address string) (net.Listener, error) {
	// Keep-alives cost four system calls a connection, and the idle timeout does their job.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", address)
}

// KeepServing is Serve on an address that may be unavailable for a while, or be lost.
// It tells report of each failure, and of each success with a nil error.
func KeepServing(ctx context.Context, listen func() (net.Listener, error), handler http.Handler, answerTimeout time.Duration, report func(net.Addr, error)) {
	for {
		listener, err := listen()
		if err == nil {
			report(listener.Addr(), nil)
			err = Serve(ctx, listener, handler, answerTimeout)
		}
		if ctx.Err() != nil {
			return
		}
		report(nil, err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(listenRetry):
		}
	}
}

// logWriter keeps net/http's own complaints in the log's format.
type logWriter struct{ log klog.Logger }

func (w logWriter) Write(line []byte) (int, error) {
	w.log.Error(nil, "HTTP server", "message", text.Printable(strings.TrimSpace(string(line))))
	return len(line), nil
}
