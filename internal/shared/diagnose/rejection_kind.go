package diagnose

import (
	"strings"

	"github.com/registrar/registrar/pkg/api"
)

// RejectsConfig says whether a rejection is about what GetInfo answered, the endpoint or the versions,
// so that it will come again however often the same sidecar retries. cause is what ExplainRejection made of kubeletError.
func RejectsConfig(cause api.Problem, kubeletError string) bool {
	wrongServer := strings.Contains(kubeletError, "code = Unimplemented")
	invalid := strings.Contains(kubeletError, "plugin validation failed") && cause.Code != api.DuplicateDriver
	return cause.Code == api.WrongEndpointPath || wrongServer || invalid
}

// RejectsForOutage says whether a rejection is because the kubelet could not use the API server.
func RejectsForOutage(kubeletError string) bool {
	known := findRejection(causeIn(kubeletError))
	return known != nil && known.isOutage
}

// RejectsAsConnected says whether a device plugin was rejected because the kubelet has that very endpoint already.
func RejectsAsConnected(kubeletError, endpoint string) bool {
	return strings.HasSuffix(kubeletError, "device plugin already connected: "+endpoint)
}
