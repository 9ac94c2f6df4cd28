package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
)

// A quiet watch looks the same as a dead one. So the API server is asked to end each watch after watchTime:
// an end that comes on time proves that everything before it has arrived. The next watch resumes with no new list,
// and is authorized again, which also shows a permission that was taken away.
const (
	watchTime = 20 * time.Second
	// maxSilence is how long a watch may neither bring something nor end.
	maxSilence = watchTime + 10*time.Second
	// staleAfter is how long a kind counts as current after the last proof.
	staleAfter = 2*watchTime + 5*time.Second
)

var (
	errNotListed  = errors.New("the first list has not ended yet")
	errNotWatched = errors.New("the monitor does not watch that kind")
	errStale      = errors.New("the watch is stale: the API server has not confirmed it in time")

	// retries also paces the search for a missing CRD, so its longest pause must be shorter than staleAfter.
	retries = wait.Backoff{Duration: time.Second, Factor: 2, Jitter: 0.5, Cap: 15 * time.Second, Steps: math.MaxInt32}
)

// informer keeps the objects of one kind current, with client-go's reflector. It differs from client-go's own informer
// in knowing whether it is current, and in taking a kind that the cluster lacks for one with no objects.
type informer struct {
	client *Client
	kind   *Kind
	store
}

func (i *informer) run(ctx context.Context) {
	requests := &cache.ListWatch{ListWithContextFunc: i.list, WatchFuncWithContext: i.watch}
	_ = retries.DelayWithReset(clock.RealClock{}, 10*time.Minute).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		served, err := i.isServed(ctx)
		if served {
			options := cache.ReflectorOptions{Name: i.kind.String(), Backoff: &retries}
			err = cache.NewReflectorWithOptions(requests, i.kind.empty(), &i.store, options).ListAndWatchWithContext(ctx)
		} else if err == nil {
			err = i.Replace(nil, "")
			i.setError(nil)
		}
		if err != nil {
			i.setError(err)
		}
		return false, nil
	}) // its only error is the end of ctx
}

// isServed asks discovery, since a role that lacks a kind would get "forbidden" even where the kind does not exist.
// Only snapshots and DRA may be absent. For any other kind, "not found" is a fault that must not look like an empty list.
func (i *informer) isServed(ctx context.Context) (bool, error) {
	if !i.kind.Optional() && i.kind.group != resourcev1.GroupName {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, shortRequestTimeout)
	defer cancel()
	body, err := i.client.rest.Get().AbsPath("/apis", i.kind.group, "v1").SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	var served metav1.APIResourceList
	if err == nil {
		err = json.Unmarshal(body, &served)
	} else if apierrors.IsNotFound(err) {
		err = nil
	}
	return slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == i.kind.plural }), err
}

// list is for an API server that cannot stream a list. It trims page by page, where the reflector would hold every object whole.
func (i *informer) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	objects, version, err := (&server{Client: i.client}).list(ctx, i.kind, Query{})
	list := &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}
	for _, object := range objects {
		list.Items = append(list.Items, object)
	}
	return list, err
}

func (i *informer) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	streamsList := options.SendInitialEvents != nil
	if !streamsList { // a large list takes longer than watchTime
		options.TimeoutSeconds = new(int64(watchTime.Seconds()))
	}
	options.Watch = true
	started := time.Now()
	ctx, cancel := context.WithCancel(ctx)
	silence := time.AfterFunc(maxSilence, cancel)
	stream, err := (&server{Client: i.client}).request(i.kind, "").
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).MaxRetries(0).Watch(ctx)
	if err != nil {
		cancel()
		if !streamsList || !apierrors.IsInvalid(err) { // that only means that the reflector has to list
			i.setError(err) // the reflector retries some errors without returning them
		}
		return nil, err
	}
	i.setError(nil)

	events := make(chan watch.Event)
	trimmed := watch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer cancel()
		defer stream.Stop()
		var repeats repeats
		for listed := false; ; {
			select {
			case <-trimmed.StopChan():
				return
			case event, open := <-stream.ResultChan():
				if ctx.Err() != nil {
					return
				} else if !open {
					if time.Since(started) > watchTime-time.Second {
						i.confirm()
					}
					return
				}
				switch {
				case listed:
				case endsList(event): // this watch has no short timeout, so make way for one that has
					listed = true
					silence.Reset(watchTime / 4)
				default:
					silence.Reset(maxSilence)
				}
				select {
				case events <- i.trimEvent(event, &repeats):
				case <-trimmed.StopChan():
					return
				}
			}
		}
	}()
	return trimmed, nil
}

func endsList(event watch.Event) bool {
	object, ok := event.Object.(Object)
	return ok && event.Type == watch.Bookmark && object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
}

func (i *informer) trimEvent(event watch.Event, repeats *repeats) watch.Event {
	if event.Type == watch.Bookmark {
		return event
	}
	if object, ok := i.kind.trim(event.Object); ok {
		object.SetResourceVersion(event.Object.(Object).GetResourceVersion()) // the reflector resumes from there
		repeats.share(object)
		event.Object = object
	}
	return event
}
