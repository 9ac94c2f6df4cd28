package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

var (
	missing   = problem.New(api.DriverSocketMissing, "no socket")
	refused   = problem.New(api.DriverSocketRefused, "connection refused")
	portInUse = problem.New(api.PortInUse, "port 9808 is in use")
	loopback  = problem.New(api.PortOnLoopback, "the port is on 127.0.0.1")
)

// line is one line of the log. An error has no level.
type line struct {
	Level                                   *int
	Msg, Code, Message, Fix, Command, Since string
	Caller                                  struct{ File string }
}

func (l line) String() string {
	severity := "I"
	if l.Level == nil {
		severity = "E"
	}
	return strings.TrimSpace(severity + " " + l.Msg + " " + l.Code)
}

// loop calls a Recorder as the registration's loop does.
type loop struct {
	*testing.T
	*Recorder
	log    logr.Logger
	events notify.Value[[]api.Event]
	status api.Status
	hidden []api.Problem
	wake   time.Time

	mu    sync.Mutex
	lines []line
}

func run(t *testing.T, verbosity int, test func(l *loop)) {
	synctest.Test(t, func(t *testing.T) {
		l := &loop{T: t, status: api.Status{State: api.WaitingForDriver, Since: time.Now(), ReadySince: time.Now()}}
		l.log = WrapLogger(funcr.NewJSON(func(object string) {
			var parsed line
			if err := json.Unmarshal([]byte(object), &parsed); err != nil {
				t.Error(err)
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			l.lines = append(l.lines, parsed)
		}, funcr.Options{Verbosity: verbosity, LogCaller: funcr.All}))
		l.Recorder = NewRecorder(l.log, &l.events)
		test(l)
	})
}

func (l *loop) observe(next api.Status) {
	next.Problems = slices.Clone(next.Problems)
	l.wake = l.Observe(l.status, &next, l.hidden)
	l.status = next
	if !l.wake.IsZero() && !l.wake.After(time.Now()) {
		l.Fatalf("the next wake-up, %s, is not in the future", l.wake)
	}
}

func (l *loop) set(state api.State, problems ...api.Problem) {
	next := l.status
	next.State, next.Registered = state, state == api.Registered
	next.Problems, l.hidden = problem.SplitSymptoms(problems)
	next.Ready = next.Registered && problem.Find(problems, missing.Code) == nil && problem.Find(problems, refused.Code) == nil
	if next.Registered {
		next.Kubelet.LastError = ""
	}
	l.observe(next)
}

func nodeInfoFailed(message string) api.Problem {
	return problem.New(api.NodeInfoFailed, "%s", message).WithCommand("kubectl logs driver")
}

// reject runs one attempt that the kubelet rejects.
func (l *loop) reject(message string, others ...api.Problem) {
	l.Record("Published", "created the socket")
	l.set(api.Registering, l.status.Problems...)
	l.sleep(time.Second)
	next := l.status
	next.State, next.Kubelet.LastError = api.Rejected, message
	next.Problems = append([]api.Problem{nodeInfoFailed(message)}, others...)
	next.Attempts++
	l.observe(next)
	l.sleep(2 * time.Second)
}

func (l *loop) sleep(d time.Duration) {
	end := time.Now().Add(d)
	for !l.wake.IsZero() && !l.wake.After(end) {
		time.Sleep(time.Until(l.wake))
		l.observe(l.status)
	}
	time.Sleep(time.Until(end))
	synctest.Wait()
}

func (l *loop) takeLines() []line {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := l.lines
	l.lines = nil
	return lines
}

// expectLog checks the lines since the last check, and returns them.
func (l *loop) expectLog(want ...string) []line {
	l.Helper()
	lines := l.takeLines()
	if !slices.EqualFunc(lines, want, func(got line, want string) bool { return got.String() == want }) {
		l.Fatalf("the log has %q, want %q", lines, want)
	}
	return lines
}

func (l *loop) entries(reason string) []api.Event {
	return slices.DeleteFunc(slices.Clone(l.events.Get()), func(e api.Event) bool { return e.Reason != reason })
}

func TestTwelveMinutesOfOneRejectionAreOneEpisode(t *testing.T) {
	run(t, 0, func(l *loop) {
		start := time.Now().Add(time.Second)
		for range 3 {
			l.reject("no metadata")
		}
		lines := l.expectLog("I Published", "I State changed", "I State changed", "I The kubelet rejected the plugin",
			"I Problem pending NodeInfoFailed", "E Problem found NodeInfoFailed")
		want := nodeInfoFailed("no metadata")
		if got := lines[5]; got.Message != want.Message || got.Fix != want.Fix || got.Command != want.Command || got.Since != start.UTC().Format(time.RFC3339) {
			l.Errorf("the error line is %#v", got)
		}
		early := l.events.Get()
		for range 237 {
			l.reject("no metadata")
		}
		l.expectLog("E Problem persists NodeInfoFailed")
		if !l.status.Since.Equal(start) || !l.status.Problems[0].Since.Equal(start) {
			l.Errorf("the retries moved Since from %s: %+v", start, l.status)
		}
		if found := l.entries("ProblemFound"); len(found) != 1 || found[0].Count != 240 || !found[0].Ongoing || len(l.events.Get()) != len(early) {
			l.Errorf("the history is %+v", l.events.Get())
		}
		if last := early[len(early)-1]; last.Count != 3 {
			l.Errorf("a reader's copy changed to %+v", last)
		}

		l.set(api.Registering, want)
		l.set(api.Registered)
		l.expectLog("I State changed", "I Problem cleared NodeInfoFailed")
		if found := l.entries("ProblemFound")[0]; !found.Time.Equal(start) || !found.LastTime.Equal(time.Now()) || found.Ongoing {
			l.Errorf("after the fix, the episode is %+v", found)
		}
		if got := l.entries("ProblemCleared")[0].Message; got != "NodeInfoFailed, after 11m59s" {
			l.Errorf("the end is recorded as %q", got)
		}
		if !l.wake.IsZero() || !l.status.Since.Equal(time.Now()) {
			l.Errorf("a healthy registration wakes at %s, and has lasted since %s", l.wake, l.status.Since)
		}
	})
}

func TestAnOutageHasOneStartAndReadinessBeginsAtItsEnd(t *testing.T) {
	run(t, 0, func(l *loop) {
		// hold goes through the steps, and expects the time of the first.
		hold := func(steps ...func()) {
			l.Helper()
			start := time.Now()
			for i, step := range steps {
				if step(); !l.status.ReadySince.Equal(start) {
					l.Errorf("after step %d, ready is %t since %s, want %s", i, l.status.Ready, l.status.ReadySince, start)
				}
				l.sleep(8 * time.Second)
			}
		}
		in := func(state api.State, problems ...api.Problem) func() { return func() { l.set(state, problems...) } }
		hold(in(api.WaitingForDriver, missing), in(api.WaitingForKubelet), func() { l.reject("no metadata") })
		hold(in(api.Registered), in(api.Registered, portInUse))
		hold(in(api.Registered, refused), in(api.Registered, missing), in(api.WaitingForKubelet), in(api.Registered, refused))
		hold(in(api.Registered))
		hold(in(api.Stopping))
	})
}

func TestARejectionLearnedInStandbyGoesOnAfterTheTakeover(t *testing.T) {
	run(t, 0, func(l *loop) {
		next := l.status
		next.State, next.Kubelet.LastError, next.Problems = api.Standby, "no metadata", []api.Problem{nodeInfoFailed("no metadata")}
		l.observe(next)
		l.reject("no metadata")
		l.reject("no metadata")
		if found := l.entries("ProblemFound"); len(found) != 1 || found[0].Count != 3 || !found[0].Ongoing {
			l.Errorf("the history is %+v", l.events.Get())
		}
	})
}

func TestOtherActionsThanARetryAreLoggedAfterARejection(t *testing.T) {
	run(t, 0, func(l *loop) {
		l.reject("no metadata")
		l.takeLines()
		l.Record("Published", "created the socket again")
		l.Record("GaveBack", "gave the socket back")
		l.expectLog("I GaveBack")
	})
}

func TestAClearedProblemIsListedWhenItEnded(t *testing.T) {
	run(t, 0, func(l *loop) {
		l.set(api.Registered, refused)
		l.sleep(time.Second)
		end := time.Now()
		l.set(api.Registered, missing)
		l.sleep(8 * time.Second)
		l.set(api.Registered)
		inOrder := slices.IsSortedFunc(l.events.Get(), func(a, b api.Event) int { return a.Time.Compare(b.Time) })
		if cleared := l.entries("ProblemCleared"); !inOrder || len(cleared) != 2 || !cleared[0].Time.Equal(end) || !cleared[1].Time.Equal(time.Now()) {
			l.Errorf("the history is %+v", l.events.Get())
		}
	})
}

func TestSeparateOutagesStaySeparate(t *testing.T) {
	run(t, 0, func(l *loop) {
		for range 2 {
			l.reject("no metadata")
			l.reject("no metadata")
			l.set(api.Registered)
		}
		for _, reason := range []string{"ProblemFound", "Published"} {
			if got := l.entries(reason); len(got) != 2 || got[0].Count != 2 || got[1].Count != 2 {
				l.Errorf("the %s entries are %+v", reason, got)
			}
		}
	})
}

func TestChangedMessagesAreRecordedWithinALimit(t *testing.T) {
	run(t, 0, func(l *loop) {
		for range 3 {
			l.reject("no metadata")
		}
		l.takeLines()
		for i := range 150 {
			message := fmt.Sprint("access denied, request ", i)
			l.reject(message)
			if got := l.expectLog("I The kubelet rejected the plugin", "E Problem persists NodeInfoFailed")[1]; got.Message != message {
				l.Fatalf("the last line is %#v", got)
			}
		}
		changed := l.entries("ProblemChanged")
		if last := changed[len(changed)-1]; len(changed) != maxMessages-1 || !strings.HasSuffix(last.Message, "request 149") || !last.Ongoing {
			l.Errorf("the changes are %+v", changed)
		}
		if first := l.entries("ProblemFound")[0]; first.Message != "NodeInfoFailed: no metadata" || first.Count != 3 || first.Ongoing {
			l.Errorf("the first message became %+v", first)
		}
	})
}

func TestOnlyTheRejectionCountsAttempts(t *testing.T) {
	run(t, 0, func(l *loop) {
		l.set(api.WaitingForKubelet, portInUse)
		l.reject("no metadata", portInUse)
		l.reject("no metadata", portInUse)
		if found := l.entries("ProblemFound"); found[0].Count != 1 || found[1].Count != 2 {
			l.Errorf("the episodes are %+v", found)
		}
	})
}

func TestALateDriverIsNoError(t *testing.T) {
	run(t, 0, func(l *loop) {
		// The kubelet's rejection is a symptom, so its own grace period does not run yet.
		rejected := problem.New(api.KubeletRejected, "the driver was not running")
		l.set(api.Rejected, missing, rejected)
		l.sleep(10 * time.Second)
		l.set(api.Rejected, rejected)
		l.sleep(time.Second)
		l.set(api.Registered)
		l.sleep(time.Hour)
		// An hour later, a restart has the full grace period again.
		l.set(api.Registered, refused)
		l.sleep(10 * time.Second)
		l.set(api.Registered)
		lines := l.takeLines()
		if slices.ContainsFunc(lines, func(l line) bool { return l.Level == nil }) {
			l.Errorf("the log has an error: %q", lines)
		}
	})
}

func TestACrashLoopIsAnError(t *testing.T) {
	for _, down := range []time.Duration{50 * time.Millisecond, 4 * time.Second} {
		run(t, 0, func(l *loop) {
			for range maxRelapses + 1 {
				l.set(api.Registered, refused)
				l.sleep(down)
				l.set(api.Registered, missing)
				l.sleep(down)
				l.set(api.Registered)
				l.sleep(20 * time.Second)
			}
			if lines := l.takeLines(); !slices.ContainsFunc(lines, func(l line) bool { return l.Level == nil }) {
				l.Errorf("with %s for each code, the log has no error: %q", down, lines)
			}
		})
	}
}

func TestStoppingTheDriverClearsNothing(t *testing.T) {
	run(t, 0, func(l *loop) {
		changed := problem.New(api.TopologyChanged, "the zone changed")
		l.set(api.Registered, changed)
		since := l.status.Problems[0].Since
		l.takeLines()
		for _, p := range []api.Problem{refused, missing, refused} {
			l.set(api.Registered, p)
			l.sleep(20 * time.Second)
		}
		l.expectLog("I Problem pending DriverSocketRefused", "E Problem found DriverSocketRefused",
			"E Problem found DriverSocketMissing", "E Problem persists DriverSocketRefused")

		// The topology is known only after the new driver has answered NodeGetInfo.
		l.set(api.Registered)
		l.sleep(time.Second)
		l.set(api.Registered, changed)
		l.expectLog("I Problem cleared DriverSocketRefused", "I Problem cleared DriverSocketMissing", "E Problem persists TopologyChanged")
		if got := l.status.Problems[0].Since; !got.Equal(since) {
			l.Errorf("Since moved from %s to %s", since, got)
		}

		l.set(api.Registered, refused)
		l.set(api.Registered)
		l.takeLines()
		l.sleep(clearDelay)
		l.expectLog("I Problem cleared TopologyChanged")
	})
}

// From 1.36 the kubelet retries while the driver is down, and then reports another error.
func TestARejectionIsClearedOnlyByAnAcceptance(t *testing.T) {
	run(t, 0, func(l *loop) {
		l.reject("no metadata")
		l.set(api.Rejected, problem.New(api.KubeletRejected, "the driver was not running"))
		l.sleep(time.Minute)
		l.reject("no metadata")
		if found, cleared := l.entries("ProblemFound"), l.entries("ProblemCleared"); len(found) != 2 || found[0].Count != 2 || len(cleared) != 1 || cleared[0].Code != api.KubeletRejected {
			l.Errorf("the history is %+v", l.events.Get())
		}
	})
}

func TestTheLastLineNamesTheCause(t *testing.T) {
	run(t, 0, func(l *loop) {
		const cause = "E Problem persists DriverSocketMissing"
		l.set(api.WaitingForDriver, missing, portInUse, loopback)
		l.sleep(time.Minute)
		l.takeLines()

		l.set(api.WaitingForDriver, missing, loopback)
		l.sleep(clearDelay)
		l.expectLog("I Problem cleared PortInUse", cause)

		l.log.Info("One")
		l.log.WithName("http").WithValues("port", 9808).Error(nil, "Two")
		l.log.V(1).Info("Not written")
		l.sleep(restoreDelay)
		for _, got := range l.expectLog("I One", "E Two", cause)[:2] {
			if got.Caller.File != "history_test.go" {
				l.Errorf("%q is attributed to %s", got, got.Caller.File)
			}
		}

		l.set(api.Stopping)
		l.sleep(time.Hour)
		l.expectLog("I State changed", cause)
	})
}

func TestVerboseRetriesEndWithTheCause(t *testing.T) {
	run(t, retryVerbosity, func(l *loop) {
		for range 3 {
			l.reject("no metadata")
		}
		l.takeLines()
		l.reject("no metadata")
		const cause = "E Problem persists NodeInfoFailed"
		l.expectLog("I Published", "I State changed", cause, "I State changed", cause)
	})
}

func TestAWarningIsNoErrorAndIsNotRepeated(t *testing.T) {
	run(t, 0, func(l *loop) {
		l.set(api.Registered, loopback)
		l.sleep(time.Hour)
		l.expectLog("I State changed", "I Problem found PortOnLoopback")
	})
}

func TestAFullHistoryKeepsTheStartOfALastingProblem(t *testing.T) {
	run(t, 0, func(l *loop) {
		for range 2 * MaxEvents {
			l.set(api.Registered, portInUse)
			l.Record("Published", "created the socket")
		}
		if events := l.events.Get(); len(events) != MaxEvents || events[0].Code != api.PortInUse {
			l.Errorf("there are %d events, and the first is %+v", len(events), events[0])
		}
	})
}

func TestADiscardingLoggerIsAccepted(t *testing.T) {
	var events notify.Value[[]api.Event]
	NewRecorder(logr.Discard(), &events).Observe(api.Status{}, &api.Status{Problems: []api.Problem{loopback}}, nil)
	if len(events.Get()) != 1 {
		t.Errorf("the history is %+v", events.Get())
	}
}
