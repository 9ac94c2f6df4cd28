package rules

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// storageLeft are in the names of the resources and finalizers that belong to storage.
var storageLeft = regexp.MustCompile(`volume|snapshot|storage|pvc|csi`)

// namespaces judges those that are being deleted. It goes by the answers so far, so their content must have been swept.
func (s *survey) namespaces(namespaces ...*corev1.Namespace) []answer {
	namespaces = slices.DeleteFunc(namespaces, func(ns *corev1.Namespace) bool { return ns.DeletionTimestamp == nil })
	return judge(s, cluster.Namespaces, namespaces, one(s.namespaceDeletion), deletedOrCreated)
}

// namespaceDeletion finds what holds a namespace: the object in it that is worst off, or else what Kubernetes says is left.
func (s *survey) namespaceDeletion(ns *corev1.Namespace) report.Finding {
	const subject = "the namespace %s is being deleted"
	since := ns.DeletionTimestamp.Time
	var holder answer
	for _, a := range s.answers {
		if a.Subject.Namespace == ns.Name && a.State >= report.Waiting && (a.State > holder.State || a.Explained() && !holder.Explained()) {
			holder = a
		}
	}
	switch holder.State {
	case report.Blocked:
		return holder.From(since).AsCauseOf(subject+", and waits for the %s %s", ns.Name, holder.Subject.Kind, holder.Subject.Name)
	case report.Waiting:
		return waits(subject+", and waits for the %s %s", ns.Name, holder.Subject.Kind, holder.Subject.Name)
	default:
	}

	var left []string
	for _, c := range ns.Status.Conditions {
		if c.Status == corev1.ConditionTrue {
			left = append(left, c.Message)
		}
	}
	remains := strings.Join(left, "\n")
	if strings.Contains(remains, cluster.Snapshots.String()) {
		list(s, cluster.Snapshots, cluster.Query{Namespace: ns.Name}) // here a snapshot matters, so a missing permission is a gap
	}
	f := found(report.FinalizerPresent, subject+", and Kubernetes reports", ns.Name).Quoting(remains)
	if remains == "" {
		f = noCause(subject+", and Kubernetes names nothing that is left in it", ns.Name)
	}
	f.OnRequest = !storageLeft.MatchString(remains) // a sweep is about storage
	return s.stuckAfter(backendTime, since, f)
}
