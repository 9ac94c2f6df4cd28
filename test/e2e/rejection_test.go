package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/diagnose"
	catalog "github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/test/node"
)

// rawPlugin runs in the test's process and checks nothing, so it can offer the kubelet what the sidecar never would.
type rawPlugin struct {
	registerapi.UnimplementedRegistrationServer
	t        *testing.T
	id       string
	info     *registerapi.PluginInfo
	behavior sampleplugin.Behavior
	// serves is the type of the server at the endpoint, or empty for none.
	serves  api.Type
	results chan *registerapi.RegistrationStatus
}

func newRawPlugin(t *testing.T, kind api.Type) *rawPlugin {
	id := fmt.Sprintf("raw%d", plugins.Add(1))
	info := &registerapi.PluginInfo{Type: string(kind), Name: id + ".example.com", Endpoint: filepath.Join(node.Scratch, id+".sock")}
	switch kind {
	case api.CSIPlugin:
		info.SupportedVersions = []string{"1.0.0"}
	case api.DRAPlugin:
		node.RequireVersion(t, "1.34", "DRA by default")
		info.SupportedVersions = []string{"v1.DRAPlugin"}
	case api.DevicePlugin:
		info.Name, info.SupportedVersions = info.Name+"/card", []string{"v1beta1"}
	}
	return &rawPlugin{t: t, id: id, info: info, serves: kind, behavior: sampleplugin.Behavior{NodeID: node.Name}}
}

func (p *rawPlugin) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return p.info, nil
}

func (p *rawPlugin) NotifyRegistrationStatus(_ context.Context, result *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	select {
	case p.results <- result:
	default:
	}
	return &registerapi.RegistrationStatusResponse{}, nil
}

// offer returns the kubelet's error, or "" if it accepts the plugin. An accepted plugin stays until the test ends.
func (p *rawPlugin) offer() (kubeletError string) {
	p.t.Helper()
	server, path := socket.NewServer(), filepath.Join(node.Registry, p.id+"-"+socket.NewID()+".sock")
	stopDriver := p.serve()
	stop := func() {
		_ = os.Remove(path)
		server.Stop()
		stopDriver()
	}
	p.t.Cleanup(stop)
	p.results = make(chan *registerapi.RegistrationStatus, 1)
	registerapi.RegisterRegistrationServer(server, p)
	listener, err := socket.Listen(path)
	testutil.Check(p.t, err)
	server.Start(listener)

	select {
	case result := <-p.results:
		if !result.GetPluginRegistered() {
			stop()
			time.Sleep(settleTime) // the removal deregisters by name, so it must come before the next offer
		}
		return result.GetError()
	case <-time.After(node.Timeout):
		p.t.Fatal("the kubelet sent no result")
		return ""
	}
}

func (p *rawPlugin) serve() (stop func()) {
	served := map[api.Type]sampleplugin.Plugin{
		api.CSIPlugin:    sampleplugin.NewCSIDriver(p.behavior),
		api.DRAPlugin:    sampleplugin.NewDRADriver(p.behavior),
		api.DevicePlugin: sampleplugin.NewDevicePlugin(p.behavior),
	}[p.serves]
	if served == nil {
		return func() {}
	}
	server, err := sampleplugin.Serve(p.info.Endpoint, served)
	testutil.Check(p.t, err)
	return server.Stop
}

// expectRejection reads the kubelet's error, and wants the code and a message and fix that have all the parts.
func (p *rawPlugin) expectRejection(code api.ProblemCode, parts ...string) {
	p.t.Helper()
	kubeletError := p.offer()
	found := catalog.WithFlags(diagnose.ReadRejection(kubeletError, diagnose.Plugin{Name: p.info.Name, Endpoint: p.info.Endpoint}))
	if kubeletError == "" || found.Code != code {
		p.t.Fatalf("the kubelet's error %q gives %#v, want %s", kubeletError, found, code)
	}
	expectText(p.t, found.Message+"\n"+found.Fix, parts...)
}

func (p *rawPlugin) expectAcceptance() {
	p.t.Helper()
	if kubeletError := p.offer(); kubeletError != "" {
		p.t.Errorf("after the fix the kubelet still says: %s", kubeletError)
	}
}

