// Package logging sets klog up for the program, in node-driver-registrar's two formats. Logging never blocks.
package logging

import (
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"google.golang.org/grpc/grpclog"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/text"
)

const (
	droppedMessage = "Log lines were dropped because the output was blocked"
	flushLimit     = time.Second
)

// Control is the log of a running program.
type Control struct {
	klogFlags flag.FlagSet
	jsonLevel slog.LevelVar
	queue     queue
}

// Setup configures the global logger. Call Flush before the program exits.
func Setup(format string, verbosity uint, vmodule string, out io.Writer) (*Control, error) {
	control := new(Control)
	klog.InitFlags(&control.klogFlags)
	if err := control.klogFlags.Set("vmodule", vmodule); err != nil {
		return nil, fmt.Errorf("--vmodule: %q is not a list such as handshake=4,history=2: %w", vmodule, err)
	}
	if err := control.SetVerbosity(verbosity); err != nil {
		return nil, fmt.Errorf("--v: %w", err)
	}
	control.queue.out = out
	if format == "json" {
		direct := newJSONLogger(out, slog.LevelInfo)
		control.queue.reportDropped = func(count int) { direct.Info(droppedMessage, "count", count) }
		klog.SetLoggerWithOptions(newJSONLogger(&control.queue, &control.jsonLevel), klog.ContextualLogger(true))
		return control, nil
	}
	control.queue.reportDropped = func(count int) {
		fmt.Fprintf(out, "W%s %7d logging.go:1] %q count=%d\n", time.Now().Format("0102 15:04:05.000000"), os.Getpid(), droppedMessage, count)
	}
	// Without these, klog also writes to os.Stderr, and writes an error once for each severity.
	for name, value := range map[string]string{"logtostderr": "false", "stderrthreshold": "FATAL", "one_output": "true"} {
		if err := control.klogFlags.Set(name, value); err != nil {
			return nil, err
		}
	}
	klog.SetOutput(&control.queue)
	return control, nil
}

// Flush waits briefly for the lines that have not been written yet.
func (c *Control) Flush() { c.queue.flush(flushLimit) }

// CaptureLibraries sends the errors of gRPC and of the log package to klog, since they would block on
// the standard error stream. It is not safe for concurrent use. gRPC's own logging variable still works.
func CaptureLibraries() {
	log.SetFlags(0)
	log.SetOutput(libraryWriter{})
	if os.Getenv("GRPC_GO_LOG_SEVERITY_LEVEL") == "" {
		grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, libraryWriter{}))
	}
}

type libraryWriter struct{}

func (libraryWriter) Write(line []byte) (int, error) {
	klog.Background().Error(nil, "Error in a library", "message", text.Printable(strings.TrimSpace(string(line))))
	return len(line), nil
}

// SetVerbosity takes effect at once.
func (c *Control) SetVerbosity(verbosity uint) error {
	if err := c.klogFlags.Set("v", strconv.FormatUint(uint64(verbosity), 10)); err != nil {
		return fmt.Errorf("%d is too high: use a level such as 4", verbosity)
	}
	c.jsonLevel.Set(-slog.Level(verbosity))
	return nil
}

func newJSONLogger(out io.Writer, level slog.Leveler) logr.Logger {
	return logr.FromSlogHandler(slog.NewJSONHandler(out, &slog.HandlerOptions{AddSource: true, Level: level, ReplaceAttr: upstreamKeys}))
}

// upstreamKeys renames slog's own attributes to those of Kubernetes' JSON format.
func upstreamKeys(_ []string, attr slog.Attr) slog.Attr {
	switch value := attr.Value.Any().(type) {
	case time.Time:
		if attr.Key == slog.TimeKey {
			return slog.Float64("ts", float64(value.UnixMicro())/1000)
		}
	case *slog.Source:
		return slog.String("caller", fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(value.File)), path.Base(value.File), value.Line))
	case slog.Level:
		if value >= slog.LevelError {
			return slog.Attr{} // an error is a line without "v"
		}
		return slog.Int("v", -int(value))
	case time.Duration:
		return slog.String(attr.Key, value.String())
	}
	return attr
}
