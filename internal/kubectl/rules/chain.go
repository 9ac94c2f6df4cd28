package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// volumeCheck is one volume of one pod, as the subject of a rule.
type volumeCheck struct {
	*podCheck
	*podVolume
	// driver returns the driver's state on the pod's node. Its Node is nil if the node does not exist, or the volume has no driver.
	driver func() plugins.State
}

// rule checks one step.
type rule struct {
	step  string
	check func(volumeCheck) outcome
	// onlyAtStart is true for what a pod needs only until it has its volumes. After that, a failure is a warning.
	onlyAtStart bool
}

// volumeRules are in the order in which a volume needs them. It is a function because some rules ask about other pods.
func volumeRules() []rule {
	return []rule{
		{"claim", volumeCheck.checkClaim, true},
		{"volume", volumeCheck.checkVolume, true},
		{"csidriver", volumeCheck.checkCSIDriver, true},
		{"node", volumeCheck.checkNode, false},
		{"driver-pod", volumeCheck.checkDriverPod, true},
		{"registration", volumeCheck.checkRegistration, true},
		{"attachment", volumeCheck.checkAttachment, true},
		{"mount", volumeCheck.checkMount, false},
		{"resize", volumeCheck.checkResize, false},
		{"unmount", volumeCheck.checkUnmount, false},
	}
}

// outcome is the result of one rule. The zero outcome means that the volume does not have that step.
type outcome struct {
	result report.StepResult
	detail string
	// cause is set for a failure, for a warning that needs more than its detail, and for a wait on another object.
	cause *report.Finding
	// reported is the time of the Event that the cause comes from. It is zero if objects show the cause.
	reported time.Time
	// blocks is true for a wait that makes the further steps pointless. pending is true if it is known to be a normal one.
	blocks, pending bool
}

func step(result report.StepResult, format string, args ...any) outcome {
	return outcome{result: result, detail: text.Clip(fmt.Sprintf(format, args...), text.MaxLen)}
}

func fail(cause report.Finding, detail string) outcome {
	return outcome{result: report.Fail, detail: detail, cause: &cause}
}

// outcomeOf turns the finding on something that the volume waits for into a step.
func outcomeOf(v report.Finding, failure string) outcome {
	if v.Explained() {
		return fail(v, failure)
	}
	o := step(report.Wait, "%s", firstLine(v.Message))
	o.blocks, o.pending, o.cause = true, v.State == report.Waiting, &v
	return o
}

func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimSuffix(line, ":")
}

// symptoms are the codes that may only repeat an Event or a status, so that the report adds evidence.
var symptoms = []report.Code{
	report.MountFailed, report.MountBroken, report.VolumeUnusable, report.RetryPending, report.DriverPodNotRunning, report.DriverNotRegistered,
	api.DriverSocketMissing, api.DriverSocketRefused, api.DriverNotReady,
}

// chain holds one volume's steps. Its outcome is that of the step where they end.
type chain struct {
	report.Chain
	outcome
	warnings []report.Finding
}

func (c chain) failed() bool    { return c.result == report.Fail }
func (c chain) isPending() bool { return c.pending }

// firstWait returns the first step that the volume waits at, or the zero Step.
func (c chain) firstWait() report.Step {
	for _, s := range c.Steps {
		if s.Result == report.Wait {
			return s
		}
	}
	return report.Step{}
}

func (p *podCheck) follow(v *podVolume) chain {
	l := volumeCheck{podCheck: p, podVolume: v, driver: sync.OnceValue(func() plugins.State {
		if v.Driver == "" || p.pod.Spec.NodeName == "" {
			return plugins.State{}
		}
		return driverState(p.inventory(), v.Driver, p.pod.Spec.NodeName)
	})}
	c := chain{Chain: report.Chain{Name: v.Name, Driver: v.Driver}}
	for _, r := range volumeRules() {
		past := p.mounted && r.onlyAtStart
		if past && !p.allSteps {
			continue
		}
		o := r.check(l)
		if o.cause != nil {
			o.cause.Driver = cmp.Or(o.cause.Driver, v.Driver)
			if o.cause.Investigate == nil && slices.Contains(symptoms, o.cause.Code) {
				*o.cause = p.investigate(*o.cause, l.trail())
			}
			if r.step == "mount" && !p.mounted {
				o.cause.DriverNode = p.pod.Spec.NodeName
			}
		}
		switch {
		case o.result == "":
			continue
		case past && o.result == report.Fail:
			o = step(report.Warn, "%s: %s", o.cause.Code, firstLine(o.cause.Message))
		case o.result == report.Warn && o.cause != nil:
			c.warnings = append(c.warnings, o.cause.In(report.Warning))
		}
		c.Steps = append(c.Steps, report.Step{Name: r.step, Result: o.result, Detail: o.detail})
		if o.result == report.Fail || o.blocks && !past {
			c.outcome = o
			break
		}
	}
	return c
}

// mainCause picks among the volumes that have failed, or returns nil.
func mainCause(chains []chain, now time.Time) *report.Finding {
	failed := slices.DeleteFunc(slices.Clone(chains), func(c chain) bool { return !c.failed() })
	var main *report.Finding
	for _, c := range failed {
		// The kubelet repeats mount errors. If another volume has a much newer error, this volume has since mounted.
		outdated := !c.reported.IsZero() && slices.ContainsFunc(failed, func(other chain) bool {
			return cmp.Or(other.reported, now).Sub(c.reported) > mountRetryInterval
		})
		if !outdated && (main == nil || isMinor(*main) && !isMinor(*c.cause)) {
			main = c.cause
		}
	}
	return main
}

func isMinor(f report.Finding) bool {
	return f.Code == report.RetryPending || f.Code == report.VolumeSetupFailed
}
