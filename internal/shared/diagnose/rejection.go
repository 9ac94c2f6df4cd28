package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// Plugin is what ReadRejection needs to know about the plugin that was rejected.
type Plugin struct {
	// Endpoint is the advertised socket. It may be empty if it is unknown.
	Name, Endpoint string
}

// ExplainRejection names the cause in the kubelet's error text, and adds what the mount table shows.
// driverWasUp says that the driver has been answering us since before that attempt began.
func (s *Setup) ExplainRejection(kubeletError string, driverWasUp bool) api.Problem {
	found := ReadRejection(kubeletError, Plugin{Name: s.Name, Endpoint: s.Endpoint})
	switch {
	case found.Code == api.DuplicateDriver && s.Windows:
		return found.WithFix("Restart the kubelet, or go back to the earlier Config.SocketName: on Windows the kubelet can miss the removal of a socket. " +
			"If the registry still has a live socket for this plugin under another name, stop the pod that serves it first.")
	case found.Code != api.WrongEndpointPath:
		return found
	case driverWasUp:
		return s.wrongEndpoint("the driver answers here, but the kubelet cannot reach it at " + s.Endpoint)
	}
	return problem.New(api.KubeletRejected, "the kubelet called the driver while it was not running").
		WithFix("Nothing, if the driver stays up: registration is retried automatically. If it keeps restarting, read its log with --previous.")
}

// ReadRejection names the cause in the kubelet's error text, from that text alone. It reads no file.
// An endpoint that the kubelet could not dial is WrongEndpointPath, which is right only if the driver was running.
func ReadRejection(kubeletError string, p Plugin) api.Problem {
	cause := causeIn(kubeletError)
	if isEndpointDialError(cause, p.Endpoint) {
		return problem.New(api.WrongEndpointPath, "the kubelet cannot reach the driver at %s: %s", cmp.Or(p.Endpoint, "its endpoint"), cause)
	}
	if known := findRejection(cause); known != nil {
		return known.explain(cause, p)
	}
	return problem.New(api.KubeletRejected, "the kubelet rejected the plugin: %s", cmp.Or(cause, "it gave no reason"))
}

func findRejection(cause string) *rejection {
	for _, known := range slices.Concat(pluginErrors, kubeletErrors) {
		if known.matches(cause) {
			return &known
		}
	}
	return nil
}

// causeIn strips the kubelet's own wrapping. It says "timed out" for every failed write to the API server.
func causeIn(kubeletError string) string {
	cause := kubeletError
	if _, rest, found := strings.Cut(cause, "failed with err: "); found {
		cause = rest
	}
	if _, rest, found := strings.Cut(cause, "; caused by: "); found && strings.HasPrefix(cause, "error updating ") {
		cause = rest
	}
	return cause
}

// isEndpointDialError is false for an error that a driver passes on from its own backend, which names another address.
func isEndpointDialError(cause, endpoint string) bool {
	if strings.HasPrefix(cause, "failed to dial device plugin") {
		return true
	}
	if endpoint == "" {
		return strings.HasPrefix(cause, `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial unix `)
	}
	// gRPC quotes the text, which doubles the backslashes of a Windows path.
	dialError := "dial unix " + endpoint + ":"
	return strings.Contains(cause, dialError) || strings.Contains(cause, strings.ReplaceAll(dialError, `\`, `\\`))
}

// rejection is one kind of error that the kubelet can send.
type rejection struct {
	// The error starts with prefix, and has one of the fragments if there are any.
	prefix    string
	fragments []string

	code api.ProblemCode
	// isOutage is set if the kubelet could not use the API server.
	isOutage bool
	// summary goes in front of the kubelet's text.
	summary string
	// fix replaces the catalog's, if set.
	fix string
}

func (r rejection) matches(cause string) bool {
	contains := func(fragment string) bool { return strings.Contains(cause, fragment) }
	return strings.HasPrefix(cause, r.prefix) && (r.fragments == nil || slices.ContainsFunc(r.fragments, contains))
}

func (r rejection) explain(cause string, p Plugin) api.Problem {
	found := problem.New(r.code, "%s: %s", r.summary, cause)
	switch c, isCollision := ReadCollision(cause); {
	case r.code == api.TopologyCollision && isCollision:
		return problem.New(r.code, "the driver reports the topology %s=%s, but the Node has the label %[1]s=%[3]s", c.Key, c.Reported, c.Labeled).WithFix("%s", c.Fix())
	case r.code == api.DuplicateDriver:
		return problem.New(r.code, "the kubelet has already registered %s from another registration socket", cmp.Or(p.Name, "this plugin"))
	case r.fix != "":
		return found.WithFix("%s", r.fix)
	}
	return found
}
