package cmd

import (
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

func failingOn(node string, definite bool) *report.Nodes {
	cause := report.Finding{Code: api.KubeletRejected, Message: "no\x1b[2J:\nquoted", Definite: definite}
	return &report.Nodes{
		Result: report.Failed, Drivers: []report.Driver{{Name: disk, Ready: 2, Desired: 3}},
		Findings: []report.DriverGroup{{Driver: disk, Nodes: []string{node}, Finding: cause, Severity: api.SeverityError}},
	}
}

func TestGateFailsOnceADefiniteFaultHasLastedAMinute(t *testing.T) {
	g, start := newGate(), time.Now()
	for _, poll := range []struct {
		second   int
		node     string
		definite bool
		over     bool
	}{
		{0, "a", false, false},
		{100, "a", false, false}, // a slow start may take the whole timeout
		{110, "a", true, false},
		{130, "a", false, false}, // between two crashes
		{169, "a", true, false},
		{170, "b", true, false}, // each node has its own minute
		{170, "a", true, true},
	} {
		if over := g.isOver(failingOn(poll.node, poll.definite), start.Add(time.Duration(poll.second)*time.Second)); over != poll.over {
			t.Errorf("%+v: the gate is over: %t", poll, over)
		}
	}
}

func TestGatePrintsEachReasonOnce(t *testing.T) {
	g := newGate()
	got := slices.Concat(g.progress(failingOn("a", true)), g.progress(failingOn("a", true)), g.progress(failingOn("b", true)))
	want := []string{
		`Waiting for disk.example.com: 2/3 ready, KubeletRejected on a: no\x1b[2J`,
		`Waiting for disk.example.com: 2/3 ready, KubeletRejected on b: no\x1b[2J`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
