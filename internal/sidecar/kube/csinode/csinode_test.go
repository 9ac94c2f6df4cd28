package csinode

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakeapi"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

const (
	key       = "csinodes/" + fakeapi.Node
	instant   = time.Millisecond
	reconnect = 2 * kube.MaxRetryDelay
	lost      = "CSINodeMissing Find out what removed the entry"
)

var rules = []string{"list csinodes", "watch csinodes", "get nodes"}

// sidecar runs the controller. Registering again always fails and restores nothing.
type sidecar struct {
	*fakeapi.Registrar
	t       *testing.T
	repairs atomic.Int32
}

func (s *sidecar) Reregister(context.Context) error {
	s.repairs.Add(1)
	return errors.New("no result")
}

// after lets time pass, and then checks the number of repairs so far and the present problems.
func (s *sidecar) after(d time.Duration, repairs int32, problems ...string) {
	s.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := s.repairs.Load(); got != repairs {
		s.t.Fatalf("registered again %d times, want %d", got, repairs)
	}
	fakeapi.ExpectProblems(s.t, s.Reported(), problems...)
}

func start(t *testing.T, server *fakeapi.Server) *sidecar {
	s := &sidecar{Registrar: fakeapi.NewRegistrar(), t: t}
	testutil.Go(t, func(ctx context.Context) {
		Run(ctx, server.Client(), s)
	})
	synctest.Wait()
	return s
}

func csiNodeJSON(driver string) string {
	return fmt.Sprintf(`{"spec":{"drivers":[{"name":"other.example.com"},{"name":%q,"allocatable":{"count":25}}]}}`, driver)
}

func setEntry(server *fakeapi.Server, driver string) { server.Update(key, csiNodeJSON(driver)) }

// withLostEntry starts a test at the moment that an entry which the sidecar has seen disappears.
func withLostEntry(t *testing.T, test func(*fakeapi.Server, *sidecar)) {
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		setEntry(server, fakeapi.Driver)
		s := start(t, server)
		server.Update(key, "")
		test(server, s)
	})
}

func TestRepairsOncePerDisappearance(t *testing.T) {
	withLostEntry(t, func(server *fakeapi.Server, s *sidecar) {
		s.after(5*time.Second-instant, 0)
		s.after(instant, 0, lost)
		s.after(25*time.Second-instant, 0, lost)
		s.after(instant, 1)
		s.after(time.Hour, 1, "CSINodeMissing even after registering again")

		setEntry(server, fakeapi.Driver)
		s.after(reconnect, 1) // by now a change may fall between two watches
		setEntry(server, "another.example.com")
		s.after(reconnect+repairAfter+reportAfter, 2, "CSINodeMissing even after")
	})
}

func TestEntryThatReturnsNeedsNoRepair(t *testing.T) {
	withLostEntry(t, func(server *fakeapi.Server, s *sidecar) {
		s.after(repairAfter-instant, 0, lost)
		setEntry(server, fakeapi.Driver)
		s.after(time.Hour, 0)
	})
}

// The sidecar of an updated pod takes over the registration, and has never seen the entry.
func TestSuccessorRepairsAnEntryThatItNeverSaw(t *testing.T) {
	for name, tokenNode := range map[string]string{"token with a node": fakeapi.Node, "token without": ""} {
		t.Run(name, func(t *testing.T) {
			fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
				server.RotateToken(fakeapi.Token(tokenNode))
				server.Config.Node = fakeapi.Node
				s := start(t, server)
				s.Set(func(status *api.Status) { status.Attempts = 0 })
				s.after(repairUnseenAfter-instant, 0, lost)
				s.after(instant, 1)
			})
		})
	}
}

func TestWrongNodeNameIsOnlyReported(t *testing.T) {
	for tokenNode, want := range map[string]string{
		"node-2": "CSINodeMissing Remove --node-name and NODE_NAME, or set them to node-2",
		"":       "CSINodeMissing correct --node-name or NODE_NAME. If it is, call Reregister.",
	} {
		fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
			server.RotateToken(fakeapi.Token(tokenNode))
			server.Config.Node = fakeapi.Node
			start(t, server).after(time.Hour, 0, want)
		})
	}
}

func TestOwnAttemptRestartsTheClock(t *testing.T) {
	withLostEntry(t, func(_ *fakeapi.Server, s *sidecar) {
		s.after(repairAfter-instant, 0, lost)
		s.Set(func(status *api.Status) { status.Attempts++ })
		s.after(repairAfter-instant, 0, lost)
		s.after(instant, 1)
	})
}

