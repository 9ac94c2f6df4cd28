package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

const recentEvents = 8

func (t *terminal) overview(o overview) {
	status := o.Items[0]
	state := cell{fmt.Sprintf("%s for %s", status.State, age(status.Since)), red}
	switch {
	case !status.Stopping.Until.IsZero():
		state = cell{state.text + ", and stopping", yellow}
	case status.Ready:
		state = cell{state.text + ", ready", green}
	default:
		state.text += ", not ready"
	}
	rows := [][]cell{
		cells("Plugin", strings.TrimSpace(fmt.Sprintf("%s (%s) %s", cmp.Or(status.Name, "no name yet"), status.Type, status.Driver.VendorVersion))),
		{{text: "State"}, state},
		cells("Ready", describeReadiness(status)),
		cells("Driver", describeDriver(status.Driver)),
		cells("Endpoint", status.Endpoint),
		cells("Socket", cmp.Or(status.Socket, "none yet, in "+status.RegistryDir)),
		cells("Kubelet", describeKubelet(status)),
	}
	if status.Pod != "" {
		rows = append(rows, cells("Pod", status.Pod))
	}
	if status.NodeName != "" {
		rows = append(rows, cells("Node", status.NodeName))
	}
	for _, taint := range status.StartupTaints {
		rows = append(rows, cells("Taint", taint.Key+": "+string(taint.State)))
	}
	t.table(rows...)
	if stopping := status.Stopping; !stopping.Until.IsZero() {
		t.note("This sidecar was told to stop at %s. It stays for its driver's last unmounts, until %s at the latest.", clockTime(stopping.Since), clockTime(stopping.Until))
	}
	if status.State == api.Standby {
		t.note("%s", describeStandby(status))
	}
	t.problems(status.Problems)
	if !status.Kubelet.NextAttempt.IsZero() {
		t.note("%s", describeNextAttempt(status.Kubelet))
	}
	t.kubeletError(status.Kubelet.LastError)
	if len(o.Events) > 0 {
		t.line("")
		events := slices.SortedStableFunc(slices.Values(o.Events), func(a, b api.Event) int { return listedAt(a).Compare(listedAt(b)) })
		t.events(events[max(0, len(events)-recentEvents):])
	}
	if slices.ContainsFunc(o.Events, func(e api.Event) bool { return strings.HasSuffix(e.Message, "-> "+string(api.Standby)) }) {
		t.line("What the kubelet told another sidecar during standby is in that sidecar's history.")
	}
}

// describeReadiness does not claim to know when an outage began: the driver is probed only while something asks.
func describeReadiness(status api.Status) string {
	answer := "no, first noticed at"
	if status.Ready {
		answer = "yes, since"
	}
	return fmt.Sprintf("%s %s %s (%s)", answer, clockTime(status.ReadySince), status.ReadySince.Format("MST"), age(status.ReadySince))
}

func describeKubelet(status api.Status) string {
	switch k := status.Kubelet; {
	case k.LastContact.IsZero():
		return "has not called"
	case k.CalledPod != "":
		return fmt.Sprintf("last called the pod %s %s ago; results here: %d", k.CalledPod, age(k.LastContact), status.Attempts)
	default:
		return fmt.Sprintf("last called %s ago; results: %d", age(k.LastContact), status.Attempts)
	}
}

func describeNextAttempt(k api.KubeletStatus) string {
	if k.Withdrawn {
		return "The registration socket is withdrawn, so that the kubelet's backoff does not grow. The next attempt comes when the fault ends, or at " + clockTime(k.NextAttempt) + "."
	}
	return "The kubelet will try again at about " + clockTime(k.NextAttempt) + "."
}

func describeStandby(status api.Status) string {
	owner := "Another process on this node"
	if status.OwnerPod != "" {
		owner = "The sidecar of the pod " + status.OwnerPod
	}
	if status.Registered {
		return owner + " has the registration. This sidecar takes over when that one stops."
	}
	return owner + " has the registration socket. This sidecar's driver does not count as registered."
}

