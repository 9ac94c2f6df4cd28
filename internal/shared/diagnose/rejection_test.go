package diagnose

import (
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	endpoint       = "/var/lib/kubelet/plugins/disk/csi.sock"
	inRegister     = "RegisterPlugin error -- plugin registration failed with err: "
	inValidate     = "RegisterPlugin error -- plugin validation failed with err: "
	inNodeUpdate   = inRegister + "error updating Node object with CSI driver node info: error updating node: timed out waiting for the condition; caused by: "
	dialOfEndpoint = inRegister + `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial unix ` + endpoint + `: connect: no such file or directory"`
)

func collision(value string) string {
	return inNodeUpdate + `detected topology value collision: driver reported "example.com/zone":"` + value + `" but existing label is "example.com/zone":"a"`
}

var rejections = map[string]struct {
	kubeletError string
	driverWasUp  bool
	want         api.ProblemCode
	says         string
}{
	"a wrong endpoint":        {dialOfEndpoint, true, api.WrongEndpointPath, endpoint},
	"a driver that was away":  {dialOfEndpoint, false, api.KubeletRejected, "not running"},
	"a device plugin":         {inRegister + "failed to dial device plugin: context deadline exceeded", true, api.WrongEndpointPath, endpoint},
	"the driver's own dial":   {inRegister + "rpc error: code = Unavailable desc = dial unix /run/backend.sock: refused", true, api.NodeInfoFailed, "/run/backend.sock"},
	"a driver that mimics":    {inRegister + "rpc error: code = Internal desc = host already registered", true, api.NodeInfoFailed, "host already registered"},
	"an empty node ID":        {inRegister + "error adding CSI driver node info: driverNodeID must not be empty", true, api.NodeInfoFailed, "node ID"},
	"a collision":             {collision("b"), true, api.TopologyCollision, "topology example.com/zone=b, but the Node has the label example.com/zone=a"},
	"a collision, unreadable": {inNodeUpdate + "detected topology value collision", true, api.TopologyCollision, "label"},
	"a second socket":         {inValidate + "Another driver with the same name is already registered with a higher supported version: 1.0.0", true, api.DuplicateDriver, "disk.example.com"},
	"an API error":            {inNodeUpdate + "nodes is forbidden", true, api.KubeletRejected, "nodes is forbidden"},
	"a crash in the call":     {inRegister + "rpc error: code = Unavailable desc = error reading from server: EOF", true, api.NodeInfoFailed, "--previous"},
	"a call that timed out":   {inRegister + "rpc error: code = DeadlineExceeded desc = context deadline exceeded", true, api.NodeInfoFailed, "waits for"},
	"a device plugin's error": {inRegister + "failed to get device plugin options: rpc error: code = Internal desc = already registered", true, api.KubeletRejected, "GetDevicePluginOptions failed"},
	"DRA is off":              {"RegisterPlugin error -- no handler registered for plugin type: DRAPlugin at socket /r/s", true, api.KubeletRejected, "feature gate"},
	"a second DRA socket":     {inRegister + "endpoint /p/dra.sock already registered for DRA driver plugin disk.example.com", true, api.DuplicateDriver, "second installation"},
	"a bad version":           {inValidate + `validation failed for CSI Driver d at endpoint /e: None of the versions specified ["0.3.0"] are supported`, true, api.KubeletRejected, "1.0.0"},
	"a deleted Node":          {inNodeUpdate + `nodes "n1" not found`, true, api.KubeletRejected, "Restart the kubelet"},
	"NodeRestriction":         {inNodeUpdate + `nodes "n1" is forbidden: is not allowed to modify labels: x.k8s.io/rack`, true, api.NodeInfoFailed, "outside kubernetes.io"},
	"a webhook that denies":   {inNodeUpdate + `admission webhook "w" denied the request: team "a" not found`, true, api.KubeletRejected, "Change the webhook"},
	"a webhook that is down":  {inNodeUpdate + `Internal error occurred: failed calling webhook "w": Post "https://w.svc": service "w" not found`, true, api.KubeletRejected, "Restore the webhook"},
	"an expired certificate":  {inNodeUpdate + `Get "https://api:6443/api/v1/nodes/n1": tls: failed to verify certificate: x509: certificate has expired`, true, api.KubeletRejected, "renew"},
	"no API server":           {inNodeUpdate + `Get "https://api:6443/api/v1/nodes/n1": dial tcp 10.0.0.1:6443: connect: connection refused`, true, api.KubeletRejected, "Check the API server"},
	"an old CSINode entry":    {inNodeUpdate + `CSINode.storage.k8s.io "n1" is invalid: spec.drivers[0]: Invalid value: {"nodeID":"b","topologyKeys":null}: field is immutable`, true, api.KubeletRejected, "removed the old entry"},
	"a bad annotation":        {inNodeUpdate + `failed to parse node's "csi.volume.kubernetes.io/nodeid" annotation value ("{") err=unexpected end of JSON input`, true, api.KubeletRejected, "kubectl annotate node NODE "},
	"no reason":               {"", true, api.KubeletRejected, "no reason"},
}

