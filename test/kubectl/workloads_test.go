package kubectl

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const (
	largeWorkloads = 30000
	// Of these, largeStuck wait on the nodes whose driver is broken. The others run.
	largeStuck = 200
	teams      = 100
)

// workload is one pod with its claim, its volume and its attachment. Each name has the same length in all of them.
type workload struct{ id, team, node int }

func (w workload) name() string      { return fmt.Sprintf("app-%05d", w.id) }
func (w workload) namespace() string { return fmt.Sprintf("team-%03d", w.team) }
func (w workload) attachment() string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte("vol-"+w.name()+"disk.example.com"+largeNode(w.node))))
}

// runningWorkload places a workload on a node whose driver works.
func runningWorkload(id int) workload {
	w := workload{id, id % teams, id%largeNodes + 1}
	if w.node%brokenEvery == 0 {
		w.node--
	}
	return w
}

func largeNode(i int) string { return fmt.Sprintf("node-%04d", i) }

// addWorkloads creates a running and a stuck workload through the API server, and the others as copies of those in etcd.
// That gives the same objects as 240,000 requests would, in a small part of the time.
func (c *largeCluster) addWorkloads() {
	const brokenNodes = largeNodes / brokenEvery
	for team := range teams {
		c.create("/api/v1/namespaces", object{"metadata": object{"name": workload{team: team}.namespace()}})
	}
	stuck, running := workload{0, 0, brokenEvery}, workload{largeStuck, 0, 1}
	originals := map[workload][]stored{stuck: c.createWorkload(stuck, false), running: c.createWorkload(running, true)}
	settled := time.After(time.Minute) // a sweep takes a younger pod for one that is still starting

	var batch []object
	for id := range largeWorkloads {
		original, w := running, runningWorkload(id)
		if id < largeStuck {
			original, w.node = stuck, (id%brokenNodes+1)*brokenEvery
		}
		if id != original.id {
			for _, s := range originals[original] {
				batch = append(batch, object{"requestPut": s.copyFor(original, w)})
			}
		}
		if len(batch) > 120 || id == largeWorkloads-1 { // etcd takes 128 operations at once
			c.etcd("txn", object{"success": batch}, new(any))
			batch = nil
		}
	}
	last := workload{id: largeWorkloads - 1, team: (largeWorkloads - 1) % teams}
	testutil.Await(c.b, 3*node.Timeout, func() error { // until the API server's cache has them
		_, err := c.send(http.MethodGet, "/api/v1/namespaces/"+last.namespace()+"/pods/"+last.name()+"?resourceVersion=0", nil)
		return err
	})
	<-settled
}

// stored is an object as etcd has it.
type stored struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
	// uids are those of the workload's objects.
	uids []string
}

func (s stored) copyFor(from, to workload) stored {
	pairs := [][2]string{
		{from.name(), to.name()}, {from.namespace(), to.namespace()}, {largeNode(from.node), largeNode(to.node)}, {from.attachment(),
			to.attachment()},
	}
	for _, uid := range s.uids {
		pairs = append(pairs, [2]string{uid, fmt.Sprintf("%08d%s", to.id, uid[8:])})
	}
	for _, pair := range pairs {
		s.Key, s.Value = bytes.ReplaceAll(s.Key, []byte(pair[0]), []byte(pair[1])), bytes.ReplaceAll(s.Value, []byte(pair[0]), []byte(pair[1]))
	}
	return s
}

func (c *largeCluster) etcd(call string, request object, response any) {
	body, err := json.Marshal(request)
	testutil.Check(c.b, err)
	resp, err := http.Post(largeEtcd+"/v3/kv/"+call, "application/json", bytes.NewReader(body))
	testutil.Check(c.b, err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		c.b.Fatalf("etcd answered %s with %s", call, resp.Status)
	}
	testutil.Check(c.b, json.NewDecoder(resp.Body).Decode(response))
}

