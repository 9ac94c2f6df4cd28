package plugins

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
	"github.com/registrar/registrar/internal/shared/text"
)

var (
	errorWords = regexp.MustCompile(`(?i)^[EF]\d{4} |\b(err|error|fail|failed|failure|busy|cannot|could not|unable|denied|timed out|forbidden|panic|fatal)\b`)
	// warningWords mark a line that is a lead if it is recent, but never a cause.
	warningWords = regexp.MustCompile(`(?i)^W\d{4} |\b(warn|warning|unauthorized|refused|not found|no such|invalid|exceeded|unreachable|still connecting)\b`)
	// noError is how drivers log a call that has succeeded.
	noError = regexp.MustCompile(`(?i)\berr(or)?"?[:= ]+"?(<nil>|nil|null|"")`)
	podPath = regexp.MustCompile(`[/\\]pods[/\\]+([-0-9a-f]{32,36})`)
)

// maxRepeats is how often a line must occur to rank highest. Only that many are saved.
const maxRepeats = 3

// Topic is what to look for in a log.
type Topic struct {
	// PodUID, if set, also rules out the lines about other pods.
	PodUID string
	// Names are the volume's handle, and its other names.
	Names []string
	// Known, if set, rules out the lines that only repeat this error.
	Known string
	// Since is the time from which a line is recent.
	Since time.Time
}

func (t Topic) isNamedIn(line string) bool {
	return slices.ContainsFunc(append([]string{t.PodUID}, t.Names...), func(name string) bool { // vol-1 is not in vol-10
		return name != "" && strings.Contains(line, name) && regexp.MustCompile(`(^|[^-\w])`+regexp.QuoteMeta(name)+`($|[^-\w])`).MatchString(line)
	})
}

