// Package logging sets klog up for the program, in node-driver-registrar's two formats.
package logging

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"path"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

// Control changes the verbosity of a running program.
type Control struct {
	klogFlags flag.FlagSet
	jsonLevel slog.LevelVar
}

// Setup configures the global logger. The text format always goes to the standard error stream.
func Setup(format string, verbosity uint, vmodule string, jsonOut io.Writer) (*Control, error) {
	control := new(Control)
	klog.InitFlags(&control.klogFlags)
	if err := control.klogFlags.Set("vmodule", vmodule); err != nil {
		return nil, fmt.Errorf("--vmodule: %q is not a list such as machine=4,journal=2: %w", vmodule, err)
	}
	if err := control.SetVerbosity(verbosity); err != nil {
		return nil, fmt.Errorf("--v: %w", err)
	}
	if format == "json" {
		klog.SetLoggerWithOptions(newJSONLogger(jsonOut, &control.jsonLevel), klog.ContextualLogger(true))
	}
	return control, nil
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
