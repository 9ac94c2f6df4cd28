package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/registrar/registrar/internal/shared/text"
)

// heartbeatTimeout limits the request that checks the API server before each view.
const heartbeatTimeout = 5 * time.Second

// Mirror is a copy of a cluster's trimmed objects, which watches keep current. Its views list nothing.
// Only one goroutine may use its views at a time.
type Mirror struct {
	client    *Client
	informers []*informer
	logs      *logCache
}

// NewMirror returns a mirror of the given kinds. It is empty until it runs.
func (c *Client) NewMirror(kinds ...*Kind) *Mirror {
	if c.timeout != 0 {
		c.rest.Client.Timeout = 0 // --request-timeout would cut each watch short. Every other request applies it by itself
	}
	m := &Mirror{client: c, logs: newLogCache()}
	for _, kind := range kinds {
		m.informers = append(m.informers, &informer{client: c, kind: kind})
	}
	return m
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, informer := range m.informers {
		running.Go(func() { informer.run(ctx) })
	}
	running.Wait()
}

// Starting says whether a kind is still being read for the first time.
func (m *Mirror) Starting() bool {
	return slices.ContainsFunc(m.informers, func(i *informer) bool {
		_, err := i.state()
		return errors.Is(err, errNotListed)
	})
}

// NewView returns a view of the cluster as it is now, and the time up to which every kind is known to be complete.
// A kind that may be out of date is a gap and has no objects, because an old copy would make passing states look stuck.
// The time is then zero.
func (m *Mirror) NewView(ctx context.Context) (*View, time.Time) {
	lost := m.heartbeat(ctx)
	source := &mirrored{server: &server{Client: m.client}, errs: map[*Kind]error{}, logs: m.logs, logsUntil: time.Now().Add(maxLogTime)}
	view, current := newView(ctx, source, m.client.Now()), time.Now()
	source.view = view
	for _, informer := range m.informers {
		confirmed, err := informer.state()
		objects := informer.snapshot()
		if err = cmp.Or(lost, err); err != nil {
			source.errs[informer.kind], objects, confirmed = err, nil, time.Time{}
			if lost == nil {
				_ = view.failed("watch "+informer.kind.String(), "", err) // a gap even if no rule asks for the kind
			}
		}
		all := &result{set: set{objects: objects}, err: err}
		all.once.Do(func() {})
		view.reads[readKey{informer.kind, Query{}}] = all
		if confirmed.Before(current) {
			current = confirmed
		}
	}
	if lost != nil {
		view.Skip(lost.Error())
	}
	return view, current
}

// heartbeat finds an API server that has lost etcd. Its watches stay open, but bring nothing new.
func (m *Mirror) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	err := m.client.rest.Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	if err == nil || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) { // a proxy may not pass this path on
		return nil
	}
	return fmt.Errorf("the API server is not ready: %s", text.Clip(err.Error(), text.MaxLen/2))
}

// mirrored is the source of a mirror's view. The view has the objects already, so it asks only for what is missing.
type mirrored struct {
	server    *server
	view      *View
	errs      map[*Kind]error
	logs      *logCache
	logsUntil time.Time
}

func (s *mirrored) read(_ context.Context, kind *Kind, _ Query) ([]Object, error) {
	return nil, cmp.Or(s.errs[kind], errNotWatched)
}

func (s *mirrored) log(ctx context.Context, query LogQuery) (string, error) {
	var version string
	if pod, _ := Get(s.view, Pods, query.Namespace, query.Pod); pod != nil { // the view records the gap
		version = pod.ResourceVersion
	}
	ctx, cancel := context.WithDeadline(ctx, s.logsUntil)
	defer cancel()
	return s.logs.read(ctx, s.server, query, version)
}

// Keep ends the use of a view, and keeps the log lines that its rules picked for the next view.
func (m *Mirror) Keep(view *View) { m.logs.keep(view) }

// RereadLogs makes the next view read the logs whose kept lines may not answer the rules' latest questions.
// It returns false if there are none.
func (m *Mirror) RereadLogs() bool { return m.logs.expireInsufficient() }