// repeatsKnown is false for a line that goes on with a reason. It ignores backslashes, with which a structured log escapes quotes.
func (t Topic) repeatsKnown(line string) bool {
	_, rest, found := strings.Cut(strings.ReplaceAll(line, `\`, ""), strings.ReplaceAll(t.Known, `\`, ""))
	return t.Known != "" && found && !strings.HasPrefix(rest, ": ") && !strings.HasPrefix(rest, ", ")
}

// LogError is the line of one container's log that says the most about a topic.
type LogError struct {
	report.Evidence
	Command report.Command
	// Recent is true for an error, and no mere warning, since the topic's time. Named is true if the line is also about the topic.
	Recent, Named bool
	Repeats       int

	rank int
	// indexes are the lines that lead to this result.
	indexes []int
}

// findError prefers recent lines, then those about the topic, then those that repeat, and then the latest.
// A call that hangs logs no error, so the last mention of the topic is the last resort.
func (t Topic) findError(lines []string) (best LogError) {
	isError := func(line string) bool { return errorWords.MatchString(noError.ReplaceAllString(line, "")) }
	occurrences := map[string][]int{}
	for i, raw := range lines {
		at, line := sidecarlog.CutTime(raw)
		failed, recent, pod := isError(line), at.IsZero() || !at.Before(t.Since), podPath.FindStringSubmatch(line)
		switch {
		case pod != nil && t.PodUID != "" && pod[1] != t.PodUID, t.repeatsKnown(line):
			continue
		case failed, recent && warningWords.MatchString(line):
		case best.rank <= 1 && t.isNamedIn(line) && !strings.Contains(strings.ToLower(line), "secret"): // a request can hold credentials
			best = LogError{Evidence: report.Evidence{Time: at, Text: line}, rank: 1, indexes: []int{i}}
			continue
		default:
			continue
		}
		key := report.GroupingKey(line)
		occurrences[key] = append(occurrences[key][max(len(occurrences[key])-maxRepeats+1, 0):], i)
		e := LogError{Evidence: report.Evidence{Time: at, Text: line}, Recent: recent && failed, Repeats: len(occurrences[key]), indexes: occurrences[key]}
		if e.Named = e.Recent && t.isNamedIn(line); !e.Named && e.Recent && i > 0 {
			// Many drivers log the request, and then an error that names nothing.
			if _, request := sidecarlog.CutTime(lines[i-1]); !isError(request) && t.isNamedIn(request) {
				e.Named, e.indexes = true, append([]int{i - 1}, e.indexes...)
			}
		}
		switch {
		case e.Named:
			e.rank = 3 * maxRepeats
		case e.Recent:
			e.rank = maxRepeats + 1 + e.Repeats
		case recent:
			e.rank = 1 + e.Repeats
		}
		if e.rank >= best.rank {
			best = e
		}
	}
	return best
}

// LogErrors returns the most telling error of each container that has one, the best first. Unless all is set, it reads only
// the driver and a controller's role. Kubernetes records no Event for an unmount that fails, so a log is the only evidence.
func (inv *Inventory) LogErrors(pod *Pod, topic Topic, all bool) (found []LogError) {
	if pod == nil {
		return nil
	}
	// The sidecars of a controller's other roles repeat errors about other objects.
	otherRoles := slices.Collect(maps.Values(controllerRoles(&pod.object.Spec)))
	for _, c := range containers(&pod.object.Spec) {
		main := slices.Contains(pod.driverContainers(), c.Name) || pod.plugin == nil && c.Name == pod.registrar
		if !main && !all {
			continue
		}
		var e LogError
		query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: c.Name}
		_, _ = inv.view.Log(query, func(lines []string) []int { // the view records the gap
			e = topic.findError(lines)
			return e.indexes
		})
		if e.Text != "" && (main || e.Named || e.rank > 1 && e.Repeats > 1 && !slices.Contains(otherRoles, c.Name)) {
			e.Source, e.Command = "log of "+c.Name+" in "+pod.String(), pod.logsCommand(c.Name)
			e.Text = text.Clip(e.Text, text.MaxLen/2)
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b LogError) int { return b.rank - a.rank })
	return found
}

// Exits says how each container of the pod last ended, if that was since the given time and no success.
func (inv *Inventory) Exits(pod *Pod, since time.Time) (exits []report.Evidence) {
	for _, status := range Statuses(pod.object) {
		exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		if exit == nil || exit.FinishedAt.Time.Before(since) || exit.ExitCode == 0 && status.State.Terminated != nil {
			continue
		}
		how, _ := inv.killer(pod, status.Name, exit)
		log, _ := inv.readLog(pod, status.Name, status.State.Running != nil) // the view records the gap
		exits = append(exits, report.Evidence{
			Source: "container " + status.Name + " of " + pod.String(), Time: exit.FinishedAt.Time,
			Text: withLastLine(report.Finding{Message: cmp.Or(how, describeExit(exit))}, log).Message,
		})
	}
	return exits
}

// Died returns why the driver's container ended at about that time, or nil.
func (inv *Inventory) Died(pod *Pod, at time.Time, slack time.Duration) *report.Finding {
	for _, status := range Statuses(pod.object) {
		exit := status.LastTerminationState.Terminated
		if exit != nil && slices.Contains(pod.driverContainers(), status.Name) && exit.FinishedAt.Sub(at).Abs() <= slack {
			crashed := *pod
			crashed.stopped = &stop{container: status.Name, reason: describeExit(exit), exit: exit, crashed: true, restarted: true}
			return new(inv.explainCrash(&crashed, "the driver's pod "+pod.String()))
		}
	}
	return nil
}

// explainCrash says who ended the container that has stopped, and adds the last line of its log.
func (inv *Inventory) explainCrash(pod *Pod, subject string) report.Finding {
	f, stopped := pod.notRunning(subject), pod.stopped
	if how, fix := inv.killer(pod, stopped.container, stopped.exit); how != "" {
		f.Message, f.Fix = "the container "+stopped.container+" of "+subject+" "+how, fix
	}
	log, _ := inv.readLog(pod, stopped.container, stopped.restarted) // the view records the gap
	return withLastLine(f, log)
}

// killer returns who ended a container and the fix, or "" if the container exited by itself.
func (inv *Inventory) killer(pod *Pod, container string, exit *corev1.ContainerStateTerminated) (how, fix string) {
	if exit == nil {
		return "", ""
	}
	all := containers(&pod.object.Spec)
	if exit.Reason == "OOMKilled" {
		i := slices.IndexFunc(all, func(c *corev1.Container) bool { return c.Name == container && !c.Resources.Limits.Memory().IsZero() })
		if i < 0 {
			return "was killed for lack of memory (OOMKilled)", "Give the container a larger memory request and limit, or free memory on the node."
		}
		return fmt.Sprintf("was killed at its memory limit of %s (OOMKilled)", all[i].Resources.Limits.Memory()), "Raise the container's memory limit."
	}
	events := inv.eventsOf(pod.object)
	killing := events.Latest(func(e cluster.Event) bool {
		return e.Reason == "Killing" && strings.HasPrefix(e.Message, "Container "+container+" failed ")
	})
	if killing == nil || killing.Last.Before(exit.StartedAt.Add(-shortRun)) {
		return "", ""
	}
	how, fix = "was killed by the kubelet, because its probe fails", "Find out why the probe fails. If the container is only slow, give the probe more time."
	probe := events.Latest(func(e cluster.Event) bool {
		return e.Reason == "Unhealthy" && !strings.HasPrefix(e.Message, "Readiness")
	})
	if probe == nil {
		return how, fix
	}
	i := slices.IndexFunc(all, func(c *corev1.Container) bool { return strings.Contains(c.Name+imageName(c), "liveness") })
	if i >= 0 && all[i].Name != container && strings.Contains(probe.Message, "connection refused") {
		how += ": the container " + all[i].Name + " does not serve the probe's port"
		fix = "Read the log of " + all[i].Name + ". It opens the port only once it has reached the driver's socket, and the probe must use that port."
	}
	return how + " (" + probe.Message + ")", fix
}

// StoppedNeighbors describes the other pods that do not run in a namespace of the driver. Many drivers have helpers there.
func (inv *Inventory) StoppedNeighbors(pod *Pod, query cluster.Query) (stopped []report.Evidence) {
	for _, other := range cluster.ListIfReadable(inv.view, cluster.Pods, query) {
		isUser := slices.ContainsFunc(other.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.CSI != nil
		})
		if other.Namespace != pod.Namespace || other.Name == pod.Name || Ended(other) || isUser {
			continue
		}
		if p := newPod(other, nil, registration{}); p.Stopped() {
			stopped = append(stopped, report.Evidence{Source: "pod " + p.String(), Time: p.since, Text: p.notRunning("this pod").Message})
		}
	}
	return stopped
}
