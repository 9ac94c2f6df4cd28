package nodeplugin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// smallCluster is the number of nodes up to which listing every pod is cheap.
const smallCluster = 100

// Inventory is what is known about the node plugins of a cluster, or of one node.
type Inventory struct {
	// Each error is set if that part could not be read. Its absence then proves nothing.
	NodesErr, CSINodesErr, CSIDriversErr, WorkloadsErr, PodsErr error
	// CSIDrivers are the CSIDriver objects, by name.
	CSIDrivers map[string]*storagev1.CSIDriver

	reader  *cluster.Reader
	nodes   map[string]*Node
	wanted  []string
	drivers map[string]*Driver
	// logReads counts the pods whose log was read to find a driver's name.
	logReads int

	mu sync.Mutex
	// selecting are the DaemonSets and StatefulSets. workloads also has those known from their pods only.
	selecting []*Workload
	workloads map[types.UID]*Workload
	seenPods  map[types.UID]bool
	events    map[types.UID]func() cluster.Events
}

// Driver is a CSI driver with the workloads that register it.
type Driver struct {
	// Name is empty for a workload whose driver's name could not be found out.
	Name      string
	Workloads []*Workload
	// Nodes is how many of the CSINodes that were read list the driver.
	Nodes int

	pods          map[string][]*Pod // by node. The key "" holds those that have no node yet.
	startupTaints []string
}

// read reads everything but pods. wanted are drivers that the caller asks about, which may not exist.
func read(ctx context.Context, reader *cluster.Reader, node string, wanted []string) *Inventory {
	inv := &Inventory{
		CSIDrivers: map[string]*storagev1.CSIDriver{},
		reader:     reader, wanted: wanted,
		workloads: map[types.UID]*Workload{}, seenPods: map[types.UID]bool{}, events: map[types.UID]func() cluster.Events{},
	}
	var daemonSetsErr, statefulSetsErr error
	cluster.Parallel(
		func() { inv.readNodes(ctx, node) },
		func() {
			inv.CSIDriversErr = cluster.List(ctx, reader, cluster.CSIDrivers, cluster.Query{}, func(d *storagev1.CSIDriver) { inv.CSIDrivers[d.Name] = d })
		},
		func() {
			daemonSetsErr = cluster.List(ctx, reader, cluster.DaemonSets, cluster.Query{}, func(set *appsv1.DaemonSet) { inv.addWorkload(fromDaemonSet(set)) })
		},
		func() {
			statefulSetsErr = cluster.List(ctx, reader, cluster.StatefulSets, cluster.Query{}, func(set *appsv1.StatefulSet) { inv.addWorkload(fromStatefulSet(set)) })
		},
	)
	inv.WorkloadsErr = cmp.Or(daemonSetsErr, statefulSetsErr)
	sortWorkloads(inv.selecting)
	return inv
}

// ReadCluster reads every node and the pods of every node plugin.
func ReadCluster(ctx context.Context, reader *cluster.Reader, wanted ...string) *Inventory {
	inv := read(ctx, reader, "", wanted)
	if len(inv.nodes) > smallCluster && inv.WorkloadsErr == nil {
		cluster.ForEach(inv.selecting, func(w *Workload) { inv.readPods(ctx, w.podQuery()) })
		inv.assignNames(ctx)
		unexplained := func(d *Driver) bool { return d.Workloads == nil && (d.Nodes > 0 || slices.Contains(wanted, d.Name)) }
		if !slices.ContainsFunc(inv.Drivers(), unexplained) {
			return inv
		}
	}
	// Only this finds the plugins that run as a Deployment, under an operator or as single pods.
	inv.readPods(ctx, cluster.Query{})
	inv.assignNames(ctx)
	return inv
}

// ReadNodes reads every node and workload, but no pods. Call ReadPodsOn before a diagnosis.
func ReadNodes(ctx context.Context, reader *cluster.Reader, wanted ...string) *Inventory {
	inv := read(ctx, reader, "", wanted)
	inv.assignNames(ctx)
	return inv
}

// ReadNode reads what concerns one node.
func ReadNode(ctx context.Context, reader *cluster.Reader, node string, wanted ...string) *Inventory {
	inv := read(ctx, reader, node, wanted)
	if inv.nodes[node] == nil && inv.NodesErr != nil {
		inv.nodes[node] = &Node{Name: node}
	}
	inv.ReadPodsOn(ctx, node)

	// Before a driver is called not installed, look at the other nodes.
	var missing []*Driver
	for _, name := range wanted {
		if d := inv.Driver(name); d.Workloads == nil && d.Nodes == 0 && !slices.Contains(missing, d) {
			missing = append(missing, d)
		}
	}
	if missing != nil && inv.CSINodesErr == nil {
		err := cluster.List(ctx, reader, cluster.CSINodes, cluster.Query{}, func(csiNode *storagev1.CSINode) {
			for _, d := range missing {
				if slices.ContainsFunc(csiNode.Spec.Drivers, func(entry storagev1.CSINodeDriver) bool { return entry.Name == d.Name }) {
					d.Nodes++
				}
			}
		})
		inv.WorkloadsErr = cmp.Or(inv.WorkloadsErr, err)
	}
	return inv
}