// Each case makes one mistake, and then undoes it, which is what the fix must ask for.
func TestRejectionsAndTheirFixes(t *testing.T) {
	t.Parallel()
	versions := func(versions ...string) func(*rawPlugin) {
		return func(p *rawPlugin) { p.info.SupportedVersions = versions }
	}
	topology := func(key, value string) func(*rawPlugin) {
		return func(p *rawPlugin) { p.behavior.Topology = map[string]string{key: value} }
	}
	serving := func(kind api.Type) func(*rawPlugin) { return func(p *rawPlugin) { p.serves = kind } }
	for name, test := range map[string]struct {
		kind    api.Type
		mistake func(*rawPlugin)
		code    api.ProblemCode
		says    string
	}{
		"unknown type":          {api.CSIPlugin, func(p *rawPlugin) { p.info.Type = "Other" }, api.KubeletRejected, "--plugin-type"},
		"no CSI version":        {api.CSIPlugin, versions(), api.KubeletRejected, "include 1.0.0"},
		"old CSI version":       {api.CSIPlugin, versions("0.3.0"), api.KubeletRejected, "include 1.0.0"},
		"no endpoint":           {api.CSIPlugin, serving(""), api.WrongEndpointPath, "--kubelet-registration-path"},
		"no Node service":       {api.CSIPlugin, serving(api.DevicePlugin), api.NodeInfoFailed, "node mode"},
		"NodeGetInfo fails":     {api.CSIPlugin, func(p *rawPlugin) { p.behavior.NodeInfoError = errors.New(`host "a" not found`) }, api.NodeInfoFailed, "driver's log"},
		"empty node ID":         {api.CSIPlugin, func(p *rawPlugin) { p.behavior.NodeID = "" }, api.NodeInfoFailed, "Give the driver its node ID"},
		"long node ID":          {api.CSIPlugin, func(p *rawPlugin) { p.behavior.NodeID = strings.Repeat("n", 300) }, api.NodeInfoFailed, "Make the driver report a node ID"},
		"invalid topology":      {api.CSIPlugin, topology("example.com/rack", "a b"), api.NodeInfoFailed, "valid labels"},
		"invalid topology key":  {api.CSIPlugin, topology("a/b/c", "a"), api.NodeInfoFailed, "valid labels"},
		"the kubelet's label":   {api.CSIPlugin, topology("kubernetes.io/arch", "other"), api.TopologyCollision, "Do not change the label"},
		"invalid driver name":   {api.CSIPlugin, func(p *rawPlugin) { p.info.Name += "_" }, api.DriverNameInvalid, "at most 63"},
		"no DRA service":        {api.DRAPlugin, versions(), api.KubeletRejected, "Remove --supported-versions"},
		"unknown DRA service":   {api.DRAPlugin, versions("v9.DRAPlugin"), api.KubeletRejected, "Remove --supported-versions"},
		"device plugin version": {api.DevicePlugin, versions("v1"), api.KubeletRejected, "include v1beta1"},
		"invalid resource name": {api.DevicePlugin, func(p *rawPlugin) { p.info.Name = "card" }, api.DriverNameInvalid, "example.com/card"},
		"no device plugin":      {api.DevicePlugin, serving(""), api.WrongEndpointPath, "--kubelet-registration-path"},
		"not a device plugin":   {api.DevicePlugin, serving(api.CSIPlugin), api.KubeletRejected, "socket of a v1beta1 device plugin"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newRawPlugin(t, test.kind)
			name, versions, behavior := p.info.Name, p.info.SupportedVersions, p.behavior
			test.mistake(p)
			p.expectRejection(test.code, test.says)
			p.info.Type, p.info.Name, p.info.SupportedVersions, p.behavior, p.serves = string(test.kind), name, versions, behavior, test.kind
			p.expectAcceptance()
		})
	}
}

func TestRejectionByAnAdmissionPolicy(t *testing.T) {
	t.Parallel()
	p := newRawPlugin(t, api.CSIPlugin)
	key := p.info.Name + "/zone"
	p.behavior.Topology = map[string]string{key: "a"}
	node.Apply(t, render(t, "deny-label.yaml", map[string]string{"Name": p.id, "Key": key}))
	testutil.Await(t, node.Timeout, func() error {
		_, err := shell("kubectl label node " + node.Name + " --dry-run=server " + key + "=a")
		return expect(err != nil, "the policy is not in force yet")
	})
	p.expectRejection(api.KubeletRejected, "Change the webhook or policy", p.id)
	node.Kubectl(t, "delete", "validatingadmissionpolicybinding", p.id)
	testutil.Await(t, node.Timeout, func() error {
		_, err := shell("kubectl label node " + node.Name + " --dry-run=server " + key + "=a")
		return err
	})
	p.expectAcceptance()
}

// This runs alone, since the annotation is every driver's.
func TestRejectionForAnInvalidAnnotation(t *testing.T) {
	node.Kubectl(t, "annotate", "node", node.Name, "--overwrite", "csi.volume.kubernetes.io/nodeid={")
	p := newRawPlugin(t, api.CSIPlugin)
	const command = "kubectl annotate node NODE csi.volume.kubernetes.io/nodeid-"
	p.expectRejection(api.KubeletRejected, command)
	runCommand(t, strings.Replace(command, "NODE", node.Name, 1))
	p.expectAcceptance()
}

// This runs alone, since it deletes the Node.
func TestRejectionForADeletedNode(t *testing.T) {
	p := newRawPlugin(t, api.CSIPlugin)
	func() {
		node.Kubectl(t, "delete", "node", node.Name)
		defer node.RestartKubelet(t)
		p.expectRejection(api.KubeletRejected, "the Node object does not exist", "Restart the kubelet")
	}()
	testutil.Await(t, node.Timeout, func() error {
		return errors.Join(node.Get("/api/v1/nodes/"+node.Name, new(any)), node.Get("/apis/storage.k8s.io/v1/csinodes/"+node.Name, new(any)))
	})
	p.expectAcceptance()
}
