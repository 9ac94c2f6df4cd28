// Package sidecarlog reads the log of a container that registers a driver: this project's sidecar or
// library, or node-driver-registrar, in the text format or in JSON.
package sidecarlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// Log is the state at the end of a log.
type Log struct {
	// Driver is the name that the driver gave, if the log has it.
	Driver string
	// Registered is true if the kubelet's last result was to accept the driver.
	Registered bool
	// Rejection is the kubelet's error, if its last result was to reject the driver.
	Rejection string
	// Problems have not been cleared. The main cause comes first.
	Problems []api.Problem
	// LastLine is the last entry, without its header.
	LastLine string
}

// Read takes lines that may start with the time that the container runtime adds.
func Read(log []string) Log {
	var state Log
	lines := parse(log)
	for _, l := range lines {
		state.read(l)
	}
	if len(lines) > 0 {
		last := lastWords(lines)
		state.LastLine = last.message
		if err := last.values["err"]; err != "" {
			state.LastLine = strings.TrimPrefix(last.message+": "+err, ": ")
		}
	}
	state.LastLine = text.Clip(state.LastLine, maxLastLine)
	return state
}

// Relevant returns the indexes of the lines that decide the result of Read.
func Relevant(log []string) []int {
	var indexes []int
	lines := parse(log)
	if len(lines) == 0 {
		return nil
	}
	last := lastWords(lines)
	for _, l := range lines {
		if new(Log).read(l) || l.indexes[0] == last.indexes[0] {
			indexes = append(indexes, l.indexes...)
		}
	}
	return indexes
}

// read returns false for a line that says nothing about the registration.
func (s *Log) read(l line) bool { return s.readOurs(l) || s.readUpstream(l) }

// lastWords returns the last entry, or the one before the stack trace with which a Go program dies.
func lastWords(lines []line) line {
	for i, l := range lines {
		if i > 0 && strings.HasPrefix(l.message, "goroutine ") && strings.HasSuffix(l.message, "]:") {
			if i > 1 && strings.HasPrefix(lines[i-1].message, "[signal ") {
				i--
			}
			return lines[i-1]
		}
	}
	return lines[len(lines)-1]
}

const maxLastLine = 500

var codePattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,63}$`)

func (s *Log) readOurs(l line) bool {
	code := api.ProblemCode(l.values["code"])
	switch l.message {
	case "Problem pending", "Problem found", "Problem persists":
		if !codePattern.MatchString(string(code)) {
			break
		}
		since, _ := time.Parse(time.RFC3339, l.values["since"]) // zero means unknown
		s.clear(code)
		s.add(problem.Classify(api.Problem{
			Code: code, Since: since,
			Message: l.values["message"], Fix: l.values["fix"], Command: l.values["command"], Severity: api.Severity(l.values["severity"]),
		}))
	case "Problem cleared":
		s.clear(code)
	case "The kubelet rejected the plugin":
		s.Registered, s.Rejection = false, l.values["kubeletError"]
	case "State changed":
		s.Driver = cmp.Or(l.values["driver"], s.Driver)
		if s.Registered = l.values["to"] == string(api.Registered); s.Registered {
			s.Rejection = ""
		}
	default:
		return false
	}
	return true
}

// add keeps the first report of a problem that repeats.
func (s *Log) add(p api.Problem) {
	if problem.Find(s.Problems, p.Code) == nil {
		s.Problems = slices.Insert(s.Problems, 0, p)
	}
}

func (s *Log) clear(code api.ProblemCode) {
	s.Problems = slices.DeleteFunc(s.Problems, func(p api.Problem) bool { return p.Code == code })
}

var (
	terminationMessage = regexp.MustCompile(`^(\w+): (.*)\nFix: (.*)(?:\nRun: (.*))?`)
	eventMessage       = regexp.MustCompile(`(?s)^(.*?)(?:\. Fix: (.*?)(?: Command: (.*))?)?$`)
)

// ReadTermination returns the problem with which the sidecar has exited, or nil for any other termination message.
func ReadTermination(message string) *api.Problem {
	match := terminationMessage.FindStringSubmatch(message)
	if match == nil || !codePattern.MatchString(match[1]) {
		return nil
	}
	return new(problem.Classify(api.Problem{Code: api.ProblemCode(match[1]), Message: match[2], Fix: match[3], Command: match[4]}))
}

// ReadEvent returns the problem in an Event of a sidecar that runs with --emit-events.
func ReadEvent(reason, message string, since time.Time) api.Problem {
	match := eventMessage.FindStringSubmatch(message)
	return api.Problem{Code: api.ProblemCode(reason), Since: since, Message: match[1], Fix: match[2], Command: match[3]}
}
