package kube

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

// sidecar is a Registration under watch. Registering again always fails and restores nothing.
type sidecar struct {
	t        *testing.T
	status   notify.Value[registration.Status]
	problems notify.Value[[]api.Problem]
	reports  atomic.Int32 // how often problems came or went
	repairs  atomic.Int32
}

func (s *sidecar) Status() registration.Status { return s.status.Get() }

func (s *sidecar) Watch(ctx context.Context) iter.Seq[registration.Status] {
	return func(yield func(registration.Status) bool) {
		for status, changed := s.status.Load(); ctx.Err() == nil && yield(status); status, changed = s.status.Load() {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

func (s *sidecar) Reregister(context.Context) error {
	s.repairs.Add(1)
	return errors.New("no verdict")
}

func (s *sidecar) Report(_ string, problems ...api.Problem) {
	if len(problems) != len(s.problems.Get()) {
		s.reports.Add(1)
	}
	s.problems.Store(problems)
}

func (s *sidecar) set(change func(*registration.Status)) {
	status := s.Status()
	change(&status)
	s.status.Store(status)
	synctest.Wait()
}

// after lets time pass, and then checks the number of repairs so far and the present problems.
func (s *sidecar) after(d time.Duration, repairs int32, problems ...string) {
	s.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := s.repairs.Load(); got != repairs {
		s.t.Fatalf("registered again %d times, want %d", got, repairs)
	}
	expectProblems(s.t, s.problems.Get(), problems...)
}

func startSidecar(t *testing.T, api *apiServer) *sidecar {
	s := &sidecar{t: t}
	s.status.Store(healthy())
	var running sync.WaitGroup
	running.Go(func() { api.client.WatchCSINode(t.Context(), s) })
	t.Cleanup(running.Wait)
	synctest.Wait()
	return s
}

func healthy() registration.Status {
	return registration.Status{
		Name: testDriver, Type: registration.CSIPlugin, State: registration.Registered, Registered: true,
		Attempts: 1, Driver: registration.DriverStatus{Reachable: true},
	}
}

// withLostEntry starts a test at the moment that an entry which the sidecar has seen disappears.
func withLostEntry(t *testing.T, test func(*apiServer, *sidecar)) {
	withAPIServer(t, func(t *testing.T, api *apiServer) {
		api.setEntry(testDriver)
		s := startSidecar(t, api)
		api.deleteCSINode()
		test(api, s)
	})
}

const (
	instant   = time.Millisecond
	reconnect = 2 * lastPause
	lost      = "CSINodeMissing no longer lists it"
)

func TestRepairsOncePerDisappearance(t *testing.T) {
	withLostEntry(t, func(api *apiServer, s *sidecar) {
		s.after(5*time.Second-instant, 0)
		s.after(instant, 0, lost)
		s.after(25*time.Second-instant, 0, lost)
		s.after(instant, 1)
		s.after(time.Hour, 1, "CSINodeMissing even after registering again")

		api.setEntry(testDriver)
		s.after(reconnect, 1) // by now a change may fall between two watches
		api.setEntry("another.example.com")
		s.after(reconnect+repairAfter+reportAfter, 2, "CSINodeMissing even after")
	})
}

func TestEntryThatReturnsNeedsNoRepair(t *testing.T) {
	withLostEntry(t, func(api *apiServer, s *sidecar) {
		s.after(repairAfter-instant, 0, lost)
		api.setEntry(testDriver)
		s.after(time.Hour, 0)
	})
}

func TestEntryNeverSeenIsOnlyReported(t *testing.T) {
	withAPIServer(t, func(t *testing.T, api *apiServer) {
		startSidecar(t, api).after(time.Hour, 0, "CSINodeMissing --node-name")
	})
}

func TestOwnAttemptRestartsTheClock(t *testing.T) {
	withLostEntry(t, func(_ *apiServer, s *sidecar) {
		s.after(repairAfter-instant, 0, lost)
		s.set(func(status *registration.Status) { status.Attempts++ })
		s.after(repairAfter-instant, 0, lost)
		s.after(instant, 1)
	})
}

func TestRepairWaitsForTheRegistration(t *testing.T) {
	for name, test := range map[string]struct {
		change   func(*registration.Status)
		problems []string
	}{
		"registering":    {func(s *registration.Status) { s.State = registration.Registering }, nil},
		"rejected":       {func(s *registration.Status) { s.State, s.Registered = registration.Rejected, false }, nil},
		"not CSI":        {func(s *registration.Status) { s.Type = registration.DRAPlugin }, nil},
		"standby":        {func(s *registration.Status) { s.State = registration.Standby }, []string{lost}},
		"driver is away": {func(s *registration.Status) { s.Driver.Reachable = false }, []string{lost}},
	} {
		t.Run(name, func(t *testing.T) {
			withLostEntry(t, func(_ *apiServer, s *sidecar) {
				s.set(test.change)
				s.after(time.Hour, 0, test.problems...)
				s.set(func(status *registration.Status) { *status = healthy() })
				s.after(2*repairAfter, 1, "CSINodeMissing even after")
			})
		})
	}
}

func TestRenamedDriverStartsAfresh(t *testing.T) {
	withLostEntry(t, func(_ *apiServer, s *sidecar) {
		s.set(func(status *registration.Status) { status.Name = "new.example.com" })
		s.after(time.Hour, 0, "CSINodeMissing new.example.com, but the CSINode node-1 has not been seen")
	})
}

func TestRepairNeedsTheNode(t *testing.T) {
	const gone = "CSINodeMissing the Node has been deleted"
	withLostEntry(t, func(api *apiServer, s *sidecar) {
		api.put("nodes/"+testNode, `{"metadata":{"deletionTimestamp":"2000-01-01T00:00:00Z"}}`)
		s.after(repairAfter, 0, gone)
		api.put("nodes/"+testNode, "")
		s.after(repairAfter, 0, gone)
		api.put("nodes/"+testNode, "{}")
		api.fail("get nodes", http.StatusForbidden)
		s.after(repairAfter, 0, lost, "APIUnavailable cannot get nodes")
		api.fail("get nodes", 0)
		s.after(repairAfter, 1)
	})
}

func TestStaleWatchCausesNoRepair(t *testing.T) {
	withLostEntry(t, func(api *apiServer, s *sidecar) {
		api.put("csinodes/"+testNode, csiNodeJSON(testDriver))
		s.after(2*watchLength+reconnect, 0)
	})
}

func TestOutageCausesNoRepair(t *testing.T) {
	withLostEntry(t, func(api *apiServer, s *sidecar) {
		api.fail("list csinodes", http.StatusServiceUnavailable)
		api.expireWatches()
		s.after(time.Hour, 0, "APIUnavailable 503")

		pauses := map[time.Duration]bool{}
		lists := api.times("list csinodes")[5:] // by then the pause has stopped growing
		for i, at := range lists[1:] {
			pause := at.Sub(lists[i])
			if pauses[pause] = true; pause < lastPause || pause > 2*lastPause {
				t.Errorf("a pause of %s", pause)
			}
		}
		if len(pauses) < 10 {
			t.Errorf("the pauses have no jitter: %v", pauses)
		}

		api.fail("list csinodes", 0)
		for len(api.times("watch csinodes")) < 2 {
			time.Sleep(time.Second)
		}
		s.after(repairAfter-2*time.Second, 0, lost)
		s.after(2*time.Second, 1)
	})
}

func TestWatchForbiddenDoesNotFlap(t *testing.T) {
	withAPIServer(t, func(t *testing.T, api *apiServer) {
		api.fail("watch csinodes", http.StatusForbidden)
		s := startSidecar(t, api)
		s.after(time.Hour, 0, "APIUnavailable 403 cannot watch csinodes")
		if got := s.reports.Load(); got != 1 {
			t.Errorf("the problem came or went %d times", got)
		}
	})
}

func TestTokenComesLateAndRotates(t *testing.T) {
	withAPIServer(t, func(t *testing.T, api *apiServer) {
		api.setEntry(testDriver)
		api.mount("token", "expired")
		s := startSidecar(t, api)
		s.after(time.Minute, 0, "APIUnavailable 401")
		api.rotateToken("second")
		s.after(reconnect, 0)
		api.rotateToken("third")
		s.after(time.Hour, 0)
		if got := s.reports.Load(); got != 2 {
			t.Errorf("problems came or went %d times, want only the first token's", got)
		}
		if got := len(api.times("watch csinodes")); got < 6 || got > 13 {
			t.Errorf("%d watches in an hour, want one every 5 to 10 minutes", got)
		}
	})
}

func TestBrokenWatchIsRenewedQuietly(t *testing.T) {
	for name, line := range map[string]string{
		"expired":   `{"type":"ERROR","object":{"code":410}}`,
		"garbage":   "<html>",
		"oversized": strings.Repeat(" ", maxObject) + `{"type":"ADDED","object":` + csiNodeJSON(testDriver) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			withLostEntry(t, func(api *apiServer, s *sidecar) {
				api.put("csinodes/"+testNode, csiNodeJSON(testDriver))
				api.broadcast(line)
				s.after(reportAfter, 0)
				if watches, reports := len(api.times("watch csinodes")), s.reports.Load(); watches != 2 || reports != 0 {
					t.Errorf("%d watches and %d reports, want 2 and none", watches, reports)
				}
			})
		})
	}
}
