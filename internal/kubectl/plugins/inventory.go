package plugins

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/pkg/api"
)

// smallCluster is the number of nodes up to which listing every pod is cheap.
const smallCluster = 100

// Inventory is what is known about the node plugins of a cluster, or of one node.
// It does not change once it has been returned, so it is safe for concurrent use.
type Inventory struct {
	// Each error is set if that part could not be read. Its absence then proves nothing.
	NodesErr, CSINodesErr, CSIDriversErr, WorkloadsErr, PodsErr error
	// CSIDrivers are the CSIDriver objects, by name.
	CSIDrivers map[string]*storagev1.CSIDriver

	view  *cluster.View
	nodes map[string]*Node
	// wanted are drivers that the caller asks about, which may not exist.
	wanted  []string
	drivers map[string]*Driver
	// logReads counts the pods whose log was read to find a driver's name.
	logReads int

	// selecting are the DaemonSets and StatefulSets. workloads also has those known from their pods only.
	selecting []*Workload
	workloads map[types.UID]*Workload
	seenPods  map[types.UID]bool
}

// Driver is a CSI driver, a DRA driver or a device plugin, with the workloads that register it.
type Driver struct {
	// Name is empty for a workload whose driver's name could not be found out.
	Name      string
	Type      api.Type
	Workloads []*Workload
	// Nodes is how many of the CSINodes that were read list the driver.
	Nodes int

	pods          map[string][]*Pod // by node. The key "" holds those that have no node yet.
	startupTaints []string
}

// read reads the CSIDrivers and the workloads, while it runs more.
func read(view *cluster.View, wanted []string, more func(*Inventory)) *Inventory {
	inv := &Inventory{
		CSIDrivers: map[string]*storagev1.CSIDriver{}, view: view, wanted: wanted,
		nodes: map[string]*Node{}, workloads: map[types.UID]*Workload{}, seenPods: map[types.UID]bool{},
	}
	var csiDrivers []*storagev1.CSIDriver
	var daemonSets []*appsv1.DaemonSet
	var statefulSets []*appsv1.StatefulSet
	var daemonSetsErr, statefulSetsErr error
	cluster.Parallel(
		func() { more(inv) },
		func() { csiDrivers, inv.CSIDriversErr = cluster.List(view, cluster.CSIDrivers, cluster.Query{}) },
		func() { daemonSets, daemonSetsErr = cluster.List(view, cluster.DaemonSets, cluster.Query{}) },
		func() { statefulSets, statefulSetsErr = cluster.List(view, cluster.StatefulSets, cluster.Query{}) },
	)
	inv.WorkloadsErr = cmp.Or(daemonSetsErr, statefulSetsErr)
	for _, d := range csiDrivers {
		inv.CSIDrivers[d.Name] = d
	}
	for _, set := range daemonSets {
		inv.addWorkload(fromDaemonSet(set))
	}
	for _, set := range statefulSets {
		inv.addWorkload(fromStatefulSet(set))
	}
	sortWorkloads(inv.selecting)
	return inv
}

// InCluster reads every node and the pods of every node plugin.
func InCluster(view *cluster.View, wanted ...string) *Inventory {
	inv := read(view, wanted, func(inv *Inventory) { inv.readNodes("") })
	if len(inv.nodes) > smallCluster && inv.WorkloadsErr == nil && !view.Has(cluster.Pods.Kind, cluster.Query{}) {
		var queries []cluster.Query
		for _, w := range inv.selecting {
			queries = append(queries, w.podQuery())
		}
		inv.readPods(queries...)
		inv.assignNames()
		unexplained := func(d *Driver) bool { return d.Workloads == nil && (d.Nodes > 0 || slices.Contains(wanted, d.Name)) }
		if !slices.ContainsFunc(inv.Drivers(), unexplained) {
			return inv
		}
	}
	// Only this finds the plugins that run as a Deployment, under an operator or as single pods.
	inv.readPods(cluster.Query{})
	inv.assignNames()
	return inv
}

// Workloads reads which drivers are installed, but not where they work.
func Workloads(view *cluster.View, wanted ...string) *Inventory {
	inv := read(view, wanted, func(*Inventory) {})
	inv.assignNames()
	inv.countElsewhere()
	return inv
}

// OnNode reads what concerns one node.
func OnNode(view *cluster.View, node string, wanted ...string) *Inventory {
	inv := read(view, wanted, func(inv *Inventory) { inv.readNodes(node) })
	inv.assumeNode(node)
	inv.readPods(PodsOn(node))
	inv.assignNames()

	// A DaemonSet's pod that is not on its node may be waiting to be scheduled.
	var unscheduled []cluster.Query
	for _, d := range inv.Drivers() {
		for _, w := range d.Workloads {
			if w.placement != nil && d.pods[node] == nil && (len(wanted) == 0 || slices.Contains(wanted, d.Name)) {
				query := w.podQuery()
				query.Field = cluster.PodNode
				unscheduled = append(unscheduled, query)
			}
		}
	}
	inv.readPods(unscheduled...)
	inv.indexDrivers()
	inv.countElsewhere()
	return inv
}