// ReadPodsOn adds the pods of one node, and the DaemonSet pods that wait to be scheduled.
func (inv *Inventory) ReadPodsOn(ctx context.Context, node string) {
	inv.readPods(ctx, cluster.Query{Fields: "spec.nodeName=" + node})
	inv.assignNames(ctx)
	var queries []cluster.Query
	for _, d := range inv.Drivers() {
		for _, w := range d.Workloads {
			if w.placement != nil && d.pods[node] == nil && (len(inv.wanted) == 0 || slices.Contains(inv.wanted, d.Name)) {
				query := w.podQuery()
				query.Fields = "spec.nodeName="
				queries = append(queries, query)
			}
		}
	}
	cluster.ForEach(queries, func(query cluster.Query) { inv.readPods(ctx, query) })
	inv.indexDrivers()
}

func (w *Workload) podQuery() cluster.Query {
	return cluster.Query{Namespace: w.Namespace, Labels: w.selector.String()}
}

func (inv *Inventory) addWorkload(w *Workload) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if w != nil {
		inv.selecting, inv.workloads[w.uid] = append(inv.selecting, w), w
	}
}

func (inv *Inventory) readPods(ctx context.Context, query cluster.Query) {
	err := cluster.List(ctx, inv.reader, cluster.Pods, query, inv.addPod)
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.PodsErr = cmp.Or(inv.PodsErr, err)
}

func (inv *Inventory) addPod(pod *corev1.Pod) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.seenPods[pod.UID] || !hasHostAccess(&pod.Spec) { // any pod can name a driver's workload as its owner
		return
	}
	var w *Workload
	if i := slices.IndexFunc(inv.selecting, func(w *Workload) bool { return w.owns(pod) }); i >= 0 {
		w = inv.selecting[i]
	} else if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
		return // an evicted pod stays after another has replaced it
	} else if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		w = inv.workloads[owner.UID]
	}
	if w == nil {
		if w = fromPod(pod); w == nil {
			return
		}
		inv.workloads[w.uid] = w
	}
	inv.seenPods[pod.UID] = true
	w.addPod(pod)
	// Without access to the nodes, their pods show that they exist.
	if node := pod.Spec.NodeName; node != "" && inv.NodesErr != nil && inv.nodes[node] == nil {
		inv.nodes[node] = &Node{Name: node}
	}
}

func (inv *Inventory) plugins() []*Plugin {
	workloads := slices.Collect(maps.Values(inv.workloads))
	sortWorkloads(workloads)
	var plugins []*Plugin
	for _, w := range workloads {
		plugins = append(plugins, w.plugins...)
	}
	return plugins
}

// indexDrivers collects the plugins under the names that they have now.
func (inv *Inventory) indexDrivers() {
	inv.drivers = map[string]*Driver{}
	add := func(key, name string) *Driver {
		if inv.drivers[key] == nil {
			inv.drivers[key] = &Driver{Name: name, pods: map[string][]*Pod{}}
		}
		return inv.drivers[key]
	}
	for _, name := range slices.AppendSeq(slices.Clone(inv.wanted), maps.Keys(inv.CSIDrivers)) {
		add(name, name)
	}
	for _, node := range inv.nodes {
		for _, name := range node.Drivers {
			add(name, name).Nodes++
		}
	}

	plugins := inv.plugins()
	hasSidecar := map[string]bool{}
	for _, p := range plugins {
		hasSidecar[p.Driver] = hasSidecar[p.Driver] || p.sidecar
	}
	for _, p := range plugins {
		// The mounts alone prove little: DRA drivers and a driver's own helpers have them too.
		if !p.sidecar && (p.Driver == "" || hasSidecar[p.Driver]) {
			continue
		}
		d := add(cmp.Or(p.Driver, "~"+p.Workload.String()+"/"+p.container), p.Driver) // "~" sorts after every name
		if len(d.Workloads) == 0 || d.Workloads[len(d.Workloads)-1] != p.Workload {
			d.Workloads = append(d.Workloads, p.Workload)
		}
		d.startupTaints = append(d.startupTaints, p.startupTaints...)
		for _, pod := range p.pods {
			d.pods[pod.node] = append(d.pods[pod.node], pod)
		}
	}
}

// Drivers returns every driver that has a CSIDriver, a CSINode entry or a workload, or that was asked for.
func (inv *Inventory) Drivers() []*Driver {
	var drivers []*Driver
	for _, key := range slices.Sorted(maps.Keys(inv.drivers)) {
		drivers = append(drivers, inv.drivers[key])
	}
	return drivers
}

// Driver returns a driver that was asked for.
func (inv *Inventory) Driver(name string) *Driver { return inv.drivers[name] }
