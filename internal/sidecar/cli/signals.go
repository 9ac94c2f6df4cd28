package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Signals returns the contexts for Run. Any signal ends stop. SIGINT or a second signal also ends stopNow,
// and one more ends the process. On Windows, console close, logoff and shutdown arrive as SIGTERM too.
func Signals() (stop, stopNow context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	stopNow, endNow := context.WithCancel(context.Background())
	stop, end := context.WithCancel(stopNow)
	go func() {
		if <-signals == syscall.SIGTERM {
			end()
			<-signals
		}
		signal.Stop(signals)
		endNow()
		end()
	}()
	return stop, stopNow
}
