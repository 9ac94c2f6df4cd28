package registration

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/history"
	"github.com/registrar/registrar/internal/sidecar/notify"
	"github.com/registrar/registrar/internal/sidecar/regsocket"
	"github.com/registrar/registrar/internal/sidecar/socket"
	"github.com/registrar/registrar/internal/sidecar/socket/mount"
	"github.com/registrar/registrar/pkg/api"
)

// reconciler works toward one state: the kubelet knows this plugin as it is now. An event only updates
// what the reconciler knows. One pass then looks at the socket's path and does what is missing.
// All its fields belong to the goroutine of run.
type reconciler struct {
	*Registrar
	log      klog.Logger
	history  *history.Recorder
	registry *mount.Dir
	tasks    sync.WaitGroup

	// now is the time of this pass. With one time for all decisions, no deadline can pass unseen between two of them.
	now time.Time

	driver DriverState
	// instanceSince is when driver.Instance was first seen.
	instanceSince time.Time
	name          nameState
	socket        *socketState // nil until there is a valid name
	request       *request
	totals        Totals
}

// socketState is everything that belongs to one plugin name, and is dropped when the name changes.
type socketState struct {
	regsocket.Socket
	service *regsocket.Service
	path    string
	setup   *diagnose.Setup
	// desired is what GetInfo should say. service.Info is what it has said since the socket was last created.
	desired regsocket.Info
	// blocked says why the socket cannot be created.
	blocked *Problem

	ownership
	kubelet kubeletState
	node    nodeState
	peer    *peer // nil unless another process has, or just had, the path

	siblingEnded notify.Signal
	stopSiblings context.CancelFunc
}

func newReconciler(ctx context.Context, registrar *Registrar) *reconciler {
	r := &reconciler{Registrar: registrar, log: klog.FromContext(ctx), totals: registrar.Status().Totals}
	r.history = history.NewRecorder(r.log, &registrar.events)
	r.registry = mount.Watch(r.settings.RegistryDir)
	return r
}

// inputs are closed when there is a newer value of something that a pass has read.
type inputs struct{ driver, reports, taints <-chan struct{} }

func (r *reconciler) run(ctx context.Context) error {
	for ctx.Err() == nil {
		driver, driverChanged := r.settings.Driver.State()
		reports, reportsChanged := r.reports.Load()
		taints, taintsChanged := r.taints.Load()
		r.now = time.Now()
		r.setDriver(driver)

		nextPass := r.reconcile(ctx)
		nextRecord := r.updateStatus(r.computeStatus(reports, taints))
		r.wait(ctx, inputs{driverChanged, reportsChanged, taintsChanged}, earliestAfter(r.now, nextPass, nextRecord))
	}
	r.request.decide(errStopping)
	stopping := r.Status()
	stopping.State, stopping.Registered, stopping.Ready = Stopping, false, false
	r.updateStatus(stopping, nil)

	defer r.tasks.Wait()
	r.name.check.stop()
	return r.closeSocket()
}

func (r *reconciler) setDriver(driver DriverState) {
	driver.Instance = instanceOf(driver)
	if driver.Instance != r.driver.Instance {
		r.instanceSince = r.now
	}
	r.driver = driver
}

// instanceOf is never 0, which means "unknown" here. A caller's Driver may never count.
func instanceOf(driver DriverState) uint64 { return driver.Instance + 1 }

// wait blocks until something has happened, and records it. A zero deadline never comes.
func (r *reconciler) wait(ctx context.Context, changed inputs, deadline time.Time) {
	var timeout <-chan time.Time
	if !deadline.IsZero() {
		timeout = time.After(time.Until(deadline))
	}
	s := r.socket
	if s == nil {
		s = &socketState{service: new(regsocket.Service)} // whose nil channels never deliver
	}
	select {
	case <-ctx.Done():
	case <-timeout:
	case <-changed.driver:
	case <-changed.reports:
	case <-changed.taints:
	case <-s.service.PathChanged:
	case event := <-s.service.Events:
		r.handleKubeletEvent(event)
	case update := <-s.peer.updates():
		s.peer.record(update)
	case <-s.siblingEnded:
		// Up to 1.35 the kubelet disconnects a device plugin by name, whichever instance has ended.
		s.kubelet.loseAcceptance(reasonChanged, time.Now())
	case answer := <-s.node.call.done:
		s.node.recordAnswer(answer, r.jitter())
	case answer := <-s.node.read.done:
		s.node.recordCluster(answer, r.jitter())
	case shared := <-r.name.check.done:
		r.name.recordCheck(shared)
	case caller := <-r.requests:
		caller.joined <- r.joinRequest(caller.ctx)
	}
}

// reconcile makes one pass. It returns when the next one is due if nothing happens, or the zero time.
func (r *reconciler) reconcile(ctx context.Context) time.Time {
	r.dropAbandonedRequest()
	r.reconcileName(ctx)
	s := r.socket
	if s == nil {
		return time.Time{}
	}
	r.reconcilePath(ctx)
	deadlines := append(s.kubelet.deadlines(), s.repairAt, s.createRetryAt, s.node.retryAt, s.peer.retryTime(), r.name.checkAt)
	return earliestAfter(r.now, deadlines...)
}

func (r *reconciler) reconcilePath(ctx context.Context) {
	s := r.socket
	s.blocked = nil
	if len(s.path) > socket.MaxPath {
		s.blocked = new(s.setup.ExplainLength(s.path))
		return
	}
	if lost := r.registry.Lost(); lost != "" {
		s.block(problem.New(api.RegistryDirGone, "the registry directory %s %s", r.settings.RegistryDir, lost))
		return
	}

	found := s.Inspect(ctx)
	if found.Kind != regsocket.Missing && found.Kind != regsocket.DeadSocket {
		s.emptySince, s.repairAt = time.Time{}, time.Time{}
	}
	switch found.Kind {
	case regsocket.OwnSocket:
		r.maintain(ctx)
	case regsocket.OtherSocket:
		r.standBy(ctx, found)
	case regsocket.Missing, regsocket.DeadSocket:
		r.repair(found)
	case regsocket.OtherFile:
		s.block(problem.New(api.SocketPathOccupied, "%s is taken by a file that is neither a socket nor the registrar's link; it was not changed", s.path))
	}
}

func (r *reconciler) openSocket(ctx context.Context, info regsocket.Info) {
	service, path := regsocket.NewService(info), r.settings.socketPath(info.Name)
	ctx, cancel := context.WithCancel(ctx)
	s := &socketState{
		Socket:  r.open(path, service),
		service: service,
		path:    path,
		setup: &diagnose.Setup{
			Type: info.Type, Name: info.Name, Socket: path, Endpoint: info.Endpoint, DriverSocket: r.driver.Address, Sidecar: r.settings.Sidecar,
		},
		kubelet:      kubeletState{retryReason: reasonSilent},
		siblingEnded: notify.NewSignal(),
		stopSiblings: cancel,
	}
	if r.settings.traits.BoundToProcess {
		address := cmp.Or(r.driver.Address, info.Endpoint)
		r.tasks.Go(func() { r.system.WatchSiblings(ctx, path, info, address, s.siblingEnded.Raise) })
	}
	r.socket = s
}

func (r *reconciler) closeSocket() error {
	s := r.socket
	if s == nil {
		return nil
	}
	r.socket = nil
	s.stopSiblings()
	s.dropPeer()
	s.node.stop()
	return s.Close()
}

// due says whether a deadline has come. The zero time always has.
func (r *reconciler) due(deadline time.Time) bool { return !r.now.Before(deadline) }
