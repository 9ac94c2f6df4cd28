package kubectl

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// tolerateAll lets the tests that taint the node run beside the others.
const tolerateAll = "[{operator: Exists}]"

// driver is a node plugin for testdata/driver.yaml. As in many real ones, its
// containers have other names than in our manifests, and its socket's directory is not the driver's name.
type driver struct {
	ID, Name, Kind            string
	CSIDriver, Privileged     bool
	Surge, Probed, Gated      bool
	NodeSelector, Tolerations string
	Image, Sidecar            string
	Args, SidecarArgs         []string
	Dir, Endpoint             string
	Registry, RegistryType    string
}

func newDriver(id string) *driver {
	name, dir := id+".example.com", node.KubeletRoot+"/plugins/csi-"+id
	return &driver{
		ID: id, Name: name, Kind: "DaemonSet", CSIDriver: true, Privileged: true,
		NodeSelector: "{kubernetes.io/hostname: " + node.Name + "}", Tolerations: tolerateAll,
		Image: node.SampleImage, Args: []string{"--name=" + name},
		Sidecar: node.RegistrarImage, SidecarArgs: []string{"--csi-address=/csi/csi.sock", "--http-endpoint=:9808",
			"--kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)"},
		Dir: dir, Endpoint: dir + "/csi.sock", Registry: node.Registry, RegistryType: "DirectoryOrCreate",
	}
}

// newFaultyDriver runs ./faultydriver.
func newFaultyDriver(id string) *driver {
	d := newDriver(id)
	d.Image = faultyImage
	return d
}

// sidecars are the kinds of log that the plugin reads.
var sidecars = map[string]func(*driver){
	"text":     func(*driver) {},
	"json":     func(d *driver) { d.SidecarArgs = append(d.SidecarArgs, "--logging-format=json") },
	"released": func(d *driver) { d.Sidecar = releasedImage },
	"upstream": func(d *driver) { d.Sidecar = upstreamImage },
}

var driverTemplate = template.Must(template.New("driver.yaml").Funcs(template.FuncMap{
	"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	},
}).ParseFiles("testdata/driver.yaml"))

func (d *driver) manifest(t *testing.T) string {
	t.Helper()
	rendered := *d
	if d.Surge { // two pods run side by side, so each driver needs a socket of its own
		const socket = "/csi/$(POD_UID)-csi.sock"
		rendered.Args = slices.Concat(d.Args, []string{"--endpoint=" + socket})
		rendered.SidecarArgs = slices.Concat(d.SidecarArgs, []string{"--csi-address=" + socket, "--link-endpoint=/csi/csi.sock"})
	}
	var manifest strings.Builder
	testutil.Check(t, driverTemplate.Execute(&manifest, rendered))
	return manifest.String()
}

func (d *driver) install(t *testing.T) *driver {
	t.Helper()
	node.Apply(t, d.manifest(t))
	return d
}

func (d *driver) await(t *testing.T, w want) {
	t.Helper()
	await(t, w, "nodes", "--driver", d.Name)
}

// pods returns the driver's pods, also those that are being deleted.
func (d *driver) pods(t *testing.T) []string {
	t.Helper()
	return strings.Fields(node.Kubectl(t, "get", "pods", "-n", "kube-system", "-l", "app="+d.ID, "-o", "jsonpath={.items[*].metadata.name}"))
}

func (d *driver) pod(t *testing.T) node.Pod {
	t.Helper()
	return node.Pod("kube-system/" + d.pods(t)[0])
}

// inline starts a pod, named like the driver, that uses an inline volume of it.
func (d *driver) inline(t *testing.T) string {
	t.Helper()
	node.Apply(t, pod(d.ID, "csi: {driver: "+d.Name+"}", onNode))
	return d.ID
}

// persistent starts a pod, named like the driver, that uses a claim with a volume of it.
func (d *driver) persistent(t *testing.T) string {
	t.Helper()
	node.Apply(t, boundClaim(d.ID, "csi: {driver: "+d.Name+", volumeHandle: vol-"+d.ID+"}")+"---"+pod(d.ID, claimOf(d.ID), onNode))
	return d.ID
}

// Further lines of a pod's spec.
const (
	onNode    = "nodeName: " + node.Name
	scheduled = "nodeSelector: {kubernetes.io/hostname: " + node.Name + "}\n  tolerations: " + tolerateAll
)

func claimOf(name string) string { return "persistentVolumeClaim: {claimName: " + name + "}" }

func pod(name, volume, spec string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %s}
spec:
  %s
  dnsPolicy: Default
  containers: [{name: app, image: "localhost/pause:local", imagePullPolicy: Never, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, %s}]
`, name, spec, volume)
}

const claimSpec = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}"

func claim(name, spec string) string {
	return fmt.Sprintf("\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {%s, %s}}\n", name, claimSpec, spec)
}

func boundClaim(name, source string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv-%s}
spec: {capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], %s}
---`, name, source) + claim(name, "volumeName: pv-"+name)
}

func storageClass(name, mode string) string {
	return fmt.Sprintf("\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: %[1]s.example.com, volumeBindingMode: %s}\n", name, mode)
}

func taintNode(t *testing.T, taint string) {
	t.Helper()
	// kubectl replaces the whole list of taints, so two calls at once would lose one.
	change := func(arg string) {
		taints.Lock()
		defer taints.Unlock()
		node.Kubectl(t, "taint", "node", node.Name, arg)
	}
	change(taint)
	t.Cleanup(func() { change(taint + "-") })
}

var taints sync.Mutex
