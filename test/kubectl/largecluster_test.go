package kubectl

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

const (
	largeNodes = 5000
	// Every hundredth node has a broken pod of the first driver.
	brokenEvery = 100
	largeServer = "https://127.0.0.1:7443"
	largeEtcd   = "http://127.0.0.1:7379"
	largeToken  = "benchmark"
)

var largeDrivers = []string{"disk", "file", "secrets"}

// largeCluster is a second API server beside the test node. It has no controllers, which would
// evict the pods of nodes that send no heartbeat. One HTTP server plays the kubelets, for logs only.
type largeCluster struct {
	b           *testing.B
	kubeconfig  string
	client      *http.Client
	kubeletPort int
	logReads    atomic.Int64
}

func startLargeCluster(b *testing.B) *largeCluster {
	dir, key := b.TempDir(), filepath.Join(os.Getenv("NODE_DIR"), "sa.key")
	c := &largeCluster{b: b, kubeconfig: filepath.Join(dir, "kubeconfig")}
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}}
	testutil.Check(b, os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(largeToken+",admin,admin,system:masters\n"), 0o600))
	testutil.Check(b, os.WriteFile(c.kubeconfig, fmt.Appendf(nil, `
current-context: large
clusters: [{name: large, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: admin, user: {token: %s}}]
contexts: [{name: large, context: {cluster: large, user: admin}}]
`, largeServer, largeToken), 0o600))

	for _, command := range []string{
		"etcd --data-dir " + node.Scratch + "/etcd --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:7380" +
			" --listen-client-urls " + largeEtcd + " --advertise-client-urls " + largeEtcd,
		"kube-apiserver --etcd-servers " + largeEtcd + " --secure-port 7443 --advertise-address " + node.IP +
			" --cert-dir " + dir + " --token-auth-file " + dir + "/tokens.csv --authorization-mode RBAC --allow-privileged" +
			" --disable-admission-plugins ServiceAccount,TaintNodesByCondition --kubelet-preferred-address-types InternalIP" +
			" --service-cluster-ip-range 203.0.113.0/24 --service-account-issuer https://node.invalid" +
			" --service-account-key-file " + key + " --service-account-signing-key-file " + key,
	} {
		words := strings.Fields(command)
		server, err := process.Start(b.TempDir(), exec.Command(words[0], words[1:]...))
		testutil.Check(b, err)
		b.Cleanup(func() { _ = server.Stop() }) // how it exits does not matter
	}
	testutil.Await(b, node.Timeout, func() error {
		_, err := c.send(http.MethodGet, "/readyz", nil)
		return err
	})

	kubelet := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.logReads.Add(1)
		fmt.Fprintln(w, `E0102 10:00:00.000000 1 log.go:39] "Problem found" code="NodeInfoFailed" message="NodeGetInfo failed: no credentials"`)
	}))
	listener, err := net.Listen("tcp", node.IP+":0")
	testutil.Check(b, err)
	testutil.Check(b, kubelet.Listener.Close())
	kubelet.Listener, c.kubeletPort = listener, listener.Addr().(*net.TCPAddr).Port
	kubelet.StartTLS()
	b.Cleanup(kubelet.Close)
	return c
}

func (c *largeCluster) send(method, path string, body []byte) ([]byte, error) {
	req, err := http.NewRequest(method, largeServer+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+largeToken)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return answer, err
}

type object = map[string]any

// create writes the status in a second request if the API server ignores it in the first, as it does for all but Nodes.
func (c *largeCluster) create(path string, o object) (uid string) {
	var created struct{ Metadata struct{ Name, UID string } }
	body, err := json.Marshal(o)
	var answer []byte
	if err == nil {
		answer, err = c.send(http.MethodPost, path, body)
	}
	if err == nil {
		err = json.Unmarshal(answer, &created)
	}
	if err == nil && o["status"] != nil && !strings.HasSuffix(path, "/nodes") && !strings.HasSuffix(path, "/daemonsets") {
		var stored object
		if err = json.Unmarshal(answer, &stored); err == nil {
			stored["status"] = o["status"]
			body, _ = json.Marshal(stored) // both parts have been encoded before
			_, err = c.send(http.MethodPut, path+"/"+created.Metadata.Name+"/status", body)
		}
	}
	if err != nil {
		c.b.Error(err)
	}
	return created.Metadata.UID
}

