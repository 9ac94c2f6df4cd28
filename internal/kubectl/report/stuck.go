package report

import (
	"strings"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// Stuck is the answer to every question of "why" but the one about a single pod.
type Stuck struct {
	Result     Result        `json:"result"`
	Incomplete []cluster.Gap `json:"incomplete"`
	Findings   []Group       `json:"findings"`
	// Waiting are the objects that have not waited longer than is normal.
	Waiting []Waiter `json:"waiting,omitempty"`
	// Users are the objects that use a CSI driver that was asked about.
	Users []Ref `json:"users,omitempty"`
	// Drain is true if the findings are a forecast for a drain.
	Drain bool `json:"-"`
	// Objects has the finding of each stuck object, without evidence. If its Since is unknown, it is when the object began to wait.
	Objects []Finding `json:"-"`
}

// Waiter is an object that waits. Message says for what, unless a sweep has come across the object.
type Waiter struct {
	Ref
	Message  string     `json:"message,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Conclusion returns the result.
func (r *Stuck) Conclusion() Result { return r.Result }

func (r *Stuck) findings() []*Finding {
	var all []*Finding
	for i := range r.Findings {
		all = append(all, &r.Findings[i].Finding)
	}
	return all
}

func (r *Stuck) render(p *page) {
	for _, group := range r.Findings {
		example := ""
		if len(group.Subjects) > 1 {
			example = group.Subjects[0].String()
		}
		p.finding(strings.Join(byKind(group.Subjects), "; "), group.Finding, group.Severity, example)
	}
	p.objects("The driver is used by:", r.Users)
	var passing []Ref
	for _, w := range r.Waiting {
		if w.Message == "" {
			passing = append(passing, w.Ref)
		} else {
			p.section()
			p.line("%s %s is waiting:", w.Kind, w.Ref)
			p.message("  ", w.Message)
			p.evidence("  ", w.Evidence)
		}
	}
	p.objects("Waiting, but not for longer than is normal:", passing)
	p.gaps(r.Incomplete)
	switch {
	case r.Result == OK && r.Drain:
		p.section()
		p.line("No budget, volume or driver would hold up the drain. Free CPU and memory were not checked.")
	case len(passing) < len(r.Waiting):
	case r.Result == OK:
		p.section()
		p.line("Nothing is stuck on storage or on a node plugin.")
	case len(r.Findings) == 0:
		p.section()
		p.line("Nothing is stuck among what could be read.")
	}
}

func (p *page) objects(heading string, refs []Ref) {
	if len(refs) > 0 {
		p.section()
		p.line("%s", heading)
	}
	for _, line := range byKind(refs) {
		p.line("  %s", line)
	}
}

// byKind returns a text such as "Pod shop/a, shop/b" for each kind.
func byKind(refs []Ref) []string {
	var kinds []string
	names := map[string][]string{}
	for _, ref := range refs {
		if names[ref.Kind] == nil {
			kinds = append(kinds, ref.Kind)
		}
		names[ref.Kind] = append(names[ref.Kind], ref.String())
	}
	for i, kind := range kinds {
		kinds[i] = kind + " " + Names(names[kind])
	}
	return kinds
}