// PodsOn selects the pods of one node.
func PodsOn(node string) cluster.Query { return cluster.Query{Field: cluster.PodNode, Value: node} }

// countElsewhere looks at every node before a driver is called not installed.
func (inv *Inventory) countElsewhere() {
	for _, d := range inv.drivers {
		if d.Workloads != nil || d.Nodes > 0 || inv.CSINodesErr != nil || !slices.Contains(inv.wanted, d.Name) {
			continue
		}
		csiNodes, err := cluster.List(inv.view, cluster.CSINodes, cluster.Query{})
		inv.WorkloadsErr = cmp.Or(inv.WorkloadsErr, err)
		for _, csiNode := range csiNodes {
			if slices.ContainsFunc(csiNode.Spec.Drivers, func(entry storagev1.CSINodeDriver) bool { return entry.Name == d.Name }) {
				d.Nodes++
			}
		}
	}
}

func (w *Workload) podQuery() cluster.Query {
	return cluster.Query{Namespace: w.Namespace, Labels: w.selector.String()}
}

func (inv *Inventory) addWorkload(w *Workload) {
	if w != nil {
		inv.selecting, inv.workloads[w.meta.UID] = append(inv.selecting, w), w
	}
}

// readPods makes one request at a time, because each answer can have a whole pod for every node.
func (inv *Inventory) readPods(queries ...cluster.Query) {
	for _, query := range queries {
		pods, err := cluster.List(inv.view, cluster.Pods, query)
		inv.PodsErr = cmp.Or(inv.PodsErr, err)
		for _, pod := range pods {
			inv.addPod(pod)
		}
	}
}

func (inv *Inventory) addPod(pod *corev1.Pod) {
	if inv.seenPods[pod.UID] || !hasHostAccess(&pod.Spec) { // any pod can name a driver's workload as its owner
		return
	}
	var w *Workload
	if i := slices.IndexFunc(inv.selecting, func(w *Workload) bool { return w.owns(pod) }); i >= 0 {
		w = inv.selecting[i]
	} else if Ended(pod) {
		return // an evicted pod stays after another has replaced it
	} else if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		w = inv.workloads[owner.UID]
	}
	if w == nil {
		if w = fromPod(pod); w == nil {
			return
		}
		inv.workloads[w.meta.UID] = w
	}
	inv.seenPods[pod.UID] = true
	w.addPod(pod)
	inv.assumeNode(pod.Spec.NodeName)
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
			inv.drivers[key] = &Driver{Name: name, Type: api.CSIPlugin, pods: map[string][]*Pod{}}
		}
		return inv.drivers[key]
	}
	for name := range inv.CSIDrivers {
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
		hasSidecar[p.Driver] = hasSidecar[p.Driver] || p.sidecar && p.pluginType == api.CSIPlugin
	}
	for _, p := range plugins {
		// The mounts alone prove little: DRA drivers and a driver's own helpers have them too.
		if !p.sidecar && (p.Driver == "" || hasSidecar[p.Driver]) {
			continue
		}
		key := cmp.Or(p.Driver, "~"+p.Workload.String()+"/"+p.container) // "~" sorts after every name
		if p.pluginType != api.CSIPlugin {
			key += " " + string(p.pluginType) // each type has its own names
		}
		d := add(key, p.Driver)
		d.Type = p.pluginType
		if len(d.Workloads) == 0 || d.Workloads[len(d.Workloads)-1] != p.Workload {
			d.Workloads = append(d.Workloads, p.Workload)
		}
		d.startupTaints = append(d.startupTaints, p.startupTaints...)
		for _, pod := range p.pods {
			d.pods[pod.node] = append(d.pods[pod.node], pod)
		}
	}
	for _, name := range inv.wanted {
		if !slices.ContainsFunc(inv.Drivers(), func(d *Driver) bool { return d.Name == name }) {
			add(name, name)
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

// Driver returns a CSI driver. It has no workloads and no nodes if it is not installed.
func (inv *Inventory) Driver(name string) *Driver {
	return cmp.Or(inv.drivers[name], &Driver{Name: name, Type: api.CSIPlugin})
}

// Named returns the plugins of any type that have the name. If there is none, it returns a CSI driver that is not installed.
func (inv *Inventory) Named(name string) []*Driver {
	if named := slices.DeleteFunc(inv.Drivers(), func(d *Driver) bool { return d.Name != name }); len(named) > 0 {
		return named
	}
	return []*Driver{inv.Driver(name)}
}

// Installed says whether any object shows the driver.
func (inv *Inventory) Installed(d *Driver) bool {
	return d.Workloads != nil || d.Nodes > 0 || inv.CSIDrivers[d.Name] != nil
}

// Err returns the first of the errors.
func (inv *Inventory) Err() error {
	return cmp.Or(inv.NodesErr, inv.CSINodesErr, inv.CSIDriversErr, inv.WorkloadsErr, inv.PodsErr)
}
