package registration

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

// firstStatus is the snapshot before anything is known.
func firstStatus(s settings) Status {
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
		Totals: Totals{Repairs: map[string]int{
			reasonMissing: 0, reasonDead: 0, reasonRejected: 0, reasonSilent: 0, reasonChanged: 0, reasonRequested: 0,
		}},
	}
}

// countRepair copies the map, since snapshots share it.
func countRepair(t *Totals, reason string) {
	t.Repairs = maps.Clone(t.Repairs)
	t.Repairs[reason]++
}

// describe derives the snapshot from what the machine knows.
func (m *machine) describe(reports map[string][]Problem) Status {
	status := firstStatus(m.settings)
	status.Name = cmp.Or(status.Name, m.driver.Name)
	status.Totals, status.Attempts = m.totals, m.totals.Accepted+m.totals.Rejected
	status.Driver = DriverStatus{
		Address:       m.driver.Address,
		Reachable:     m.driver.Reachable,
		Ready:         m.driver.Ready,
		VendorVersion: m.driver.VendorVersion,
	}
	addProblem(&status, m.driver.Problem)
	addProblem(&status, m.identityProblem())
	if m.post != nil {
		m.describePost(&status)
	}
	for _, source := range slices.Sorted(maps.Keys(reports)) {
		for _, reported := range reports[source] {
			addProblem(&status, &reported)
		}
	}
	status.Ready = status.Registered && m.driver.Ready
	return status
}

func (m *machine) describePost(status *Status) {
	p, k := m.post, &m.post.kubelet
	status.Name, status.Socket, status.SupportedVersions = p.wanted.name, p.path, p.wanted.versions
	status.Kubelet = KubeletStatus{LastContact: k.lastContact, LastError: k.lastError}
	status.Driver.NodeInfo = p.node.latest
	status.Live = p.blocked == nil || p.blocked.Code != api.RegistryDirGone
	status.Registered = k.accepted

	switch {
	case p.blocked == nil && p.peer != nil && p.peer.displaces:
		status.State, status.Registered = Standby, p.peer.registers(p.wanted)
		if note := p.peer.note; note != nil {
			status.Kubelet = KubeletStatus{LastContact: note.LastContact, LastError: note.LastError}
			status.Driver.NodeInfo = *cmp.Or(note.Node, &p.node.latest)
		}
		addProblem(status, p.peer.problem(p.path, p.wanted))
		return
	case k.busy(&m.alarm):
		status.State = Registering
	case k.accepted:
		status.State = Registered
	case k.rejected:
		status.State = Rejected
	case p.holding || m.driver.Reachable:
		status.State = WaitingForKubelet
	}

	addProblem(status, cmp.Or(p.blocked, m.kubeletProblem()))
	if k.accepted && m.driver.Reachable {
		addProblem(status, p.node.problem())
	}
}

// identityProblem says why what the driver told us cannot be advertised.
func (m *machine) identityProblem() *Problem {
	if !m.driver.Reachable {
		return nil
	}
	name := cmp.Or(m.settings.Name, m.driver.Name)
	if err := m.settings.kind.CheckName(name); err != nil {
		return new(problem.New(api.DriverNameInvalid, "Kubernetes refuses the driver's name %q: %v", name, err))
	}
	if len(m.settings.versionsOf(m.driver)) == 0 {
		return new(problem.New(api.DriverNotReady, "the server at %s serves no version of the %s API that we know", m.driver.Address, m.settings.Type).
			WithFix("Check that --plugin-address is the plugin's own socket. If it serves a newer API, name that with --supported-versions."))
	}
	return nil
}

// kubeletProblem explains the kubelet's latest verdict, or the lack of one.
func (m *machine) kubeletProblem() *Problem {
	p, k := m.post, &m.post.kubelet
	var found *Problem
	switch {
	case k.accepted && !m.settings.traits.DialsEndpoint:
		found = p.setup.SuspectEndpoint()
	case p.holding && k.silent(&m.alarm):
		found = new(p.setup.ExplainSilence())
	case k.rejected:
		found = new(p.setup.ExplainRejection(k.lastError, k.instance == m.driver.Instance))
	}
	symptomsOfAbsence := []api.ProblemCode{api.NodeInfoFailed, api.WrongEndpointPath, api.KubeletRejected}
	if found != nil && !m.driver.Reachable && slices.Contains(symptomsOfAbsence, found.Code) {
		return nil
	}
	return found
}

// addProblem lists each code once.
func addProblem(s *Status, found *Problem) {
	if found != nil && problem.Find(s.Problems, found.Code) == nil {
		s.Problems = append(s.Problems, *found)
	}
}

// show makes a snapshot public: to readers, to the log, to a peer that stands by, and to callers of Reregister.
func (m *machine) show(status Status) {
	previous := m.status.Get()
	status.Problems = slices.Clone(status.Problems)
	for i, found := range status.Problems {
		status.Problems[i] = m.hooks.Sidecar.Adapt(problem.Classify(found))
	}
	if wake := m.journal.Observe(previous, &status, nil); !wake.IsZero() {
		m.alarm.due(wake)
	}
	if !reflect.DeepEqual(previous, status) {
		m.status.Store(status)
	}
	if p := m.post; p != nil {
		next := m.noteForPeers()
		p.desk.note.Update(func(old *note) (*note, bool) { return next, !reflect.DeepEqual(old, next) })
	}
	m.settleRequest()
}

func (m *machine) noteForPeers() *note {
	p, k := m.post, &m.post.kubelet
	if !p.holding {
		return nil
	}
	return &note{
		Registered:  k.accepted,
		InFlight:    k.busy(&m.alarm),
		Node:        p.node.registered,
		LastContact: k.lastContact,
		LastError:   k.lastError,
		Problem:     m.kubeletProblem(),
	}
}
