package registration

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/histogram"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// firstStatus is the snapshot before anything is known.
func firstStatus(s settings) api.Status {
	repairs := map[string]int{}
	for _, why := range []reason{reasonMissing, reasonDead, reasonRejected, reasonSilent, reasonChanged, reasonRequested} {
		repairs[string(why)] = 0
	}
	now := time.Now()
	return api.Status{
		Name:              s.Name,
		Type:              s.Type,
		State:             api.WaitingForDriver,
		Since:             now,
		ReadySince:        now,
		Live:              true,
		RegistryDir:       s.RegistryDir,
		Endpoint:          s.Endpoint,
		SupportedVersions: append([]string{}, s.versionsOf(api.DriverState{})...),
		Problems:          []api.Problem{},
		Totals:            withDurations(api.Totals{Repairs: repairs}, histogram.Seconds{}),
	}
}

func withDurations(t api.Totals, durations histogram.Seconds) api.Totals {
	t.DurationCount, t.DurationSum, t.DurationBuckets = durations.Read()
	return t
}

// withRepair copies the map, because snapshots share it.
func withRepair(t api.Totals, why reason) api.Totals {
	t.Repairs = maps.Clone(t.Repairs)
	t.Repairs[string(why)]++
	return t
}

// computeStatus derives the snapshot from what the reconciler knows. It also returns the problems that others hide.
func (r *reconciler) computeStatus(seen observation, blocked, linkProblem *api.Problem) (_ api.Status, symptoms []api.Problem) {
	status := firstStatus(r.settings)
	status.Name = cmp.Or(status.Name, r.driver.Name)
	status.Totals, status.Attempts = r.totals, r.totals.Accepted+r.totals.Rejected
	status.Driver = api.DriverStatus{Address: r.driver.Address, Reachable: r.driver.Reachable, Ready: r.driver.Ready, VendorVersion: r.driver.VendorVersion}
	addProblems(&status, r.driver.Problem, r.identityProblem(), linkProblem)
	if r.socket != nil {
		r.addSocketStatus(&status, seen, blocked)
		status.Ready = status.Registered && r.driver.Ready && linkWorks(r.socket.state, seen) && !seen.node.CannotMount
	}
	status.Problems, symptoms = problem.SplitSymptoms(status.Problems)
	r.overlay.Apply(&status) // after that, because the program's problems hide nothing
	status.Live = !slices.ContainsFunc(status.Problems, problem.FailsLiveness)
	return status, symptoms
}

func (r *reconciler) addSocketStatus(status *api.Status, seen observation, blocked *api.Problem) {
	s, k := r.socket, &r.socket.kubelet
	status.Name, status.Socket, status.SupportedVersions = s.desired.Name, s.path, s.desired.Versions
	status.Kubelet = r.kubeletStatus(seen, blocked)
	status.Driver.NodeInfo = s.node.Latest()
	status.Registered = k.result == resultAccepted && s.hasOwned && s.unverified == nil

	switch {
	case s.owner == ownerPeer:
		status.State = api.Standby
	case k.inProgress(seen.now):
		status.State = api.Registering
	case k.result == resultAccepted:
		status.State = api.Registered
	case k.result == resultRejected:
		status.State = api.Rejected
	case s.owner == ownerSelf || r.driver.Reachable:
		status.State = api.WaitingForKubelet
	}

	if s.owner == ownerPeer {
		r.addStandbyStatus(status, seen.peer, blocked)
	} else {
		addProblems(status, cmp.Or(blocked, s.configRejection, r.kubeletProblem(seen.now), s.unverified))
	}
	if k.result == resultAccepted {
		addProblems(status, seen.node.Problem)
	}
	for _, warning := range s.setup.Warnings() {
		addProblems(status, &warning)
	}
}

func (r *reconciler) kubeletStatus(seen observation, blocked *api.Problem) api.KubeletStatus {
	s, k := r.socket, &r.socket.kubelet
	status := api.KubeletStatus{LastContact: k.lastContact, LastError: k.lastError}
	if k.rejectedAt.After(k.lastContact) { // we learned of the rejection in standby
		status.LastContact, status.CalledPod = k.rejectedAt, r.Status().Kubelet.CalledPod
	}
	switch next := k.nextAttempt(); {
	case s.owner == ownerSelf && next.After(seen.now) && !k.inProgress(seen.now):
		status.NextAttempt = next
	case s.owner == ownerNone && k.result == resultRejected && forecastOf(s.state, seen) != mayPass && blocked == nil:
		status.Withdrawn, status.NextAttempt = true, k.tryAnywayAt(rejectedForOutage(s.state, seen))
	}
	return status
}

