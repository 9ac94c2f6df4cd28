// Package ondemand lets the sidecar probe a driver only when someone wants the result, because some drivers
// call their storage backend for every Probe. It uses context values, so that pkg/health needs no API for it.
package ondemand

import "context"

type (
	enabledKey struct{}
	readerKey  struct{}
)

// Enable returns a context for Monitor.Run, which then leaves a ready driver alone and probes a failing one with backoff.
func Enable(ctx context.Context) context.Context { return context.WithValue(ctx, enabledKey{}, true) }

// Enabled reports whether ctx comes from Enable.
func Enabled(ctx context.Context) bool { return ctx.Value(enabledKey{}) != nil }

// ForReader returns a context for Monitor.Probe, which then only brings the Monitor's state up to date:
// it accepts a recent result, does not wait long for a slow driver, and returns nil.
func ForReader(ctx context.Context) context.Context { return context.WithValue(ctx, readerKey{}, true) }

// IsReader reports whether ctx comes from ForReader.
func IsReader(ctx context.Context) bool { return ctx.Value(readerKey{}) != nil }
