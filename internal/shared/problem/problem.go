// Package problem is the one catalog of what a sidecar can find wrong. The log, the probes, the JSON, the metrics,
// the status page, doctor, the kubectl plugin and the troubleshooting guide all read it.
//
// To add a problem, declare its code in pkg/api, give it an Entry in catalog.go and a section in
// docs/troubleshooting.md, and run go test ./internal/shared/problem -update.
package problem

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// Entry says everything about one kind of problem.
type Entry struct {
	Code api.ProblemCode
	Area api.Area
	// Warning lowers the severity from error to warning.
	Warning bool
	// Hides lists the symptoms of this problem, which are not shown beside it.
	Hides []api.ProblemCode
	// FailsLiveness is set if only a restart of the container can help.
	FailsLiveness bool
	// Grace is how long the problem must last before it is logged as an error or recorded as an Event.
	// Problems of one area with the same Grace count as one fault, so one that replaces another does not start it again.
	Grace time.Duration

	// Fix uses the library's names, which Wording replaces. Only a problem that the library cannot have names a flag.
	Fix string
}

// Entries lists the catalog.
func Entries() []Entry { return slices.Clone(catalog) }

// Lookup returns the entry of a code. It is the zero Entry for a code of another release, or of a library user.
func Lookup(code api.ProblemCode) Entry {
	if i := slices.IndexFunc(catalog, func(e Entry) bool { return e.Code == code }); i >= 0 {
		return catalog[i]
	}
	return Entry{}
}

// New describes a problem, with the catalog's fix. Since is left for whoever tracks the problem.
func New(code api.ProblemCode, format string, args ...any) api.Problem {
	message := text.ClipError(fmt.Sprintf(format, args...), "the kubelet or the driver")
	return Classify(api.Problem{Code: code, Message: message, Fix: Lookup(code).Fix})
}

// Denied gives a problem of permissions the fix for Windows, which has no root and no SELinux.
func Denied(p api.Problem, onWindows bool) api.Problem {
	if !onWindows {
		return p
	}
	return p.WithFix(`Mount the volume without readOnly, and set securityContext.windowsOptions.runAsUserName to a user who may write there: ` +
		`ContainerAdministrator, or NT AUTHORITY\SYSTEM in a HostProcess pod.`)
}

// Classify fills in the area and the severity of a problem whose code is in the catalog.
func Classify(p api.Problem) api.Problem {
	if entry := Lookup(p.Code); entry.Code != "" {
		p.Area, p.Severity = entry.Area, api.SeverityError
		if entry.Warning {
			p.Severity = api.SeverityWarning
		}
	}
	return p
}

// Find returns the first problem with the code, or nil.
func Find(problems []api.Problem, code api.ProblemCode) *api.Problem {
	if i := slices.IndexFunc(problems, func(p api.Problem) bool { return p.Code == code }); i >= 0 {
		return &problems[i]
	}
	return nil
}

// SplitSymptoms separates the problems that another one hides from the rest. causes is never nil.
func SplitSymptoms(problems []api.Problem) (causes, symptoms []api.Problem) {
	causes = []api.Problem{}
	for _, p := range problems {
		if slices.ContainsFunc(problems, func(cause api.Problem) bool { return slices.Contains(Lookup(cause.Code).Hides, p.Code) }) {
			symptoms = append(symptoms, p)
		} else {
			causes = append(causes, p)
		}
	}
	return causes, symptoms
}

// FailsLiveness says whether only a restart of the container can fix the problem.
func FailsLiveness(p api.Problem) bool { return Lookup(p.Code).FailsLiveness }

// Codes lists the catalog's codes.
func Codes() (codes []api.ProblemCode) {
	for _, entry := range catalog {
		codes = append(codes, entry.Code)
	}
	return codes
}

// IsObjectName says whether a name has the form of a Kubernetes object's, which makes it safe in any shell.
func IsObjectName(name string) bool {
	const maxLen, joiners = 253, "-."
	return name != "" && len(name) <= maxLen && strings.Trim(name, joiners) == name &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789"+joiners) == ""
}
