package plugins

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// SnapshotController finds the cluster's snapshot controller, which serves every driver and can be in any namespace.
func (inv *Inventory) SnapshotController() Controller {
	deployments, err := cluster.List(inv.view, cluster.Deployments, cluster.Query{})
	statefulSets, _ := cluster.List(inv.view, cluster.StatefulSets, cluster.Query{}) // its error is WorkloadsErr
	c := Controller{Unknown: cmp.Or(err, inv.WorkloadsErr)}
	consider := func(kind string, meta *metav1.ObjectMeta, selector *metav1.LabelSelector, spec *corev1.PodSpec) {
		i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool {
			return strings.Contains(c.Name+" "+imageName(&c), "snapshot-controller")
		})
		if i < 0 || c.Pod != nil {
			return
		}
		w := &Workload{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, selector: selectorOf(selector)}
		listed, err := cluster.List(inv.view, cluster.Pods, w.podQuery())
		var pods []*Pod
		for _, pod := range listed {
			if !Ended(pod) && pod.DeletionTimestamp == nil {
				pods = append(pods, newControllerPod(pod, spec.Containers[i].Name, inv.view.Now))
			}
		}
		if len(pods) > 0 {
			c = inv.controllerOf(pods)
		} else if c.Unknown = err; err == nil {
			c = w.withoutPod()
		}
	}
	for _, w := range deployments {
		consider("Deployment", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	for _, w := range statefulSets {
		consider("StatefulSet", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	return c
}
