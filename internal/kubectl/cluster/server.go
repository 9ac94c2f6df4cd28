package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

const (
	pageSize = 500
	// maxRestarts is how often a list starts again after its continue token has expired.
	maxRestarts = 2

	// logTimeout is short because the API server waits a long time for a kubelet that is down.
	logTimeout = 5 * time.Second
	// tailLines reaches back past some hours of a sidecar's or a controller's retries.
	tailLines     = 1000
	maxTailBytes  = 4 << 20
	maxStartBytes = 64 << 10
)

var errTimedOut = errors.New("an earlier request timed out. Check the API server, or raise --request-timeout")

// server is the API server as the source of one view.
type server struct {
	*Client
	// timedOut stops further requests, so that a server that hangs costs only one timeout.
	timedOut atomic.Bool
}

func (s *server) request(kind *Kind, namespace string) *rest.Request {
	prefix := "/api/v1"
	if kind.group != "" {
		prefix = "/apis/" + kind.group + "/v1"
	}
	return s.rest.Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(kind.plural)
}

func (s *server) do(ctx context.Context, request *rest.Request) (runtime.Object, error) {
	if s.timedOut.Load() {
		return nil, errTimedOut
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.timeout, defaultRequestTimeout))
	defer cancel()
	response, err := request.Do(ctx).Get()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		s.timedOut.Store(true)
	case apierrors.IsForbidden(err):
		return nil, errDenied
	}
	return response, err
}

func (s *server) read(ctx context.Context, kind *Kind, query Query) ([]Object, error) {
	if query.Name == "" {
		objects, _, err := s.list(ctx, kind, query)
		return objects, err
	}
	response, err := s.do(ctx, s.request(kind, query.Namespace).Name(query.Name))
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	object, ok := kind.trim(response)
	if !ok {
		return nil, fmt.Errorf("the response holds a %T", response)
	}
	return []Object{object}, nil
}

// list also returns the list's resourceVersion.
func (s *server) list(ctx context.Context, kind *Kind, query Query) (objects []Object, version string, err error) {
	var repeats repeats
	keep := func(item runtime.Object) error {
		object, ok := kind.trim(item)
		if !ok {
			return fmt.Errorf("the response holds a %T", item)
		}
		repeats.share(object)
		objects = append(objects, object)
		return nil
	}
	for token, restarts := "", 0; ; {
		page, err := s.do(ctx, s.pageRequest(kind, query, token))
		if (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && restarts < maxRestarts {
			objects, token, restarts = nil, "", restarts+1
			continue
		}
		if apierrors.IsNotFound(err) && kind.Optional() {
			return nil, "", nil
		}
		if err == nil {
			err = meta.EachListItem(page, keep)
		}
		if err != nil {
			return objects, "", err
		}
		s.progress("Reading %s: %d", kind.plural, len(objects))
		if list, ok := page.(metav1.ListInterface); ok {
			token, version = list.GetContinue(), list.GetResourceVersion()
		}
		if token == "" || query.Limit > 0 && len(objects) >= query.Limit {
			return objects, version, nil
		}
	}
}

func (s *server) pageRequest(kind *Kind, query Query, token string) *rest.Request {
	request := s.request(kind, query.Namespace).Param("limit", strconv.Itoa(cmp.Or(query.Limit, pageSize)))
	if query.Labels != "" {
		request.Param("labelSelector", query.Labels)
	}
	if query.Field != "" {
		request.Param("fieldSelector", fields.OneTermEqualSelector(string(query.Field), query.Value).String())
	}
	if token != "" {
		request.Param("continue", token)
	} else if fromCache(kind, query) {
		request.Param("resourceVersion", "0")
	}
	return request
}

// fromCache selects the lists that the API server should answer from its cache, which may be a moment behind.
// etcd has no index, so it would read every pod of the cluster to find those of one node.
// Such a list comes as one page, and is decoded whole before it is trimmed, so this is only for short lists.
func fromCache(kind *Kind, query Query) bool {
	return query.Limit == 0 && kind == Pods.Kind && query.Field != ""
}

func (s *server) log(ctx context.Context, query LogQuery) (string, error) {
	if s.timedOut.Load() {
		return "", errTimedOut
	}
	s.progress("Reading the log of %s/%s", query.Namespace, query.Pod)
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	request := s.request(Pods.Kind, query.Namespace).Name(query.Pod).SubResource("log").MaxRetries(0).
		Param("container", query.Container).Param("timestamps", "true").Param("previous", strconv.FormatBool(query.Previous))
	limit := maxStartBytes
	if !query.Start {
		request.Param("tailLines", strconv.Itoa(tailLines))
		limit = maxTailBytes
	}

	body, err := request.Param("limitBytes", strconv.Itoa(limit)).Stream(ctx)
	switch {
	case apierrors.IsBadRequest(err), apierrors.IsNotFound(err):
		return "", nil // the container has not started, or the pod is gone
	case apierrors.IsForbidden(err):
		return "", errDenied
	case err != nil:
		return "", err
	}
	defer body.Close()
	log, err := io.ReadAll(io.LimitReader(body, int64(limit)))
	return string(log), err
}

func (s *server) progress(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}