// addStandbyStatus shows the owner's registration as ours, if it is the one that we want.
func (r *reconciler) addStandbyStatus(status *api.Status, p peer.Peer, blocked *api.Problem) {
	s := r.socket
	if owner := p.Status; owner != nil {
		status.OwnerPod = owner.Pod
		status.Kubelet = api.KubeletStatus{LastContact: owner.LastContact, CalledPod: owner.Pod, LastError: owner.LastError}
		status.Driver.NodeInfo = *cmp.Or(owner.Node, &status.Driver.NodeInfo)
	}
	switch former := r.name.Former(); {
	case s.yields() != nil:
		addProblems(status, s.yields())
	case former != "":
		// The other installation's registrar came too late for us to keep our name.
		addProblems(status, sharedEndpoint(s.desired.Endpoint, s.desired.Name, former))
	default:
		// A successor that cannot take over is not ready, so that the rollout stops and the predecessor stays.
		status.Registered = s.hasOwned && p.Registers(s.desired)
		addProblems(status, blocked, p.Problem(s.path, s.desired))
	}
}

// kubeletProblem explains the kubelet's last result, or why there is none.
func (r *reconciler) kubeletProblem(now time.Time) *api.Problem {
	s, k := r.socket, &r.socket.kubelet
	var rejection *api.Problem
	if k.result == resultRejected {
		rejection = new(r.explainRejection())
		// While our socket is withdrawn, only we can see the driver's error change. The kubelet's copy of a long error is cut.
		if err := s.node.CallError(); s.owner == ownerNone && rejection.Code == api.NodeInfoFailed && err != nil && !strings.Contains(k.lastError, fmt.Sprintf("%.900s", err)) {
			rejection = new(problem.New(api.NodeInfoFailed, "the kubelet rejected the driver, and NodeGetInfo still fails: %v", err))
		}
	}
	switch age, _ := k.runningFor(now); {
	// A NodeGetInfo that keeps timing out stays one problem through the retries.
	case age >= slowHandshake && (rejection == nil || rejection.Code != api.NodeInfoFailed):
		return new(r.explainSlowHandshake())
	case k.result == resultAccepted && !r.settings.traits.DialsEndpoint:
		return s.setup.SuspectEndpoint()
	case s.owner == ownerSelf && k.silent(now):
		return new(s.setup.ExplainSilence())
	}
	return rejection
}

func (r *reconciler) explainRejection() api.Problem {
	k := &r.socket.kubelet
	return r.socket.setup.ExplainRejection(k.lastError, k.instance == r.driver.Instance)
}

func (r *reconciler) explainSlowHandshake() api.Problem {
	if r.settings.traits.HasNodeInfo {
		return problem.New(api.NodeInfoSlow, "the kubelet is waiting for NodeGetInfo: it began to register the driver over %s ago", slowHandshake)
	}
	return problem.New(api.DriverSlow, "the kubelet is waiting for the plugin at %s: it began to register it over %s ago", r.settings.Endpoint, slowHandshake).
		WithFix("Read the plugin's log to see what its first call is waiting for.")
}

// addProblems lists each code once, and skips nil.
func addProblems(status *api.Status, problems ...*api.Problem) {
	for _, p := range problems {
		if p != nil && problem.Find(status.Problems, p.Code) == nil {
			status.Problems = append(status.Problems, problem.Classify(*p))
		}
	}
}

// publish gives a snapshot to the log, to readers and to sidecars in standby.
// It returns when the log needs another pass, or the zero time.
func (r *reconciler) publish(status api.Status, symptoms []api.Problem, now time.Time) time.Time {
	previous := r.Status()
	status.Problems = slices.Clone(status.Problems)
	nextRecord := r.history.Observe(previous, &status, symptoms)
	if !reflect.DeepEqual(previous, status) {
		r.status.Store(status)
	}
	if s := r.socket; s != nil {
		next := r.ownerStatus(now)
		s.service.Status.Update(func(old *regsocket.OwnerStatus) (*regsocket.OwnerStatus, bool) {
			return next, !reflect.DeepEqual(old, next)
		})
	}
	return nextRecord
}

func (r *reconciler) ownerStatus(now time.Time) *regsocket.OwnerStatus {
	s, k := r.socket, &r.socket.kubelet
	if s.owner != ownerSelf {
		return nil
	}
	return &regsocket.OwnerStatus{
		Registered:  k.result == resultAccepted,
		InFlight:    k.inProgress(now),
		Node:        s.node.Accepted(),
		DriverDir:   r.driverDir(),
		LastContact: k.lastContact,
		LastError:   k.lastError,
		Problem:     r.kubeletProblem(now),
		Pod:         r.overlay.Pod,
	}
}