func outsideAPod() *Setup {
	return &Setup{Name: "disk.example.com", Endpoint: endpoint, mounts: &mounts{}}
}

func TestExplainRejection(t *testing.T) {
	for name, test := range rejections {
		got := outsideAPod().ExplainRejection(test.kubeletError, test.driverWasUp)
		if got.Code != test.want || !strings.Contains(got.Message+got.Fix+got.Command, test.says) {
			t.Errorf("%s: got %+v, want %s with %q", name, got, test.want, test.says)
		}
	}
}

func TestNoRejectionHidesALaterOne(t *testing.T) {
	for _, known := range slices.Concat(pluginErrors, kubeletErrors) {
		fragments := known.fragments
		if fragments == nil {
			fragments = []string{""}
		}
		for _, fragment := range fragments {
			cause := known.prefix + fragment
			if got, want := ReadRejection(inRegister+cause, Plugin{}), known.explain(cause, Plugin{}); got != want {
				t.Errorf("%q gives %#v, want %#v", cause, got, want)
			} else {
				expectLibraryWording(t, got)
			}
		}
	}
}

func TestReadRejectionWithAnUnknownEndpoint(t *testing.T) {
	if got := ReadRejection(dialOfEndpoint, Plugin{}); got.Code != api.WrongEndpointPath || !strings.Contains(got.Message, endpoint) {
		t.Errorf("got %#v", got)
	}
}

func TestWindowsEndpointIsFoundInAQuotedError(t *testing.T) {
	setup := &Setup{Endpoint: `c:\plugins\csi.sock`, mounts: &mounts{}}
	got := setup.ExplainRejection(inRegister+`rpc error: code = Unavailable desc = "dial unix c:\\plugins\\csi.sock: connect: refused"`, true)
	if got.Code != api.WrongEndpointPath {
		t.Errorf("got %+v", got)
	}
}

func TestOnWindowsADuplicateMayBeAMissedRemoval(t *testing.T) {
	setup := outsideAPod()
	setup.Windows = true
	got := problem.WithFlags(setup.ExplainRejection(rejections["a second socket"].kubeletError, true))
	if got.Code != api.DuplicateDriver || !strings.HasPrefix(got.Fix, "Restart the kubelet, or go back to the earlier --registration-socket-name") {
		t.Errorf("got %#v", got)
	}
}

// FuzzExplainRejection also checks that the kubelet's text never reaches a command.
func FuzzExplainRejection(f *testing.F) {
	for _, test := range rejections {
		f.Add(test.kubeletError, test.driverWasUp)
	}
	f.Add(collision("b; reboot"), true)
	f.Add(collision(strings.Repeat("b", 9000)), true)
	f.Fuzz(func(t *testing.T, kubeletError string, driverWasUp bool) {
		got := outsideAPod().ExplainRejection(kubeletError, driverWasUp)
		switch {
		case !slices.Contains(problem.Codes(), got.Code), got.Message == "", got.Fix == "":
			t.Errorf("incomplete: %+v", got)
		case len(got.Message) > text.MaxLen+8, len(got.Fix) > text.MaxLen+8:
			t.Errorf("too long: %d and %d bytes", len(got.Message), len(got.Fix))
		case got.Command != "":
			t.Errorf("unsafe to paste: %q", got.Command)
		}
	})
}
