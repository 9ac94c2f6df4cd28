package plugins

// A controller can have several pods. This file finds the one that does the work, because only its log shows an error.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// maxReplicas limits the logs that are read to find a leader.
const maxReplicas = 3

var (
	// electionLine matches client-go's lines about leader election. Only a standby has the group in its last one.
	electionLine = regexp.MustCompile(`(?i)(attempting to acquire leader lease)|successfully acquired lease|became leader`)
	// signature is the source of a provisioner's Events: its name, its host's name and an ID.
	signature = regexp.MustCompile(`_([^_]+)_[^_]+$`)
)

// Leader returns the controller with the replica that works on the object as its Pod.
func (inv *Inventory) Leader(c Controller, role Role, object metav1.Object) Controller {
	if c.Found && len(c.replicas) < 2 || c.Problem != nil {
		return c
	}
	if role == Provisioner { // each role has an election of its own
		for _, event := range inv.eventsOf(object) {
			if match := signature.FindStringSubmatch(event.Source); match != nil {
				if signer := inv.signer(c, match[1]); signer != nil {
					c.Pod = signer
					return c
				}
				break // the pod that has signed is gone
			}
		}
	}
	for _, pod := range c.replicas[:min(len(c.replicas), maxReplicas)] {
		query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: pod.registrar}
		lines, _ := inv.view.Log(query, func(lines []string) []int { // the view records the gap
			for i, line := range slices.Backward(lines) {
				if i == 0 || electionLine.MatchString(line) {
					return []int{i}
				}
			}
			return nil
		})
		if match := electionLine.FindStringSubmatch(strings.Join(lines, "")); pod.ready && len(lines) > 0 && (match == nil || match[1] == "") {
			c.Pod = pod
			break
		}
	}
	return c
}

// signer returns the provisioner's pod that has the host name, or nil. It also finds a provisioner that is no CSI driver.
func (inv *Inventory) signer(c Controller, host string) *Pod {
	if !c.Found && inv.WorkloadsErr == nil && inv.view.Preload(metav1.NamespaceAll, cluster.Deployments.Kind) {
		c = inv.controllerAnywhere(func(meta *metav1.ObjectMeta, spec *corev1.PodSpec) string {
			if !strings.HasPrefix(host+"-", meta.Name+"-") || len(spec.Containers) == 0 { // a pod's name starts with its workload's
				return ""
			}
			return cmp.Or(controllerRoles(spec)[Provisioner], spec.Containers[0].Name)
		})
	}
	for _, pod := range c.replicas {
		if pod.Name == host || pod.object.Spec.HostNetwork && pod.node == host {
			return pod
		}
	}
	return nil
}

// Sample returns the controller's Pod. Where each node has its own controller, it returns that of any one node.
func (inv *Inventory) Sample(c Controller, role Role) *Pod {
	if c.perNode == nil {
		return c.Pod
	}
	query := c.perNode.podQuery()
	query.Field, query.Value, query.Limit = cluster.PodPhase, string(corev1.PodRunning), 1
	if pods := cluster.ListIfReadable(inv.view, cluster.Pods, query); len(pods) > 0 {
		return newControllerPod(pods[0], c.perNode.roles[role], inv.view.Now)
	}
	return nil
}
