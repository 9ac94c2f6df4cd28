package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/registrar/registrar/internal/shared/text"
)

const (
	pageSize    = 500
	concurrency = 20
)

// Resource is a kind of object, whose Go type is T.
type Resource[T any] struct{ group, name string }

// The resources that the plugin reads. manifests/kubectl-plugin grants them.
var (
	Pods              = Resource[corev1.Pod]{"", "pods"}
	Nodes             = Resource[corev1.Node]{"", "nodes"}
	Claims            = Resource[corev1.PersistentVolumeClaim]{"", "persistentvolumeclaims"}
	Volumes           = Resource[corev1.PersistentVolume]{"", "persistentvolumes"}
	DaemonSets        = Resource[appsv1.DaemonSet]{appsv1.GroupName, "daemonsets"}
	StatefulSets      = Resource[appsv1.StatefulSet]{appsv1.GroupName, "statefulsets"}
	CSIDrivers        = Resource[storagev1.CSIDriver]{storagev1.GroupName, "csidrivers"}
	CSINodes          = Resource[storagev1.CSINode]{storagev1.GroupName, "csinodes"}
	StorageClasses    = Resource[storagev1.StorageClass]{storagev1.GroupName, "storageclasses"}
	VolumeAttachments = Resource[storagev1.VolumeAttachment]{storagev1.GroupName, "volumeattachments"}

	events = Resource[corev1.Event]{"", "events"}
)

// String returns the name that "kubectl auth can-i" takes.
func (res Resource[T]) String() string { return strings.TrimSuffix(res.name+"."+res.group, ".") }

func (res Resource[T]) request(client *Client, namespace string) *rest.Request {
	prefix := "/api/v1"
	if res.group != "" {
		prefix = "/apis/" + res.group + "/v1"
	}
	return client.rest.Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(res.name)
}

// Gap is something that could not be read.
type Gap struct {
	// Permission is the verb and the resource that the API server denied. It is empty after any other error.
	Permission string `json:"permission,omitempty"`
	Message    string `json:"message"`
}

// Reader serves one report, and collects its gaps. It is safe for concurrent use.
type Reader struct {
	client *Client
	// timedOut stops further requests, so that a server that hangs costs only one timeout.
	timedOut atomic.Bool

	mu   sync.Mutex
	gaps map[string]Gap // by verb and resource
}

// NewReader returns a Reader that has no gaps yet.
func (c *Client) NewReader() *Reader { return &Reader{client: c, gaps: map[string]Gap{}} }

// Gaps lists the first failure of each verb and resource.
func (r *Reader) Gaps() []Gap {
	r.mu.Lock()
	defer r.mu.Unlock()
	var gaps []Gap
	for _, gap := range r.gaps {
		gaps = append(gaps, gap)
	}
	slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.Message, b.Message) })
	return gaps
}

// Skip records something that was not read on purpose.
func (r *Reader) Skip(message string) { r.addGap(message, Gap{Message: message}) }

func (r *Reader) addGap(key string, gap Gap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.gaps[key]; !known {
		r.gaps[key] = gap
	}
}

// failed records err, and returns it in the words of its gap.
func (r *Reader) failed(action, namespace string, err error) error {
	gap := Gap{Message: text.Clip(fmt.Sprintf("could not %s: %v", action, err), text.MaxLen)}
	if apierrors.IsForbidden(err) {
		gap = Gap{Permission: action, Message: "missing permission: " + action}
		if namespace != "" {
			gap.Message += " in namespace " + namespace
		}
	}
	r.addGap(action, gap)
	return errors.New(gap.Message)
}

func (r *Reader) progress(format string, args ...any) {
	if r.client.Progress != nil {
		r.client.Progress(fmt.Sprintf(format, args...))
	}
}

var errTimedOut = errors.New("an earlier request timed out. Check the API server, or raise --request-timeout")

func (r *Reader) do(ctx context.Context, request *rest.Request) (runtime.Object, error) {
	if r.timedOut.Load() {
		return nil, errTimedOut
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.client.timeout, defaultRequestTimeout))
	defer cancel()
	response, err := request.Do(ctx).Get()
	if errors.Is(err, context.DeadlineExceeded) {
		r.timedOut.Store(true)
	}
	return response, err
}

// Get returns nil and no error if the object does not exist.
func Get[T any](ctx context.Context, r *Reader, res Resource[T], namespace, name string) (*T, error) {
	response, err := r.do(ctx, res.request(r.client, namespace).Name(name))
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	object, ok := any(response).(*T)
	if err == nil && !ok {
		err = fmt.Errorf("the response is a %T", response)
	}
	if err != nil {
		return nil, r.failed("get "+res.String(), namespace, err)
	}
	return object, nil
}

// Query selects objects. The zero Query selects all of them, in every namespace.
type Query struct {
	Namespace      string
	Labels, Fields string
	// Limit, if set, ends the list after that many objects.
	Limit int
}

// List calls visit for each object, one page at a time. A pointer that visit keeps holds the whole page in memory.
func List[T any](ctx context.Context, r *Reader, res Resource[T], query Query, visit func(*T)) error {
	for count, token := 0, ""; ; {
		request := res.request(r.client, query.Namespace).Param("limit", strconv.Itoa(cmp.Or(query.Limit, pageSize)))
		for name, value := range map[string]string{"labelSelector": query.Labels, "fieldSelector": query.Fields, "continue": token} {
			if value != "" {
				request.Param(name, value)
			}
		}
		page, err := r.do(ctx, request)
		if err == nil {
			err = meta.EachListItem(page, func(item runtime.Object) error {
				object, ok := any(item).(*T)
				if !ok {
					return fmt.Errorf("the response holds a %T", item)
				}
				count++
				visit(object)
				return nil
			})
		}
		if err != nil {
			return r.failed("list "+res.String(), query.Namespace, err)
		}
		r.progress("Reading %s: %d", res.name, count)
		if list, ok := page.(metav1.ListInterface); ok {
			token = list.GetContinue()
		}
		if token == "" || query.Limit > 0 && count >= query.Limit {
			return nil
		}
	}
}

// ForEach calls do for each item, a limited number at a time, and waits for all of them.
func ForEach[T any](items []T, do func(T)) {
	var running sync.WaitGroup
	slots := make(chan struct{}, concurrency)
	for _, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			do(item)
		})
	}
	running.Wait()
}

// Parallel runs the functions concurrently, and waits for all of them.
func Parallel(functions ...func()) { ForEach(functions, func(f func()) { f() }) }
