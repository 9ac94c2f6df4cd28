package registration

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// firstStatus is the snapshot before anything is known.
func firstStatus(s settings) Status {
	repairs := map[string]int{}
	for _, why := range []reason{reasonMissing, reasonDead, reasonRejected, reasonSilent, reasonChanged, reasonRequested} {
		repairs[string(why)] = 0
	}
	return Status{
		Name:              s.Name,
		Type:              s.Type,
		State:             WaitingForDriver,
		Since:             time.Now(),
		Live:              true,
		RegistryDir:       s.RegistryDir,
		Endpoint:          s.Endpoint,
		SupportedVersions: append([]string{}, s.versionsOf(DriverState{})...),
		Problems:          []Problem{},
		Totals:            Totals{Repairs: repairs},
	}
}

// withRepair copies the map, because snapshots share it.
func withRepair(t Totals, why reason) Totals {
	t.Repairs = maps.Clone(t.Repairs)
	t.Repairs[string(why)]++
	return t
}

// computeStatus derives the snapshot from what the reconciler knows. It also returns the problems that others hide.
func (r *reconciler) computeStatus(reports map[string][]Problem, taints []api.TaintStatus) (_ Status, symptoms []Problem) {
	status := firstStatus(r.settings)
	status.Name, status.StartupTaints = cmp.Or(status.Name, r.driver.Name), taints
	status.Totals, status.Attempts = r.totals, r.totals.Accepted+r.totals.Rejected
	status.Driver = DriverStatus{Address: r.driver.Address, Reachable: r.driver.Reachable, Ready: r.driver.Ready, VendorVersion: r.driver.VendorVersion}
	r.addProblems(&status, r.driver.Problem, r.identityProblem())
	if r.socket != nil {
		r.addSocketStatus(&status)
	}
	status.Ready = status.Registered && r.driver.Ready
	status.Live = !slices.ContainsFunc(status.Problems, problem.FailsLiveness)
	status.Problems, symptoms = problem.SplitSymptoms(status.Problems)

	// Last, because a caller's problems change nothing else.
	for _, source := range slices.Sorted(maps.Keys(reports)) {
		for _, reported := range reports[source] {
			r.addProblems(&status, &reported)
		}
	}
	return status, symptoms
}

func (r *reconciler) addSocketStatus(status *Status) {
	s, k := r.socket, &r.socket.kubelet
	status.Name, status.Socket, status.SupportedVersions = s.desired.Name, s.path, s.desired.Versions
	status.Kubelet = KubeletStatus{LastContact: k.lastContact, LastError: k.lastError}
	status.Driver.NodeInfo = s.node.latest
	status.Registered = k.result == resultAccepted

	switch {
	case s.owner == ownerPeer:
		status.State = Standby
	case k.inProgress(r.now):
		status.State = Registering
	case k.result == resultAccepted:
		status.State = Registered
	case k.result == resultRejected:
		status.State = Rejected
	case s.owner == ownerSelf || r.driver.Reachable:
		status.State = WaitingForKubelet
	}

	if s.owner == ownerPeer {
		r.addStandbyStatus(status)
	} else {
		r.addProblems(status, cmp.Or(s.blocked, s.gaveBack, r.kubeletProblem()))
	}
	if k.result == resultAccepted && r.driver.Reachable {
		r.addProblems(status, r.nodeProblem())
	}
	for _, warning := range s.setup.Warnings() {
		r.addProblems(status, &warning)
	}
}

// addStandbyStatus shows the owner's registration as ours, if it is the one that we want.
func (r *reconciler) addStandbyStatus(status *Status) {
	s, p := r.socket, r.socket.peer
	if owner := p.Status; owner != nil {
		status.Kubelet = KubeletStatus{LastContact: owner.LastContact, LastError: owner.LastError}
		status.Driver.NodeInfo = *cmp.Or(owner.Node, &s.node.latest)
	}
	switch {
	case s.gaveBack != nil && p.differs(s.desired):
		r.addProblems(status, s.gaveBack)
	case r.name.former != "":
		// The other installation's registrar came too late for us to keep our name.
		r.addProblems(status, sharedEndpoint(s.desired.Endpoint, s.desired.Name, r.name.former))
	default:
		// A successor that cannot take over is not ready, so that the rollout stops and the predecessor stays.
		status.Registered = s.hasOwned && p.registers(s.desired)
		r.addProblems(status, s.blocked, p.problem(s.path, s.desired))
	}
}

// kubeletProblem explains the kubelet's last result, or why there is none.
func (r *reconciler) kubeletProblem() *Problem {
	s, k := r.socket, &r.socket.kubelet
	var rejection *Problem
	if k.result == resultRejected {
		rejection = new(r.explainRejection())
	}
	switch age, _ := k.runningFor(r.now); {
	// A NodeGetInfo that keeps timing out stays one problem through the retries.
	case age >= slowHandshake && (rejection == nil || rejection.Code != api.NodeInfoFailed):
		return new(r.explainSlowHandshake())
	case k.result == resultAccepted && !r.settings.traits.DialsEndpoint:
		return s.setup.SuspectEndpoint()
	case s.owner == ownerSelf && k.silent(r.now):
		return new(s.setup.ExplainSilence())
	}
	return rejection
}

func (r *reconciler) explainRejection() Problem {
	k := &r.socket.kubelet
	return r.socket.setup.ExplainRejection(k.lastError, k.instance == r.driver.Instance)
}

func (r *reconciler) explainSlowHandshake() Problem {
	if r.settings.traits.HasNodeInfo {
		return problem.New(api.NodeInfoSlow, "the kubelet is waiting for NodeGetInfo: it began to register the driver over %s ago", slowHandshake)
	}
	return problem.New(api.DriverSlow, "the kubelet is waiting for the plugin at %s: it began to register it over %s ago", r.settings.Endpoint, slowHandshake).
		WithFix("Read the plugin's log to see what its first call is waiting for.")
}

// addProblems lists each code once, and skips nil.
func (r *reconciler) addProblems(status *Status, problems ...*Problem) {
	for _, p := range problems {
		if p != nil && problem.Find(status.Problems, p.Code) == nil {
			status.Problems = append(status.Problems, r.settings.Sidecar.Adapt(problem.Classify(*p)))
		}
	}
}

// updateStatus gives a snapshot to the log, to readers, to sidecars in standby and
// to callers of Reregister. It returns when the log needs another pass, or the zero time.
func (r *reconciler) updateStatus(status Status, symptoms []Problem) time.Time {
	previous := r.Status()
	status.Problems = slices.Clone(status.Problems)
	nextRecord := r.history.Observe(previous, &status, symptoms)
	if !reflect.DeepEqual(previous, status) {
		r.status.Store(status)
	}
	if s := r.socket; s != nil {
		next := r.ownerStatus()
		s.service.Status.Update(func(old *regsocket.OwnerStatus) (*regsocket.OwnerStatus, bool) {
			return next, !reflect.DeepEqual(old, next)
		})
	}
	r.finishRequest()
	return nextRecord
}

func (r *reconciler) ownerStatus() *regsocket.OwnerStatus {
	s, k := r.socket, &r.socket.kubelet
	if s.owner != ownerSelf {
		return nil
	}
	return &regsocket.OwnerStatus{
		Registered:  k.result == resultAccepted,
		InFlight:    k.inProgress(r.now),
		Node:        s.node.accepted,
		LastContact: k.lastContact,
		LastError:   k.lastError,
		Problem:     r.kubeletProblem(),
	}
}
