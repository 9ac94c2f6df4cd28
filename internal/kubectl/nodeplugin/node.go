package nodeplugin

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// Node is the small part of a Node and its CSINode that a diagnosis needs.
type Node struct {
	Name string
	// Object has the name, labels, taints and allocatable resources. It is nil if the Node could not be read.
	Object *corev1.Node
	// NotReady is the Ready condition, if it is not True.
	NotReady *corev1.NodeCondition
	// Drivers are those that the CSINode lists, and DriversChanged is when it was last written.
	Drivers        []string
	DriversChanged time.Time
}

// Registered says whether the CSINode lists the driver.
func (n *Node) Registered(driver string) bool { return slices.Contains(n.Drivers, driver) }

func (n *Node) setObject(node *corev1.Node) {
	n.Object = &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
		Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
		Status:     corev1.NodeStatus{Allocatable: node.Status.Allocatable},
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
			n.NotReady = &condition
		}
	}
}

func (n *Node) setDrivers(csiNode *storagev1.CSINode) {
	for _, driver := range csiNode.Spec.Drivers {
		n.Drivers = append(n.Drivers, driver.Name)
	}
	for _, write := range csiNode.ManagedFields {
		if write.Time != nil && write.Time.After(n.DriversChanged) {
			n.DriversChanged = write.Time.Time
		}
	}
}

// readNodes reads one node, or all of them if name is empty.
func (inv *Inventory) readNodes(ctx context.Context, name string) {
	nodes, csiNodes := map[string]*Node{}, map[string]*Node{}
	add := func(to map[string]*Node, name string) *Node {
		to[name] = &Node{Name: name}
		return to[name]
	}
	cluster.Parallel(
		func() {
			inv.NodesErr = getOrList(ctx, inv.reader, cluster.Nodes, name, func(node *corev1.Node) { add(nodes, node.Name).setObject(node) })
		},
		func() {
			inv.CSINodesErr = getOrList(ctx, inv.reader, cluster.CSINodes, name, func(node *storagev1.CSINode) { add(csiNodes, node.Name).setDrivers(node) })
		},
	)
	for name, csiNode := range csiNodes {
		if node := nodes[name]; node != nil {
			node.Drivers, node.DriversChanged = csiNode.Drivers, csiNode.DriversChanged
		} else if inv.NodesErr != nil {
			nodes[name] = csiNode
		}
	}
	inv.nodes = nodes
}

func getOrList[T any](ctx context.Context, reader *cluster.Reader, resource cluster.Resource[T], name string, visit func(*T)) error {
	if name == "" {
		return cluster.List(ctx, reader, resource, cluster.Query{}, visit)
	}
	object, err := cluster.Get(ctx, reader, resource, "", name)
	if object != nil {
		visit(object)
	}
	return err
}

// Nodes returns the nodes that were read, sorted by name.
func (inv *Inventory) Nodes() []*Node {
	nodes := make([]*Node, 0, len(inv.nodes))
	for _, node := range inv.nodes {
		nodes = append(nodes, node)
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

// Node returns nil if the node does not exist.
func (inv *Inventory) Node(name string) *Node { return inv.nodes[name] }
