package history

import (
	"sync"
	"time"

	"github.com/go-logr/logr"

	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// restoreDelay lets a burst of other lines pass before the cause is logged again.
const restoreDelay = time.Second

// WrapLogger returns a logger for the whole program. While a Recorder that was given this logger
// has a problem to report, it logs that problem again shortly after any other line.
func WrapLogger(log logr.Logger) logr.Logger {
	if _, wrapped := log.GetSink().(observingSink); wrapped || log.GetSink() == nil {
		return log
	}
	return log.WithSink(observingSink{log.WithCallDepth(1).GetSink(), &lastLine{out: log}})
}

// LogProblem writes the line with which the log of a lasting problem ends.
func LogProblem(log logr.Logger, p api.Problem) { (&lastLine{out: log}).problem(messagePersists, p) }

// lastLine keeps the cause of a fault at the end of a log, where "kubectl logs --tail=1" shows it.
type lastLine struct {
	out logr.Logger // its lines are not observed

	mu sync.Mutex
	// cause is what the last line should describe, or nil. shown is what it does describe, if anything.
	cause *api.Problem
	shown api.Problem
	timer *time.Timer
}

// problemLog is a Recorder's logger.
type problemLog struct {
	logr.Logger
	*lastLine
}

func newProblemLog(log logr.Logger) *problemLog {
	log = WrapLogger(log)
	if sink, wrapped := log.GetSink().(observingSink); wrapped {
		return &problemLog{log, sink.last}
	}
	return &problemLog{log, &lastLine{out: log}}
}

func (l *lastLine) problem(message string, p api.Problem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write(message, p)
}

// endWith logs cause unless it is in the last line already, and keeps it there. nil stops that.
func (l *lastLine) endWith(cause *api.Problem) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cause = cause
	l.restore()
}

// close ends the log with the cause, and logs nothing afterward.
func (l *lastLine) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.restore()
	l.cause = nil
}

func (l *lastLine) otherLineWritten() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown = api.Problem{}
	if l.cause != nil && l.timer == nil {
		l.timer = time.AfterFunc(restoreDelay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.restore()
		})
	}
}

// restore needs l.mu.
func (l *lastLine) restore() {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if l.cause != nil && *l.cause != l.shown {
		l.write(messagePersists, *l.cause)
	}
}

// write needs l.mu.
func (l *lastLine) write(message string, p api.Problem) {
	l.shown = p
	values := []any{"code", text.Printable(string(p.Code)), "message", text.Printable(p.Message), "fix", text.Printable(p.Fix)}
	if p.Command != "" {
		values = append(values, "command", text.Printable(p.Command))
	}
	values = append(values, "since", p.Since.UTC().Format(time.RFC3339))
	switch {
	case isWarning(p):
		l.out.Info(message, append(values, "severity", string(api.SeverityWarning))...)
	case message == messagePending:
		l.out.Info(message, values...)
	default:
		l.out.Error(nil, message, values...)
	}
}

// observingSink tells a lastLine about each line that passes through it.
type observingSink struct {
	sink logr.LogSink
	last *lastLine
}

func (observingSink) Init(logr.RuntimeInfo) {} // the inner sink has been initialized

func (s observingSink) Enabled(level int) bool { return s.sink.Enabled(level) }

func (s observingSink) Info(level int, message string, values ...any) {
	s.sink.Info(level, message, values...)
	s.last.otherLineWritten()
}

func (s observingSink) Error(err error, message string, values ...any) {
	s.sink.Error(err, message, values...)
	s.last.otherLineWritten()
}

func (s observingSink) WithValues(values ...any) logr.LogSink {
	return observingSink{s.sink.WithValues(values...), s.last}
}

func (s observingSink) WithName(name string) logr.LogSink {
	return observingSink{s.sink.WithName(name), s.last}
}

func (s observingSink) WithCallDepth(depth int) logr.LogSink {
	if sink, ok := s.sink.(logr.CallDepthLogSink); ok {
		s.sink = sink.WithCallDepth(depth)
	}
	return s
}
