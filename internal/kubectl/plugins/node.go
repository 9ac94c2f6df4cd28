package plugins

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// Node is a Node with its CSINode.
type Node struct {
	Name string
	// Object is nil if the Node could not be read.
	Object *corev1.Node
	// NotReady is the Ready condition, if it is not True.
	NotReady *corev1.NodeCondition
	// Drivers are those that the CSINode lists, and DriversChanged is when it was last written.
	Drivers        []string
	DriversChanged time.Time

	health []storagev1.StorageHealth
}

// Registered says whether the CSINode lists the driver.
func (n *Node) Registered(driver string) bool { return slices.Contains(n.Drivers, driver) }

// NewNode describes a Node, with no drivers yet.
func NewNode(object *corev1.Node) *Node {
	n := &Node{Name: object.Name, Object: object}
	for _, condition := range object.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
			n.NotReady = &condition
		}
	}
	return n
}

// Silent says whether the node's kubelet may be gone. Only a running kubelet writes Ready=False. Kubernetes writes Unknown for a silent one.
func (n *Node) Silent() bool {
	return n.isOutOfService() || n.NotReady != nil && n.NotReady.Status == corev1.ConditionUnknown
}

func (n *Node) isOutOfService() bool {
	return n.Object != nil && slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
}

// Complaints returns what the node reports about itself, and about a driver's storage backend.
func (n *Node) Complaints(driver string) (found []report.Evidence) {
	if down := n.Down(); down != nil {
		found = append(found, report.Evidence{Source: "node " + n.Name, Time: down.Since, Text: down.Message})
	}
	for _, health := range n.health {
		for _, c := range health.HealthConditions {
			if health.Name == driver {
				found = append(found, report.Evidence{Source: "CSINode " + n.Name, Text: joinCauses(string(c.Status), c.Reason, c.Message)})
			}
		}
	}
	return found
}

// Down returns the problem of a node that is not Ready or is marked as shut down, or nil.
func (n *Node) Down() *report.Finding {
	var p report.Finding
	switch {
	case n.isOutOfService():
		p = report.New(api.KubeletSilent, "the node is marked as down with the taint %s", corev1.TaintNodeOutOfService).
			WithFix("Repair or replace the node. Remove the taint once the node is back and its old pods are gone.")
	case n.NotReady != nil && !n.Silent():
		p = report.New(api.KubeletSilent, "%s", joinCauses("the node is not Ready, although its kubelet runs", n.NotReady.Message)).
			WithFix("Fix what the kubelet reports. The machine is running, so do not mark it as out of service.")
	case n.NotReady != nil:
		p = report.New(api.KubeletSilent, "%s", joinCauses("the node is not Ready", n.NotReady.Message)).
			WithFix("Fix the node first. Check that it is running, and read its kubelet's log.")
	default:
		return nil
	}
	if n.NotReady != nil {
		p.Since = n.NotReady.LastTransitionTime.Time
	}
	return new(p.Run(report.Kubectl("describe node %s", n.Name)))
}

func (n *Node) setDrivers(csiNode *storagev1.CSINode) {
	n.health = csiNode.Status.StorageHealth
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
func (inv *Inventory) readNodes(name string) {
	var nodes []*corev1.Node
	var csiNodes []*storagev1.CSINode
	cluster.Parallel(
		func() { nodes, inv.NodesErr = cluster.List(inv.view, cluster.Nodes, cluster.Query{Name: name}) },
		func() {
			csiNodes, inv.CSINodesErr = cluster.List(inv.view, cluster.CSINodes, cluster.Query{Name: name})
		},
	)
	for _, node := range nodes {
		inv.nodes[node.Name] = NewNode(node)
	}
	for _, csiNode := range csiNodes {
		inv.assumeNode(csiNode.Name)
		if node := inv.nodes[csiNode.Name]; node != nil {
			node.setDrivers(csiNode)
		}
	}
}

// assumeNode adds a node that another object names, if the Nodes could not be read.
func (inv *Inventory) assumeNode(name string) {
	if name != "" && inv.NodesErr != nil && inv.nodes[name] == nil {
		inv.nodes[name] = &Node{Name: name}
	}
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
