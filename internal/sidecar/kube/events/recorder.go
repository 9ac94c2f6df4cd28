package events

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/sidecar/kube"
)

// event is what an Event says.
type event struct{ eventType, reason, message string }

// recorder keeps one Event object for each reason, and updates it when the reason recurs.
type recorder struct {
	client *kube.Client
	series map[string]series // by reason
}

type series struct {
	first time.Time
	count int
}

func (r *recorder) record(ctx context.Context, e event) error {
	claims, err := r.client.Claims()
	if err != nil {
		return err
	}
	now := time.Now().UTC().Truncate(time.Second)
	s := r.series[e.reason]
	if s.count++; s.count == 1 {
		s.first = now
	}
	name := objectName(claims.Pod, e.reason)
	object := map[string]any{
		"metadata": map[string]any{"name": name},
		// kubectl describe finds Events by the UID, and kubectl events by the apiVersion.
		"involvedObject":     map[string]any{"apiVersion": "v1", "kind": "Pod", "namespace": claims.Namespace, "name": claims.Pod.Name, "uid": claims.Pod.UID},
		"source":             map[string]any{"component": "registrar", "host": r.client.Node()},
		"reportingComponent": "registrar",
		"type":               e.eventType,
		"reason":             e.reason,
		"message":            e.message,
		"count":              s.count,
		"firstTimestamp":     s.first,
		"lastTimestamp":      now,
	}

	collection := "/api/v1/namespaces/" + claims.Namespace + "/events"
	if s.count == 1 {
		// The Event exists already if this container has restarted.
		if err = r.client.Create(ctx, collection, object); kube.StatusCode(err) == http.StatusConflict {
			err = r.client.Patch(ctx, collection, name, kube.MergePatch, object)
		}
	} else if err = r.client.Patch(ctx, collection, name, kube.MergePatch, object); kube.IsNotFound(err) {
		err = r.client.Create(ctx, collection, object) // the Event has expired
	}
	if err == nil {
		r.series[e.reason] = s
	}
	return err
}

// objectName is the same after a restart of the container, and fits the 253 characters of a name.
func objectName(pod kube.Reference, reason string) string {
	const maxPrefix = 200
	hash := sha256.Sum256([]byte(pod.UID + reason))
	return fmt.Sprintf("%s.%x", strings.TrimRight(pod.Name[:min(len(pod.Name), maxPrefix)], ".-"), hash[:8])
}
