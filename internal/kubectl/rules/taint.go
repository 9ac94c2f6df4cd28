package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// startupTaint looks for a node that a driver's startup taint keeps the pod from, and that has no other lasting obstacle.
func (p *podCheck) startupTaint(message string) *report.Finding {
	if message != "" && !strings.Contains(message, "taint") {
		return nil
	}
	var nodes []*corev1.Node
	var err error
	var inventory *plugins.Inventory
	cluster.Parallel(
		func() { nodes, err = cluster.List(p.view, cluster.Nodes, cluster.Query{}) },
		func() { inventory = p.installed(p.drivers()...) },
	)
	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool {
		return plugins.UntoleratedTaints(node, p.pod.Spec.Tolerations) == nil || !p.suits(node)
	})
	if len(nodes) > 0 {
		drivers := inventory.Drivers()
		i := slices.IndexFunc(nodes, func(node *corev1.Node) bool { return p.driverTaint(node, drivers) != nil })
		// Without a match, look at one node's pods: the plugin may run in another kind of workload.
		node := nodes[max(i, 0)]
		inventory = p.onNode(node.Name, p.drivers()...)
		if taint := p.driverTaint(node, inventory.Drivers()); taint != nil {
			cause := explainTaint(inventory, inventory.Node(node.Name), *taint)
			cause.NormalUntil = node.CreationTimestamp.Add(backendTime) // every new node has the taint for a while
			return &cause
		}
	}
	if err != nil || inventory.WorkloadsErr != nil {
		return new(noCause("The pod is not scheduled, and the taint may be a driver's. %s", message))
	}
	return nil
}

// driverTaint returns a driver's startup taint, if the node's other taints are also those of a starting node.
func (p *podCheck) driverTaint(node *corev1.Node, drivers []*plugins.Driver) (found *corev1.Taint) {
	for _, taint := range slices.Backward(plugins.UntoleratedTaints(node, p.pod.Spec.Tolerations)) {
		if slices.ContainsFunc(drivers, func(d *plugins.Driver) bool { return d.HasStartupTaint(taint.Key) }) {
			found = &taint
		} else if !strings.HasSuffix(taint.Key, "not-ready") {
			return nil
		}
	}
	return found
}

// explainTaint adds why the taint's driver has not removed it.
func explainTaint(inventory *plugins.Inventory, node *plugins.Node, taint corev1.Taint) report.Finding {
	f := found(report.StartupTaintPresent, "the node %s could run the pod, but still has the startup taint %s", node.Name, taint.ToString()).
		GroupedBy(taint.Key)
	drivers := inventory.Drivers()
	driver := drivers[slices.IndexFunc(drivers, func(d *plugins.Driver) bool { return d.HasStartupTaint(taint.Key) })]
	switch cause := inventory.Explain(inventory.CheckWithTaints(driver, node)).Problem; {
	case cause == nil:
	case cause.Code == report.StartupTaintPresent:
		f.Message, f.Fix = f.Message+", although the driver "+driver.Name+" is ready there", cause.Fix
	default:
		f.Message += fmt.Sprintf("; the driver %s has the problem %s there: %s", driver.Name, cause.Code, cause.Message)
		f.Fix, f.Command = cause.Fix, cause.Command
	}
	return f
}