func describeDriver(driver api.DriverStatus) string {
	facts := []string{driver.Address}
	switch {
	case !driver.Reachable:
		facts = append(facts, "not reachable")
	case !driver.Ready:
		facts = append(facts, "not ready")
	}
	if driver.NodeID != "" {
		facts = append(facts, "node ID "+driver.NodeID)
	}
	if driver.MaxVolumes > 0 {
		facts = append(facts, fmt.Sprintf("up to %d volumes", driver.MaxVolumes))
	}
	for _, key := range slices.Sorted(maps.Keys(driver.Topology)) {
		facts = append(facts, key+"="+driver.Topology[key])
	}
	return strings.Join(facts, ", ")
}

// newEvents shows the events that an earlier overview lacks. A higher count alone does not make an event new.
func (t *terminal) newEvents(earlier, current overview) {
	t.events(slices.DeleteFunc(slices.Clone(current.Events), func(event api.Event) bool {
		return slices.ContainsFunc(earlier.Events, func(old api.Event) bool { return old.Time.Equal(event.Time) && old.Message == event.Message })
	}))
}

func (t *terminal) events(events []api.Event) {
	for _, event := range events {
		t.line("%s  %-14s  %s%s", clockTime(listedAt(event)), event.Reason, event.Message, describeEpisode(event))
	}
}

// listedAt is the start of a problem, and the latest repeat of anything else. So the last change of state leads to the present one.
func listedAt(event api.Event) time.Time {
	if event.Code == "" && event.Count > 1 {
		return event.LastTime
	}
	return event.Time
}

// describeEpisode says how often and for how long an event happened. It is empty for a single moment.
func describeEpisode(event api.Event) string {
	var facts []string
	if event.Count > 1 {
		facts = append(facts, fmt.Sprintf("%d times", event.Count))
	}
	switch {
	case event.Ongoing:
		facts = append(facts, "ongoing")
	case !listedAt(event).Equal(event.Time):
		facts = append(facts, "first at "+clockTime(event.Time))
	case event.LastTime.Sub(event.Time) >= time.Second:
		facts = append(facts, "until "+clockTime(event.LastTime))
	}
	if len(facts) == 0 {
		return ""
	}
	return " (" + strings.Join(facts, ", ") + ")"
}

// clockTime has the date too, unless it is today's.
func clockTime(t time.Time) string {
	if t.Format(time.DateOnly) == time.Now().In(t.Location()).Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

func (t *terminal) problems(problems []api.Problem) {
	for _, found := range problems {
		heading := []cell{{string(found.Code), red}}
		if found.Severity == api.SeverityWarning {
			heading = []cell{{string(found.Code) + " (warning)", yellow}}
		}
		if !found.Since.IsZero() {
			heading = append(heading, cell{text: "first noticed " + age(found.Since) + " ago"})
		}
		t.line("")
		t.table(heading)
		t.paragraph("  What: ", found.Message)
		t.paragraph("  Fix:  ", found.Fix)
		if found.Command != "" {
			t.line("        %s", found.Command) // alone and unwrapped, so that it can be copied
		}
	}
}

func (t *terminal) kubeletError(verbatim string) {
	if verbatim != "" {
		t.line("")
		t.line("Kubelet error: %s", verbatim)
	}
}

func (t *terminal) doctorReport(report api.DoctorReport) {
	colors := map[api.CheckResult]color{api.CheckPass: green, api.CheckFail: red, api.CheckWarn: yellow}
	var rows [][]cell
	var problems []api.Problem
	for _, check := range report.Checks {
		rows = append(rows, append([]cell{{string(check.Result), colors[check.Result]}}, cells(check.Name, check.Detail)...))
		problems = append(problems, check.Problems...)
	}
	t.table(rows...)
	t.problems(problems)
	t.kubeletError(report.KubeletError)
}

func (t *terminal) plugins(report api.PluginsReport) {
	if len(report.Items) == 0 {
		t.line("There are no plugin sockets in the registry.")
	} else {
		rows := [][]cell{cells("STATE", "SOCKET", "TYPE", "NAME", "ENDPOINT")}
		for _, item := range report.Items {
			state := cell{string(item.State), red}
			if item.State == api.SocketLive {
				state.color = green
			}
			rows = append(rows, append([]cell{state},
				cells(item.Socket, cmp.Or(string(item.Type), "-"), cmp.Or(item.Name, "-"), cmp.Or(item.Endpoint, "-"))...))
		}
		t.table(rows...)
	}
	t.problems(report.Problems)
}

func age(since time.Time) string { return time.Since(since).Round(time.Second).String() }
