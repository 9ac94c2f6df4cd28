package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// otherProgramsFlags belong to kubectl and the kubelet. Every other flag is taken for the sidecar's.
var otherProgramsFlags = []string{"--previous", "--root-dir", "--node-labels", "--kubeconfig"}

// expectLibraryWording fails if a problem names a flag or a command of the sidecar.
func expectLibraryWording(t *testing.T, p api.Problem) {
	t.Helper()
	for _, word := range regexp.MustCompile(`--[a-z-]+|\b(registrar|sidecar|doctor|reregister|plugins command)\b`).FindAllString(p.Message+" "+p.Fix, -1) {
		if !slices.Contains(otherProgramsFlags, word) {
			t.Errorf("a library user reads %q in %#v", word, p)
		}
	}
	if p.Command != "" {
		t.Errorf("a library user gets a command in %#v", p)
	}
}

func TestLibraryUsersReadNothingOfTheSidecar(t *testing.T) {
	library := &Setup{Name: "disk.example.com", Socket: "/registration/disk-reg.sock", Endpoint: endpoint, mounts: &mounts{}}
	found := []api.Problem{library.ExplainLength("/" + strings.Repeat("d", 120)), library.ExplainLength("/" + strings.Repeat("d", 120) + "/s")}
	for _, code := range problem.Codes() {
		if problem.Lookup(code).Area != api.AreaPort && code != api.DriverNotStarted && code != api.EndpointLinkFailed { // only the program has these
			found = append(found, problem.New(code, "message"))
		}
	}
	for _, test := range rejections {
		found = append(found, library.ExplainRejection(test.kubeletError, test.driverWasUp))
	}
	for _, key := range []string{"zone", "kubernetes.io/hostname", "topology.kubernetes.io/zone"} {
		found = append(found, api.Problem{Fix: Collision{Key: key, Reported: "b"}.Fix()})
	}
	for _, library.WatchTest = range []WatchTest{NotTested, Watched, NotWatched} {
		found = append(found, library.ExplainSilence())
	}
	library.Endpoint = "/var/lib/kubelet/plugins_registry/csi.sock"
	for _, p := range append(found, library.Warnings()...) {
		expectLibraryWording(t, p)
	}
}

func TestOperatorsReadNothingOfTheLibrary(t *testing.T) {
	setup := outsideAPod()
	found := []api.Problem{setup.ExplainLength("/" + strings.Repeat("d", 120))}
	for _, code := range problem.Codes() {
		found = append(found, problem.New(code, "message"))
	}
	for _, test := range rejections {
		found = append(found, setup.ExplainRejection(test.kubeletError, test.driverWasUp))
	}
	for _, p := range found {
		if p = problem.WithFlags(p); strings.Contains(p.Fix, "Config.") || strings.Contains(p.Fix, "Reregister") {
			t.Errorf("an operator reads %#v", p)
		}
	}
}