func TestRepairWaitsForTheRegistration(t *testing.T) {
	for name, test := range map[string]struct {
		change   func(*api.Status)
		problems []string
	}{
		"registering":    {func(s *api.Status) { s.State = api.Registering }, nil},
		"rejected":       {func(s *api.Status) { s.State, s.Registered = api.Rejected, false }, nil},
		"not CSI":        {func(s *api.Status) { s.Type = api.DRAPlugin }, nil},
		"standby":        {func(s *api.Status) { s.State = api.Standby }, []string{lost}},
		"driver is away": {func(s *api.Status) { s.Driver.Reachable = false }, []string{lost}},
	} {
		t.Run(name, func(t *testing.T) {
			withLostEntry(t, func(_ *fakeapi.Server, s *sidecar) {
				s.Set(test.change)
				s.after(time.Hour, 0, test.problems...)
				s.Set(func(status *api.Status) { *status = fakeapi.Healthy() })
				s.after(2*repairAfter, 1, "CSINodeMissing even after")
			})
		})
	}
}

func TestRenamedDriverStartsAgain(t *testing.T) {
	withLostEntry(t, func(_ *fakeapi.Server, s *sidecar) {
		s.Set(func(status *api.Status) { status.Name = "new.example.com" })
		s.after(reportAfter, 0, "CSINodeMissing accepted new.example.com")
	})
}

func TestRepairNeedsTheNode(t *testing.T) {
	const gone = "CSINodeMissing the Node has been deleted"
	withLostEntry(t, func(server *fakeapi.Server, s *sidecar) {
		server.Put("nodes/"+fakeapi.Node, `{"metadata":{"deletionTimestamp":"2000-01-01T00:00:00Z"}}`)
		s.after(repairAfter, 0, gone)
		server.Put("nodes/"+fakeapi.Node, "")
		s.after(2*repairAfter, 0, gone)
		server.Put("nodes/"+fakeapi.Node, "{}")
		server.Fail("get nodes", http.StatusForbidden)
		s.after(2*repairAfter, 0, lost, "APIUnavailable cannot get nodes")
		server.Fail("get nodes", 0)
		s.after(2*repairAfter+reportAfter, 1, "CSINodeMissing even after")
	})
}

func TestRecreatedNodeNeedsAKubeletRestartIfTheRepairDoesNotLast(t *testing.T) {
	const restart = "CSINodeMissing created again while the kubelet ranRestart the kubelet"
	ownedBy := func(uid string) string {
		return fmt.Sprintf(`{"metadata":{"ownerReferences":[{"uid":%q}]},"spec":{"drivers":[{"name":%q}]}}`, uid, fakeapi.Driver)
	}
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		server.Put(key, ownedBy("old"))
		s := start(t, server)
		server.Put("nodes/"+fakeapi.Node, `{"metadata":{"uid":"new"}}`)
		server.Update(key, "")
		s.after(repairAfter+reportAfter, 1, restart)

		// The watch may see the kubelet's CSINode before the garbage collector deletes it.
		server.Update(key, ownedBy("old"))
		s.after(instant, 1)
		server.Update(key, "")
		s.after(time.Hour, 1, restart)

		// After the restart, a loss is an ordinary one.
		server.Update(key, ownedBy("new"))
		s.after(reconnect, 1)
		server.Update(key, "")
		s.after(reconnect+repairAfter+reportAfter, 2, "CSINodeMissing even after")
	})
}

func TestStaleWatchCausesNoRepair(t *testing.T) {
	withLostEntry(t, func(server *fakeapi.Server, s *sidecar) {
		server.Put(key, csiNodeJSON(fakeapi.Driver))
		s.after(11*time.Minute, 0)
	})
}

func TestOutageCausesNoRepair(t *testing.T) {
	withLostEntry(t, func(server *fakeapi.Server, s *sidecar) {
		server.Fail("list csinodes", http.StatusServiceUnavailable)
		server.ExpireWatches(key)
		s.after(time.Hour, 0, "APIUnavailable 503")

		server.Fail("list csinodes", 0)
		for len(server.Requests("watch csinodes")) < 2 {
			time.Sleep(time.Second)
		}
		s.after(repairAfter-2*time.Second, 0, lost)
		s.after(2*time.Second, 1)
	})
}
