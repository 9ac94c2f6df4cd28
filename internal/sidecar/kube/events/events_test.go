package events

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakeapi"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

var (
	missing  = problem.New(api.DriverSocketMissing, "there is no socket at /csi/csi.sock")
	refused  = problem.New(api.DriverSocketRefused, "nothing listens at /csi/csi.sock")
	rejected = problem.New(api.KubeletRejected, "the kubelet rejected the plugin").WithFix("Do this.").WithCommand("kubectl do")
	grace    = problem.Lookup(api.DriverSocketMissing).Grace
)

type sidecar struct {
	*fakeapi.Registrar
	t      *testing.T
	server *fakeapi.Server
	stop   func()
}

func withSidecar(t *testing.T, test func(*sidecar)) {
	fakeapi.Run(t, []string{"create events", "patch events"}, func(t *testing.T, server *fakeapi.Server) {
		s := &sidecar{Registrar: fakeapi.NewRegistrar(), t: t, server: server}
		s.start()
		test(s)
	})
}

func (s *sidecar) start() {
	client := s.server.Client()
	s.stop = testutil.Go(s.t, func(ctx context.Context) { Run(ctx, client, s) })
	synctest.Wait()
}

// have sets the problems, and lets time pass. With none the plugin is ready.
func (s *sidecar) have(d time.Duration, problems ...api.Problem) {
	s.Set(func(status *api.Status) { status.Problems, status.Ready = problems, len(problems) == 0 })
	time.Sleep(d)
	synctest.Wait()
}

type storedEvent struct {
	Type, Reason, Message string
	Count                 int
	InvolvedObject        map[string]string
}

func (s *sidecar) stored(reason string) (e storedEvent) {
	_ = json.Unmarshal([]byte(s.server.Object(key(reason))), &e)
	return e
}

func key(reason string) string {
	return "events/" + objectName(kube.Reference{Name: fakeapi.Pod, UID: fakeapi.PodUID}, reason)
}

// expectWrites checks the reasons of all requests so far.
func (s *sidecar) expectWrites(want ...string) {
	s.t.Helper()
	var got []string
	for _, request := range s.server.Requests() {
		var e storedEvent
		_ = json.Unmarshal([]byte(request.Body), &e)
		got = append(got, e.Reason)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("wrote %q, want %q", got, want)
	}
}

func TestWaitingIsNotFailing(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(grace-time.Second, missing)
		s.have(24 * time.Hour)
		s.expectWrites()
	})
}

func TestWarningAndRecovery(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(grace, rejected)
		got := s.stored("KubeletRejected")
		if got.Type != "Warning" || got.Message != "the kubelet rejected the plugin. Fix: Do this. Command: kubectl do" ||
			fmt.Sprint(got.InvolvedObject) != fmt.Sprintf("map[apiVersion:v1 kind:Pod name:%s namespace:%s uid:%s]", fakeapi.Pod, fakeapi.Namespace, fakeapi.PodUID) {
			t.Errorf("got %+v", got)
		}
		s.have(settleTime)
		if got := s.stored(reasonRecovered); got.Type != "Normal" || !strings.HasSuffix(got.Message, "Resolved: KubeletRejected") {
			t.Errorf("got %+v", got)
		}
		s.have(24 * time.Hour)
		s.have(grace, rejected)
		s.expectWrites("KubeletRejected", reasonRecovered, "KubeletRejected")
		if got := s.stored("KubeletRejected"); got.Count != 2 {
			t.Errorf("the second occurrence is %+v", got)
		}
	})
}

func TestAnotherProblemIsNoRecovery(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(time.Minute, missing)
		s.have(time.Minute, rejected)
		s.have(time.Second)
		s.have(time.Minute, rejected)
		s.expectWrites("DriverSocketMissing", "KubeletRejected")
		s.have(time.Minute)
		if got := s.stored(reasonRecovered); !strings.HasSuffix(got.Message, "DriverSocketMissing, KubeletRejected") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCrashLoopIsReported(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		for range 5 {
			s.have(4*time.Second, refused)
			s.have(2 * time.Second)
		}
		s.expectWrites("DriverSocketRefused")
	})
}

func TestChangedTextIsWritten(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(time.Minute, rejected)
		s.have(settleTime, problem.New(api.KubeletRejected, "\x1b[2Janother\nerror%s", strings.Repeat("x", 4000)))
		if got := s.stored("KubeletRejected").Message; !strings.HasPrefix(got, `\x1b[2Janother\nerror`) || !strings.Contains(got, "…. Fix: ") || len(got) > 2000 {
			t.Errorf("got %q", got)
		}
	})
}

