package plugins

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
	"github.com/registrar/registrar/internal/shared/text"
)

var (
	errorWords = regexp.MustCompile(`(?i)^[EF]\d{4} |\b(err|error|fail|failed|failure|busy|cannot|could not|unable|denied|timed out)\b`)
	// noError is how drivers log a call that has succeeded.
	noError = regexp.MustCompile(`(?i)\berr(or)?"?[:= ]+"?(<nil>|nil|null|"")`)
	podPath = regexp.MustCompile(`[/\\]pods[/\\]+([-0-9a-f]{32,36})`)
)

// Subject is what a line of a driver's log must be about.
type Subject struct {
	// PodUID, if set, also rules out the lines about other pods.
	PodUID string
	// Names are the volume's handle, and its other names.
	Names []string
	// Like, if set, also selects the lines that name nothing.
	Like *regexp.Regexp
	// Known, if set, rules out the lines that only repeat this error.
	Known string
	Since time.Time
}

func (s Subject) matches(line string) bool {
	if pod := podPath.FindStringSubmatch(line); pod != nil && s.PodUID != "" && pod[1] != s.PodUID {
		return false
	}
	if s.Known != "" && strings.Contains(line, s.Known) {
		return false
	}
	return s.Like != nil && s.Like.MatchString(line) || hasWord(line, s.PodUID) ||
		slices.ContainsFunc(s.Names, func(name string) bool { return hasWord(line, name) })
}

// hasWord does not find vol-1 in vol-10.
func hasWord(line, word string) bool {
	return word != "" && strings.Contains(line, word) &&
		regexp.MustCompile(`(^|[^-\w])`+regexp.QuoteMeta(word)+`($|[^-\w])`).MatchString(line)
}

// LastError returns the driver's last error about a pod or a volume, and the command that shows that log.
// Kubernetes records no Event for an unmount that fails, so this line is the only evidence.
func (inv *Inventory) LastError(pod *Pod, about Subject) (line string, command report.Command) {
	return inv.lastError(pod, pod.driverContainers(), about)
}

// LastControllerError is LastError for a controller. It reads the sidecar's log before the driver's.
func (inv *Inventory) LastControllerError(c Controller, about Subject) (line string, command report.Command) {
	if c.Pod == nil {
		return "", nil
	}
	return inv.lastError(c.Pod, append([]string{c.Pod.registrar}, c.Pod.driverContainers()...), about)
}

func (inv *Inventory) lastError(pod *Pod, containers []string, about Subject) (line string, command report.Command) {
	pick := func(lines []string) []int {
		for i, raw := range slices.Backward(lines) {
			at, line := sidecarlog.CutTime(raw)
			if (at.IsZero() || !at.Before(about.Since)) && about.matches(line) && errorWords.MatchString(noError.ReplaceAllString(line, "")) {
				return []int{i}
			}
		}
		return nil
	}
	for _, container := range containers {
		query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: container}
		if lines, _ := inv.view.Log(query, pick); len(lines) > 0 { // the view records the gap
			_, line = sidecarlog.CutTime(lines[0])
			return text.Clip(line, text.MaxLen/2), pod.logsCommand(container)
		}
	}
	return "", pod.LogsCommand()
}
