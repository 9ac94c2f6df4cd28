package why

import (
	"fmt"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// Report is the output of "why -o json".
type Report struct {
	Result finding.Result `json:"result"`
	// Pod is namespace/name. Node is empty for a pod that is not scheduled.
	Pod     string   `json:"pod"`
	Node    string   `json:"node,omitempty"`
	Phase   string   `json:"phase"`
	Volumes []*Chain `json:"volumes"`
	// Cause is set if the result is failed, and Summary otherwise.
	Cause   *finding.Finding `json:"cause,omitempty"`
	Summary string           `json:"summary,omitempty"`
	// Incomplete lists what could not be read.
	Incomplete []cluster.Gap `json:"incomplete,omitempty"`
}

// Chain holds the steps of one volume, up to the first that failed.
type Chain struct {
	Name   string `json:"name"`
	Driver string `json:"driver,omitempty"`
	Steps  []Step `json:"steps"`

	// cause is the problem of the step that failed.
	cause *api.Problem
	// reported is the time of the Event that the cause comes from. It is zero if objects show the cause.
	reported time.Time
	// mounted is true if the pod has the volume already. A problem is then only a warning.
	mounted bool
}

// Step is one thing that a volume needs.
type Step struct {
	Name   StepName   `json:"name"`
	Result StepResult `json:"result"`
	Detail string     `json:"detail"`
}

// StepName names a step.
type StepName string

// The steps, in order.
const (
	StepClaim        StepName = "claim"
	StepVolume       StepName = "volume"
	StepCSIDriver    StepName = "csidriver"
	StepNode         StepName = "node"
	StepDriverPod    StepName = "driver-pod"
	StepRegistration StepName = "registration"
	StepAttachment   StepName = "attachment"
	StepMount        StepName = "mount"
)

// StepResult is how a step ended.
type StepResult string

// The results of a step.
const (
	Pass    StepResult = "pass"
	Fail    StepResult = "fail"
	Warn    StepResult = "warn"    // failed, but the pod has the volume already
	Wait    StepResult = "wait"    // not done, and no error is known
	Unknown StepResult = "unknown" // could not be read
)

func (c *Chain) add(name StepName, result StepResult, format string, args ...any) {
	c.Steps = append(c.Steps, Step{name, result, text.Clip(fmt.Sprintf(format, args...), text.MaxLen)})
}

// fail adds a failed step, and returns whether the chain goes on.
func (c *Chain) fail(name StepName, p api.Problem, detail string) bool {
	if c.mounted {
		c.add(name, Warn, "%s: %s", p.Code, p.Message)
		return true
	}
	c.add(name, Fail, "%s", detail)
	p.Message = text.Clip(p.Message, text.MaxLen)
	c.cause = &p
	return false
}
