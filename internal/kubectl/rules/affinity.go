package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

func matches(node *corev1.Node, selector *corev1.NodeSelector) bool {
	matches, _ := scheduling.MatchNodeSelectorTerms(node, selector) // an invalid term matches nothing
	return matches
}

// conflicts ignores labels that the node lacks, because a driver adds its topology only when it registers.
func conflicts(node *corev1.Node, selector *corev1.NodeSelector) bool {
	if selector == nil {
		return false
	}
	selector = selector.DeepCopy()
	for i := range selector.NodeSelectorTerms {
		term := &selector.NodeSelectorTerms[i]
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return node.Labels[r.Key] == ""
		})
		if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			return false
		}
	}
	return !matches(node, selector)
}

// affinityConflict says what the pod's volumes need of a node, and what the nodes have.
func (p *podCheck) affinityConflict(general report.Finding) *report.Finding {
	nodes, err := cluster.List(p.view, cluster.Nodes, cluster.Query{})
	var needs []string
	keys, fitting := sets.New[string](), slices.Clone(nodes)
	for _, v := range p.volumes {
		if selector := v.Affinity; selector != nil {
			needs = append(needs, fmt.Sprintf("the volume %s needs a node with %s", v.EventName, describeSelector(selector, keys)))
			fitting = slices.DeleteFunc(fitting, func(node *corev1.Node) bool { return !matches(node, selector) })
		}
	}
	if needs == nil {
		return nil
	}
	f := found(general.Code, "%s", strings.Join(needs, ", and "))
	switch {
	case err != nil:
	case len(fitting) == 0:
		if cause := p.unlabeledByDriver(nodes); cause != nil {
			return new(cause.AsCauseOf("%s", f.Message))
		}
		f.Message += "; no node matches: " + describeLabels(nodes, keys)
		f = f.WithFix("Add such a node, or bring it back. A volume cannot move, so otherwise restore its data into a new claim.")
	default:
		var names []string
		for _, node := range fitting {
			names = append(names, node.Name)
		}
		f.Message += fmt.Sprintf("; that leaves %s, which the pod cannot use", report.Names(names))
		if taints := plugins.UntoleratedTaints(fitting[0], p.pod.Spec.Tolerations); taints != nil {
			f.Message += fmt.Sprintf("; %s has the taint %s", names[0], taints[0].ToString())
		} else if !plugins.Selects(&p.pod.Spec, fitting[0]) {
			f.Message += "; the pod's nodeSelector or affinity leaves out " + names[0]
		} else {
			f = f.Quoting(plugins.Condition(p.pod, corev1.PodScheduled).Message)
		}
	}
	return new(f.GroupedBy(report.Without(f.Message, p.volumeNames()...)))
}

func (p *podCheck) volumeNames() (names []string) {
	for _, v := range p.volumes {
		names = append(names, v.EventName)
	}
	return names
}

// unlabeledByDriver returns the fault of a driver that has not given a node the topology labels that its volume needs.
func (p *podCheck) unlabeledByDriver(nodes []*corev1.Node) *report.Finding {
	i := slices.IndexFunc(nodes, p.couldRunOn)
	for _, name := range p.drivers() {
		inventory := p.installed(name)
		if problem, _ := inventory.CheckDriver(inventory.Driver(name)); problem != nil && problem.Code == report.DriverNotInstalled {
			return problem
		}
		if i < 0 {
			continue
		}
		if s := driverState(p.onNode(nodes[i].Name, name), name, nodes[i].Name); s.Problem != nil && !s.Registered() && !s.LeftOut {
			return new(driverFault(s, *s.Problem).AsCauseOf("the driver has not registered on %s, and so has not labeled it", s.Node.Name))
		}
	}
	return nil
}

// describeSelector also collects the keys of the labels.
func describeSelector(selector *corev1.NodeSelector, keys sets.Set[string]) string {
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var parts []string
		for i, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			if i < len(term.MatchExpressions) {
				keys.Insert(r.Key)
			}
			if r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
				parts = append(parts, r.Key+"="+r.Values[0])
			} else {
				parts = append(parts, fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ", ")))
			}
		}
		terms = append(terms, strings.Join(parts, " and "))
	}
	return strings.Join(terms, ", or ")
}

func describeLabels(nodes []*corev1.Node, keys sets.Set[string]) string {
	var parts []string
	for _, key := range sets.List(keys) {
		values := sets.New[string]()
		for _, node := range nodes {
			if value, set := node.Labels[key]; set {
				values.Insert(value)
			}
		}
		if values.Len() == 0 {
			parts = append(parts, "none has the label "+key)
		} else {
			parts = append(parts, fmt.Sprintf("the nodes have %s=%s", key, report.Names(sets.List(values))))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "none has that name")
}
