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
	state := cell{fmt.Sprintf("%s for %s, not ready", status.State, age(status.Since)), red}
	if status.Ready {
		state = cell{fmt.Sprintf("%s for %s, ready", status.State, age(status.Since)), green}
	}
	contact := "has not called"
	if last := status.Kubelet.LastContact; !last.IsZero() {
		contact = fmt.Sprintf("last called %s ago; results: %d", age(last), status.Attempts)
	}
	rows := [][]cell{
		cells("Plugin", strings.TrimSpace(fmt.Sprintf("%s (%s) %s", cmp.Or(status.Name, "no name yet"), status.Type, status.Driver.VendorVersion))),
		{{text: "State"}, state},
		cells("Ready", describeReadiness(status)),
		cells("Driver", describeDriver(status.Driver)),
		cells("Endpoint", status.Endpoint),
		cells("Socket", cmp.Or(status.Socket, "none yet, in "+status.RegistryDir)),
		cells("Kubelet", contact),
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
	if status.State == api.Standby {
		t.line("")
		t.paragraph("", describeStandby(status))
	}
	t.problems(status.Problems)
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

func describeReadiness(status api.Status) string {
	answer := "no"
	if status.Ready {
		answer = "yes"
	}
	if since := status.ReadySince; !since.IsZero() { // an older sidecar does not send it
		answer += fmt.Sprintf(", since %s %s (%s)", clockTime(since), since.Format("MST"), age(since))
	}
	return answer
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
			heading = append(heading, cell{text: "for " + age(found.Since)})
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
