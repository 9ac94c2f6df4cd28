package diagnose

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

// ExplainRejection names the cause in the kubelet's error text. driverWasUp
// says that the driver has been answering us since before that attempt began.
//
// The specific fragments come first: every failed write to the API server also says "timed out".
func (s *Setup) ExplainRejection(kubeletError string, driverWasUp bool) api.Problem {
	has := func(fragments ...string) bool {
		for _, fragment := range fragments {
			if strings.Contains(kubeletError, fragment) {
				return true
			}
		}
		return false
	}
	cause := causeIn(kubeletError)
	// A dial error that a driver passes on, from its own backend, names another address.
	// gRPC quotes the text, which doubles the backslashes of a Windows path.
	dialError := "dial unix " + s.Endpoint + ":"
	endpointUndialled := has(dialError, strings.ReplaceAll(dialError, `\`, `\\`), "failed to dial device plugin")

	switch {
	case endpointUndialled && driverWasUp:
		return s.wrongEndpoint("the driver answers us, but the kubelet cannot reach it at " + s.Endpoint)
	case endpointUndialled:
		return problem.New(api.KubeletRejected, "the kubelet could not reach the driver while the driver was away")
	case strings.HasPrefix(cause, "rpc error:"):
		return problem.New(api.NodeInfoFailed, "the kubelet's call of NodeGetInfo failed: %s", cause)
	case has("detected topology value collision"):
		return topologyCollision(cause)
	case has("Another driver with the same name", "already registered", "device plugin already connected"):
		return problem.New(api.DuplicateDriver, "the kubelet has %s from another registration socket already", s.Name)
	case has("driverNodeID must not be empty", "must be 256 characters or less"):
		return problem.New(api.NodeInfoFailed, "the node ID from NodeGetInfo is empty or too long: %s", cause)
	}
	return problem.New(api.KubeletRejected, "the kubelet rejected the plugin: %s", cmp.Or(cause, "it gave no reason"))
}

// causeIn strips the kubelet's own wrapping.
func causeIn(kubeletError string) string {
	cause := kubeletError
	if _, rest, found := strings.Cut(cause, "failed with err: "); found {
		cause = rest
	}
	if _, rest, found := strings.Cut(cause, "; caused by: "); found && !strings.HasPrefix(cause, "rpc error:") {
		cause = rest
	}
	return cause
}

func topologyCollision(cause string) api.Problem {
	var key, reported, labelled string
	_, details, _ := strings.Cut(cause, "driver reported ")
	_, err := fmt.Sscanf(details, "%q:%q but existing label is %q:%q", &key, &reported, new(string), &labelled)
	// The fix is a command to paste, so it is made of valid labels only.
	if err != nil || plugin.CheckLabel(key, reported) != nil {
		return problem.New(api.TopologyCollision, "a label of the Node has another value than the driver's topology: %s", cause)
	}
	return problem.New(api.TopologyCollision, "the driver reports the topology %s=%s, but the Node has the label %s=%s", key, reported, key, labelled).
		WithFix("If the driver is right, run: %s  Otherwise make the driver report %q. Registration is retried by itself.", RelabelCommand(key, reported), labelled)
}

// RelabelCommand is the command that gives this Node a label's new value.
func RelabelCommand(key, value string) string {
	node := cmp.Or(os.Getenv("NODE_NAME"), os.Getenv("KUBE_NODE_NAME"), "NODE")
	return fmt.Sprintf("kubectl label node %s %s=%s --overwrite", node, key, value)
}
