package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// These types spell out the JSON again, so that a renamed field fails here as it would for users.

type problem struct {
	Code, Message, Fix, Command string
	Since                       time.Time
}

type problems []problem

func (ps problems) find(code string) (problem, error) {
	i := slices.IndexFunc(ps, func(p problem) bool { return p.Code == code })
	if i < 0 {
		return problem{}, fmt.Errorf("no %s among %+v", code, ps)
	}
	return ps[i], nil
}

type registration struct {
	Name, Type, State, Endpoint string
	Ready                       bool
	SupportedVersions           []string
	Kubelet                     struct{ LastError string }
	Driver                      struct {
		VendorVersion string
		NodeID        string
		MaxVolumes    int
		Topology      map[string]string
	}
	Problems problems
}

type doctorReport struct {
	OK     bool
	Checks []struct {
		Name, Result, Detail string
		Problems             problems
	}
}

func (r doctorReport) problems() (all problems) {
	for _, check := range r.Checks {
		all = append(all, check.Problems...)
	}
	return all
}

type pluginList struct {
	Items    []pluginSocket
	Problems problems
}

type pluginSocket struct{ Socket, State, Type, Name, Endpoint string }

// registrar runs a command in the sidecar's container, as an operator would.
func registrar(pod node.Pod, args ...string) (string, error) {
	return pod.Exec(sidecarContainer, append([]string{"/registrar"}, args...)...)
}

// registrarJSON decodes a command's output. A command that fails may still have printed its answer.
func registrarJSON(pod node.Pod, command string, answer any) (succeeded bool, err error) {
	out, exit := registrar(pod, command, "-o", "json")
	if err := json.Unmarshal([]byte(out), answer); err != nil {
		return false, errors.Join(exit, fmt.Errorf("%s printed %q: %w", command, out, err))
	}
	return exit == nil, nil
}

func status(pod node.Pod) (registration, error) {
	var document struct{ Items []registration }
	if _, err := registrarJSON(pod, "status", &document); err != nil {
		return registration{}, err
	}
	if len(document.Items) != 1 {
		return registration{}, fmt.Errorf("status lists %+v, want one item", document.Items)
	}
	return document.Items[0], nil
}

func doctor(t *testing.T, pod node.Pod) (report doctorReport) {
	t.Helper()
	succeeded, err := registrarJSON(pod, "doctor", &report)
	if succeeded && !report.OK {
		// kubectl exec also exits with 0 if its stream ends before the command's status arrives.
		report = doctorReport{}
		succeeded, err = registrarJSON(pod, "doctor", &report)
	}
	testutil.Check(t, err)
	if succeeded != report.OK {
		t.Errorf("doctor's exit status disagrees with its report: %+v", report)
	}
	return report
}

func listPlugins(t *testing.T, pod node.Pod) (list pluginList) {
	t.Helper()
	_, err := registrarJSON(pod, "plugins", &list)
	testutil.Check(t, err)
	return list
}

// awaitProblem waits for status to show a problem with no symptom beside it. One reading
// is not enough: at 20m the exec itself can stall the sidecar into a passing DriverSlow.
func awaitProblem(t *testing.T, pod node.Pod, code string) (shown registration) {
	t.Helper()
	testutil.Await(t, diagnosisTime, func() (err error) {
		if shown, err = status(pod); err == nil {
			_, err = shown.Problems.find(code)
		}
		if err == nil && len(shown.Problems) > 1 {
			err = fmt.Errorf("status shows symptoms beside the cause: %+v", shown.Problems)
		}
		if err != nil {
			time.Sleep(2 * time.Second) // an exec is costly
		}
		return err
	})
	return shown
}

// expectProblem wants a complete problem, whose message, fix and command together have all the parts.
func expectProblem(t *testing.T, among problems, code string, parts ...string) {
	t.Helper()
	found, err := among.find(code)
	testutil.Check(t, err)
	if found.Since.IsZero() || found.Message == "" || found.Fix == "" {
		t.Errorf("incomplete problem: %+v", found)
	}
	expectText(t, found.Message+"\n"+found.Fix+"\n"+found.Command, parts...)
}
