package nodes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
)

const (
	// maxClaims limits the claims that are followed to their drivers.
	maxClaims = 500
	// neededBy starts the part of a message that names a waiting pod.
	neededBy = "; it is needed by the pod "
)

// includeNeeded turns a node that a driver leaves out into a fault, if a pod there waits for that driver.
func includeNeeded(ctx context.Context, reader *cluster.Reader, states [][]nodeplugin.State) error {
	leftOut := map[string][]*nodeplugin.State{} // by node
	for i := range states {
		for j := range states[i] {
			if s := &states[i][j]; s.LeftOut {
				leftOut[s.Node.Name] = append(leftOut[s.Node.Name], s)
			}
		}
	}
	if len(leftOut) == 0 {
		return nil
	}

	type use struct {
		namespace, pod, node string
		*volume.Volume
	}
	var uses []use
	claims := 0
	err := cluster.List(ctx, reader, cluster.Pods, cluster.Query{Fields: "status.phase=Pending,spec.nodeName!="}, func(pod *corev1.Pod) {
		if leftOut[pod.Spec.NodeName] == nil || pod.DeletionTimestamp != nil {
			return
		}
		for _, v := range volume.Of(pod) {
			if v.ClaimName != "" {
				claims++
			}
			if v.Driver != "" || v.ClaimName != "" && claims <= maxClaims {
				uses = append(uses, use{pod.Namespace, pod.Name, pod.Spec.NodeName, v})
			}
		}
	})
	if claims > maxClaims {
		reader.Skip(fmt.Sprintf("followed only %d of the %d claims that pending pods use", maxClaims, claims))
	}
	cluster.ForEach(uses, func(u use) { u.Resolve(ctx, reader, u.namespace) })

	for _, u := range uses {
		err = cmp.Or(err, u.ClaimErr, u.PVErr)
		i := slices.IndexFunc(leftOut[u.node], func(s *nodeplugin.State) bool { return s.LeftOut && u.Driver != "" && s.Driver.Name == u.Driver })
		if i < 0 {
			continue
		}
		s := leftOut[u.node][i]
		if s.LeftOut = false; s.Problem != nil {
			s.Problem.Message += neededBy + u.namespace + "/" + u.pod
		}
	}
	return err
}
