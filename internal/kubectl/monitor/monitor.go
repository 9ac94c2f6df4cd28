// Package monitor repeats the sweep of "why -A" on a mirror of the cluster, and serves the result over HTTP.
package monitor

import (
	"bytes"
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
	"github.com/registrar/registrar/internal/shared/httpserver"
)

const (
	// A sweep leaves out what has waited less than a minute, so the longest interval still finds a failure within 90 s.
	// A small cluster is swept more often.
	minInterval, maxInterval = 5 * time.Second, 20 * time.Second
	// idleFactor is how many times as long as a sweep took the monitor then waits.
	idleFactor = 50
	// The first sweep waits up to maxStartTime for the first lists, and looks for their end every startPoll.
	startPoll, maxStartTime = 200 * time.Millisecond, time.Minute
	// maxSweepTime is far more than a sweep needs. After that, /livez fails.
	maxSweepTime  = 5 * time.Minute
	answerTimeout = 30 * time.Second

	notReadYet = "the cluster has not been read yet"
)

// kinds are those that a sweep reads. manifests/monitor grants them.
var kinds = []*cluster.Kind{
	cluster.Pods.Kind, cluster.Nodes.Kind, cluster.Namespaces.Kind, cluster.CoreEvents.Kind, cluster.Claims.Kind, cluster.Volumes.Kind,
	cluster.DaemonSets.Kind, cluster.Deployments.Kind, cluster.StatefulSets.Kind, cluster.DisruptionBudgets.Kind,
	cluster.CSIDrivers.Kind, cluster.CSINodes.Kind, cluster.StorageClasses.Kind, cluster.VolumeAttachments.Kind,
	cluster.ResourceClaims.Kind, cluster.DeviceClasses.Kind,
	cluster.Snapshots.Kind, cluster.SnapshotContents.Kind, cluster.SnapshotClasses.Kind,
}

// Config says what to watch and who may read the findings.
type Config struct {
	Client *cluster.Client
	Access Access
	// ClusterFlags are added to each finding's command.
	ClusterFlags []string
}

type monitor struct {
	Config
	mirror *cluster.Mirror
	state  atomic.Pointer[state]
}

// state is the result of one sweep. It does not change once it is stored.
type state struct {
	// swept is when the sweep ended. Before the first one, it is when the monitor started.
	swept time.Time
	// findings is the report as JSON. It is nil before the first sweep.
	findings []byte
	stuck    map[report.Place]fault
	// blind says why the monitor may miss something. It is empty if the monitor sees the whole cluster.
	blind []string
	// current is when the view of the cluster was last known to be complete.
	current time.Time
}

// Run watches the cluster and serves on the listener until ctx ends.
func Run(ctx context.Context, listener net.Listener, config Config) error {
	m := &monitor{Config: config, mirror: config.Client.NewMirror(kinds...)}
	m.state.Store(&state{swept: time.Now(), blind: []string{notReadYet}})

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { m.mirror.Run(ctx) })
	running.Go(func() { m.keepSweeping(ctx) })
	klog.FromContext(ctx).Info("Serving", "address", listener.Addr())
	return httpserver.Serve(ctx, listener, m.handler(), answerTimeout)
}

func (m *monitor) keepSweeping(ctx context.Context) {
	for pause := startPoll; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		last, start := m.state.Load(), time.Now()
		if last.findings == nil && m.mirror.Starting() && time.Since(last.swept) < maxStartTime {
			continue
		}
		next := m.sweep(ctx, last)
		// Kept log lines answer the old findings' questions, and may lack the line that explains a new one.
		if next.hasNew(last) && m.mirror.RereadLogs() {
			next = m.sweep(ctx, last)
		}
		if ctx.Err() != nil {
			return
		}
		m.state.Store(next)
		logChanges(klog.FromContext(ctx), last, next)
		took := time.Since(start)
		pause = max(min(idleFactor*took, maxInterval-took), minInterval)
	}
}

func (m *monitor) sweep(ctx context.Context, last *state) *state {
	view, current := m.mirror.NewView(ctx)
	r := rules.Sweep(view, "", "")
	m.mirror.Keep(view)

	next := &state{stuck: stuckObjects(r, last.stuck, view.Now), current: current}
	for _, gap := range r.Incomplete {
		denied := gap.Permission != ""
		if !denied && !current.IsZero() {
			continue // such as a log that a dead node cannot give
		}
		next.blind, next.current = append(next.blind, gap.Message), last.current
		if r.Result == report.OK {
			r.Result = report.Unknown
		}
		if !denied { // an outage must not resolve alerts. A missing permission can last, so there the series follow what can be seen
			maps.Copy(next.stuck, last.stuck)
		}
	}

	var encoded bytes.Buffer
	// A buffer takes every write, and a report can always be encoded.
	_ = report.Print(&encoded, r, report.Options{JSON: true, Now: view.Now, ClusterFlags: m.ClusterFlags})
	next.findings, next.swept = encoded.Bytes(), time.Now()
	return next
}

func (s *state) hasNew(last *state) bool {
	for object, now := range s.stuck {
		if last.stuck[object].series != now.series {
			return true
		}
	}
	return false
}

func logChanges(log klog.Logger, last, next *state) {
	switch {
	case slices.Equal(last.blind, next.blind):
	case next.blind == nil:
		log.Info("The monitor sees the whole cluster")
	default:
		log.Error(nil, "The monitor is blind", "reasons", next.blind)
	}
}
