package cluster

import (
	"context"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	// logTimeout is short because the API server waits a long time for a kubelet that is down.
	logTimeout   = 5 * time.Second
	maxTailBytes = 4 << 20
	maxHeadBytes = 64 << 10
)

// LogQuery selects a part of one container's log.
type LogQuery struct {
	Namespace, Pod, Container string
	// Previous selects the container's last run before the current one.
	Previous bool
	// TailLines selects the end of the log. Zero selects its start.
	TailLines int
}

// Log returns lines that each start with an RFC 3339 time and a space. It is empty if the container has no such log.
func (r *Reader) Log(ctx context.Context, query LogQuery) (string, error) {
	if r.timedOut.Load() {
		return "", r.failed("get pods/log", query.Namespace, errTimedOut)
	}
	r.progress("Reading the log of %s/%s", query.Namespace, query.Pod)
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	request := Pods.request(r.client, query.Namespace).Name(query.Pod).SubResource("log").MaxRetries(0).
		Param("container", query.Container).Param("timestamps", "true").Param("previous", strconv.FormatBool(query.Previous))
	limit := maxHeadBytes
	if query.TailLines > 0 {
		request.Param("tailLines", strconv.Itoa(query.TailLines))
		limit = maxTailBytes
	}

	var log []byte
	body, err := request.Param("limitBytes", strconv.Itoa(limit)).Stream(ctx)
	if err == nil {
		defer body.Close()
		log, err = io.ReadAll(io.LimitReader(body, int64(limit)))
	}
	switch {
	case apierrors.IsBadRequest(err), apierrors.IsNotFound(err):
		return "", nil // the container has not started, or the pod is gone
	case err != nil:
		return "", r.failed("get pods/log", query.Namespace, err)
	}
	return string(log), nil
}