func (c *largeCluster) createWorkload(w workload, runs bool) []stored {
	name, inNamespace, pv := w.name(), "/api/v1/namespaces/"+w.namespace(), "pv-"+w.name()
	size, modes := object{"storage": "10Gi"}, []string{"ReadWriteOnce"}
	claimUID := c.create(inNamespace+"/persistentvolumeclaims", object{
		"metadata": object{"name": name, "labels": object{"app": name}, "annotations": object{
			"pv.kubernetes.io/bind-completed": "yes", "volume.kubernetes.io/storage-provisioner": "disk.example.com",
		}},
		"spec":   object{"accessModes": modes, "resources": object{"requests": size}, "storageClassName": "disk", "volumeName": pv},
		"status": object{"phase": "Bound", "accessModes": modes, "capacity": size},
	})
	uids := []string{claimUID, c.create("/api/v1/persistentvolumes", object{
		"metadata": object{"name": pv, "annotations": object{"pv.kubernetes.io/provisioned-by": "disk.example.com"}},
		"spec": object{
			"accessModes": modes, "capacity": size, "storageClassName": "disk", "persistentVolumeReclaimPolicy": "Delete",
			"claimRef": object{"kind": "PersistentVolumeClaim", "namespace": w.namespace(), "name": name, "uid": claimUID},
			"csi":      object{"driver": "disk.example.com", "volumeHandle": "vol-" + name, "fsType": "ext4"},
		},
		"status": object{"phase": "Bound"},
	}), c.create("/apis/storage.k8s.io/v1/volumeattachments", object{
		"metadata": object{"name": w.attachment(), "finalizers": []string{"external-attacher/disk-example-com"}},
		"spec":     object{"attacher": "disk.example.com", "nodeName": largeNode(w.node), "source": object{"persistentVolumeName": pv}},
		"status":   object{"attached": true},
	})}

	uids = append(uids, c.create(inNamespace+"/pods", w.pod(name, runs)))

	var all []stored
	for _, key := range []string{
		"persistentvolumeclaims/" + w.namespace() + "/" + name, "persistentvolumes/" + pv,
		"volumeattachments/" + w.attachment(), "pods/" + w.namespace() + "/" + name,
	} {
		var found struct{ Kvs []stored }
		if c.etcd("range", object{"key": []byte("/registry/" + key)}, &found); len(found.Kvs) != 1 {
			c.b.Fatalf("etcd does not have %s", key)
		}
		all = append(all, stored{found.Kvs[0].Key, found.Kvs[0].Value, uids})
	}
	return all
}

func (w workload) pod(name string, runs bool) object {
	phase, ready, state := "Pending", "False", object{"waiting": object{"reason": "ContainerCreating"}}
	if runs {
		phase, ready, state = "Running", "True", object{"running": object{"startedAt": time.Now().Format(time.RFC3339)}}
	}
	conditions := []object{{"type": "PodScheduled", "status": "True"}, {"type": "Initialized", "status": "True"}}
	for _, condition := range []string{"PodReadyToStartContainers", "ContainersReady", "Ready"} {
		conditions = append(conditions, object{"type": condition, "status": ready})
	}
	return object{
		"metadata": object{"name": name, "labels": object{"app": w.name(), "tier": "database"}},
		"spec": object{
			"nodeName": largeNode(w.node),
			"containers": []object{{
				"name": "app", "image": "registry.example.com/team/database:v1", "resources": object{"requests": object{"cpu": "100m",
					"memory": "1Gi"}},
				"env":          []object{{"name": "DATA_DIR", "value": "/data"}, {"name": "LOG_LEVEL", "value": "info"}},
				"volumeMounts": []object{{"name": "data", "mountPath": "/data"}},
			}},
			"volumes": []object{{"name": "data", "persistentVolumeClaim": object{"claimName": w.name()}}},
		},
		"status": object{"phase": phase, "conditions": conditions,
			"containerStatuses": []object{{"name": "app", "ready": runs, "state": state}}},
	}
}