// fill runs the example DaemonSet three times on every node, and adds three pods that wait.
func (c *largeCluster) fill() {
	example := node.Kubectl(c.b, "create", "--dry-run=client", "-o", "json", "-f", "../../manifests/csi-driver/daemonset.yaml")
	templates, owners := map[string]object{}, map[string]object{}
	for _, id := range largeDrivers {
		var set object
		testutil.Check(c.b,
			json.Unmarshal([]byte(strings.NewReplacer("sample.example", id+".example", "sample-csi", id).Replace(example)), &set))
		uid := c.create("/apis/apps/v1/namespaces/kube-system/daemonsets", set)
		templates[id] = set["spec"].(object)["template"].(object)
		owners[id] = object{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": id, "uid": uid, "controller": true}
		c.create("/apis/storage.k8s.io/v1/csidrivers", object{
			"metadata": object{"name": id + ".example.com"},
			"spec":     object{"attachRequired": id == "disk", "volumeLifecycleModes": []string{"Persistent", "Ephemeral"}},
		})
	}

	var next atomic.Int64
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= largeNodes && !c.b.Failed(); i = int(next.Add(1)) {
				c.addNode(i, templates, owners)
			}
		})
	}
	workers.Wait()

	c.addWaitingPod("waiting", "node-2500", "disk.example.com")
	c.addWaitingPod("misspelled", "node-2501", "dsik.example.com")
	c.addWaitingPod("unscheduled", "", "disk.example.com")
	if c.b.Failed() {
		c.b.FailNow()
	}
}

func (c *largeCluster) addNode(i int, templates, owners map[string]object) {
	name, broken := largeNode(i), i%brokenEvery == 0
	var taints, images, entries []object
	if broken {
		taints = []object{{"key": "disk.example.com/agent-not-ready", "effect": "NoSchedule"}}
	}
	for j := range 20 {
		image := fmt.Sprintf("registry.example.com/team/image-%d", j)
		images = append(images, object{"sizeBytes": 1e8, "names": []string{image + ":v1", fmt.Sprintf("%s@sha256:%064x", image, j)}})
	}
	c.create("/api/v1/nodes", object{
		"metadata": object{"name": name, "labels": object{"kubernetes.io/os": "linux", "kubernetes.io/hostname": name,
			"topology.kubernetes.io/zone": "zone-" + strconv.Itoa(i%3)}},
		"spec": object{"taints": taints},
		"status": object{
			"capacity": object{"cpu": "8", "memory": "32Gi", "pods": "110"}, "images": images,
			"conditions":      []object{{"type": "Ready", "status": "True", "reason": "KubeletReady"}},
			"addresses":       []object{{"type": "InternalIP", "address": node.IP}},
			"daemonEndpoints": object{"kubeletEndpoint": object{"Port": c.kubeletPort}},
		},
	})

	for j, id := range largeDrivers {
		ready := !broken || j > 0
		if ready {
			entries = append(entries, object{"name": id + ".example.com", "nodeID": name})
		}
		var containers []object
		for _, container := range []string{"driver", "registrar"} {
			containers = append(containers,
				object{"name": container, "ready": ready, "state": object{"running": object{"startedAt": "2026-01-02T10:00:00Z"}}})
		}
		spec := maps.Clone(templates[id]["spec"].(object))
		spec["nodeName"] = name
		labels := maps.Clone(templates[id]["metadata"].(object)["labels"].(object))
		labels["pod-template-generation"] = "1" // as the DaemonSet controller does
		c.create("/api/v1/namespaces/kube-system/pods", object{
			"metadata": object{"name": id + "-" + name, "labels": labels, "ownerReferences": []object{owners[id]}},
			"spec":     spec,
			"status": object{
				"phase": "Running", "containerStatuses": containers,
				"conditions": []object{{"type": "Ready", "status": map[bool]string{true: "True", false: "False"}[ready]}},
			},
		})
	}
	c.create("/apis/storage.k8s.io/v1/csinodes", object{"metadata": object{"name": name}, "spec": object{"drivers": entries}})
}

func (c *largeCluster) addWaitingPod(name, nodeName, driver string) {
	status := object{"phase": "Pending"}
	if nodeName == "" {
		const message = "0/5000 nodes are available: 4950 Insufficient cpu, 50 node(s) had untolerated taint(s)."
		status["conditions"] = []object{{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}}
	}
	c.create("/api/v1/namespaces/default/pods", object{
		"metadata": object{"name": name},
		"status":   status,
		"spec": object{
			"nodeName":   nodeName,
			"containers": []object{{"name": "app", "image": "app", "volumeMounts": []object{{"name": "data", "mountPath": "/data"}}}},
			"volumes":    []object{{"name": "data", "csi": object{"driver": driver}}},
		},
	})
}