func TestWarningNeverExpires(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(24*time.Hour, missing)
		requests := append(s.server.Requests(), fakeapi.Request{At: time.Now()})
		for i, request := range requests[1:] {
			if gap := request.At.Sub(requests[i].At); gap > 45*time.Minute {
				t.Errorf("no write for %s", gap)
			}
		}
		if creates := len(s.server.Requests("create events")); creates != 1 {
			t.Errorf("%d Events for one problem", creates)
		}
	})
}

func TestLoadOf5000Nodes(t *testing.T) {
	for name, minute := range map[string]func(*sidecar, int){
		"lasting":       func(s *sidecar, _ int) { s.have(time.Minute, missing) },
		"changing text": func(s *sidecar, i int) { s.have(time.Minute, problem.New(api.KubeletRejected, "request %d failed", i)) },
		"flapping": func(s *sidecar, _ int) {
			s.have(30*time.Second, refused)
			s.have(30 * time.Second)
		},
		"forbidden": func(s *sidecar, _ int) {
			s.server.Fail("create events", http.StatusForbidden)
			s.have(time.Minute, missing)
		},
		"forbidden and flapping": func(s *sidecar, _ int) {
			s.server.Fail("create events", http.StatusForbidden)
			s.have(30*time.Second, refused)
			s.have(30 * time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withSidecar(t, func(s *sidecar) {
				const minutes = 24 * 60
				for i := range minutes {
					minute(s, i)
				}
				if rate := 5000 * float64(len(s.server.Requests())) / (minutes * 60); rate >= 10 || rate == 0 {
					t.Errorf("%.1f writes a second", rate)
				}
			})
		})
	}
}

func TestChangingTextDoesNotDelayANewProblem(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		for i := range 100 {
			s.have(time.Minute, problem.New(api.KubeletRejected, "request %d failed", i))
		}
		s.have(grace, missing)
		if s.stored("DriverSocketMissing").Count != 1 {
			t.Error("there is no Event")
		}
	})
}

func TestExpiredEventIsCreatedAgain(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(time.Minute, missing)
		s.server.Put(key("DriverSocketMissing"), "")
		s.have(maxRefresh, missing)
		if got := s.stored("DriverSocketMissing"); got.Count < 2 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestRestartedContainerUpdatesItsEvent(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(time.Minute, rejected)
		s.stop()
		s.start()
		s.have(grace, rejected.WithFix("Do that."))
		if got := s.stored("KubeletRejected"); !strings.HasSuffix(got.Message, "Do that.") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestFailedWriteIsReportedAndRetried(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.server.Fail("create events", http.StatusForbidden)
		s.have(time.Minute, missing)
		fakeapi.ExpectProblems(t, s.Reported(), "APIUnavailable 403 cannot create events")
		s.have(0)
		fakeapi.ExpectProblems(t, s.Reported())

		s.have(time.Minute, missing)
		s.server.Fail("create events", 0)
		s.have(3*time.Minute, missing)
		fakeapi.ExpectProblems(t, s.Reported())
		if s.stored("DriverSocketMissing").Count != 1 || s.stored("APIUnavailable").Count != 0 {
			t.Errorf("wrote %v", s.server.Requests())
		}
	})
}

func TestFailureEndsWithTheProblemThatWasNotRecorded(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.have(time.Minute, rejected)
		s.server.Fail("create events", http.StatusServiceUnavailable)
		s.have(time.Minute, rejected, missing)
		fakeapi.ExpectProblems(t, s.Reported(), "APIUnavailable 503")
		s.have(0, rejected)
		fakeapi.ExpectProblems(t, s.Reported())
	})
}

func TestOutageThatAnotherControllerReports(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.server.Fail("create events", http.StatusServiceUnavailable)
		s.have(time.Hour, problem.New(api.APIUnavailable, "cannot read from the API server"))
		if requests := len(s.server.Requests()); requests > 20 || s.Changes.Load() > 0 {
			t.Errorf("%d requests, and the problems %v", requests, s.Reported())
		}
		s.server.Fail("create events", 0)
		s.have(time.Minute)
		s.have(grace, missing)
		if s.stored("DriverSocketMissing").Count != 1 {
			t.Error("the backoff of the outage delays a later Event")
		}
	})
}

func TestUnusableTokenShowsAtOnce(t *testing.T) {
	withSidecar(t, func(s *sidecar) {
		s.server.Mount("token", "from-a-secret")
		s.have(0)
		fakeapi.ExpectProblems(t, s.Reported(), "APIUnavailable does not name a pod")
		s.expectWrites()
	})
}

func TestObjectNameIsValid(t *testing.T) {
	name := objectName(kube.Reference{Name: strings.Repeat("a.", 126) + "a"}, "Reason")
	if len(name) > 253 || strings.Contains(name, "..") {
		t.Errorf("got %s", name)
	}
}
