package report

import (
	"strings"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/pkg/api"
)

// Pod is the answer to "why POD".
type Pod struct {
	Result Result `json:"result"`
	// Pod is namespace/name. Node is empty for a pod that is not scheduled.
	Pod      string  `json:"pod"`
	Node     string  `json:"node,omitempty"`
	Phase    string  `json:"phase"`
	Deleting bool    `json:"deleting,omitempty"`
	Volumes  []Chain `json:"volumes"`
	// Cause is set if the result is failed, and Summary otherwise.
	Cause   *Finding `json:"cause,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Evidence belongs to the Summary.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Warnings may matter although the pod is not stuck.
	Warnings   []Finding     `json:"warnings,omitempty"`
	Incomplete []cluster.Gap `json:"incomplete,omitempty"`
}

// Chain holds the steps of one volume, up to the first that failed.
type Chain struct {
	Name   string `json:"name"`
	Driver string `json:"driver,omitempty"`
	Steps  []Step `json:"steps"`
}

// Step is one thing that a volume needs.
type Step struct {
	Name   string     `json:"name"`
	Result StepResult `json:"result"`
	Detail string     `json:"detail"`
}

// StepResult is how a step ended.
type StepResult string

// The results of a step.
const (
	Pass   StepResult = "pass"
	Fail   StepResult = "fail"
	Warn   StepResult = "warn"    // something is wrong, but it does not block this pod
	Wait   StepResult = "wait"    // not done, and no error is known
	Unread StepResult = "unknown" // could not be read
)

// Conclusion returns the result.
func (r *Pod) Conclusion() Result { return r.Result }

func (r *Pod) findings() []*Finding {
	var all []*Finding
	for i := range r.Warnings {
		all = append(all, &r.Warnings[i])
	}
	if r.Cause != nil {
		all = append(all, r.Cause)
	}
	return all
}

func (r *Pod) render(p *page) {
	state := r.Phase
	if r.Deleting {
		state = "being deleted"
	}
	if r.Node == "" {
		p.line("Pod %s is %s, and has no node.", r.Pod, state)
	} else {
		p.line("Pod %s is %s on %s.", r.Pod, state, r.Node)
	}
	for _, chain := range r.Volumes {
		p.section()
		p.line("Volume %s", chain.Name)
		var rows [][]string
		for _, step := range chain.Steps {
			result := string(step.Result)
			if step.Result == Fail {
				result = strings.ToUpper(result)
			}
			rows = append(rows, []string{result, step.Name, step.Detail})
		}
		p.table("  ", rows)
	}
	p.gaps(r.Incomplete)
	for _, warning := range r.Warnings {
		p.finding("Warning", warning, "", "")
	}
	if r.Cause != nil {
		p.finding("Cause", *r.Cause, api.SeverityError, "")
	} else {
		p.section()
		p.message("", r.Summary)
		p.evidence("  ", r.Evidence)
	}
}
