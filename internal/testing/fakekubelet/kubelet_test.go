//go:build unix

package fakekubelet_test

import (
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestHandshake(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))

	want := h.csi("1.0.0")
	want.NodeID, want.MaxVolumes, want.Topology = "n1", 16, map[string]string{"zone": "a"}
	if got, _ := h.Plugin(driverName); !reflect.DeepEqual(got, want) {
		t.Errorf("registered %+v; want %+v", got, want)
	}

	testutil.Check(t, os.Remove(h.path("a.sock")))
	h.awaitEvent(fakekubelet.Deregistered)
	if h.registered(driverName) || h.Labels()["zone"] != "a" {
		t.Errorf("plugins %v, labels %v; want only the label to stay", h.Plugins(), h.Labels())
	}
	var kinds []fakekubelet.EventKind
	for _, event := range h.eventsSoFar()[:3] {
		kinds = append(kinds, event.Kind)
	}
	if want := []fakekubelet.EventKind{fakekubelet.SocketFound, fakekubelet.GotInfo, fakekubelet.Accepted}; !slices.Equal(kinds, want) {
		t.Errorf("events start with %q; want %q", kinds, want)
	}
}

func TestRenamingOverASocketCausesAGap(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	for range 2 {
		h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
	}
	h.wantCounts(fakekubelet.Counts{Registrations: 2, Deregistrations: 1})
}

func TestSwappingALinksTargetAndRenamingAwayGoUnnoticed(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	first := h.advertise(".target", h.csi("1.0.0"))
	testutil.Check(t, os.Symlink(".target", h.path("a.sock")))
	h.wantAccepted(first)

	h.advertise(".target", h.csi("1.0.0"))
	testutil.Check(t, os.Rename(h.path("a.sock"), h.path(".away")))
	h.wantCounts(fakekubelet.Counts{Registrations: 1})
}

func TestHiddenDirectoryIsWalkedOnlyAtStart(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	testutil.Check(t, os.Mkdir(h.path(".dir"), 0o700))
	a := h.advertise(".dir/a.sock", h.csi("1.0.0"))
	h.wantCounts(fakekubelet.Counts{})

	testutil.Check(t, h.Restart())
	h.wantAccepted(a)
}

func TestFailedRegistrationIsRetriedOnlyFrom136(t *testing.T) {
	collide := func(h *harness) {
		h.SetLabel("zone", "b")
		h.wantRejected(h.advertise("a.sock", h.csi("1.0.0")), `collision: driver reported "zone":"a" but existing label is "zone":"b"`)
		h.DeleteLabel("zone")
	}
	t.Run("1.35", func(t *testing.T) {
		h := newHarness(t, fakekubelet.Config{Release: fakekubelet.UpTo135})
		collide(h)
		h.wantCounts(fakekubelet.Counts{Rejections: 1})
		h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
	})
	t.Run("1.36", func(t *testing.T) {
		h := newHarness(t, fakekubelet.Config{Release: fakekubelet.From136})
		collide(h)
		h.await("a retry", func() bool { return h.registered(driverName) })
	})
}

func TestFailedNotifyDeregistersOnlyFrom136(t *testing.T) {
	refuseAcceptance := func(t *testing.T, release fakekubelet.Release) *harness {
		h := newHarness(t, fakekubelet.Config{Release: release})
		h.createSocket("a.sock", &registrationServer{plugin: h.csi("1.0.0"), notifyError: errors.New("no")})
		return h
	}
	t.Run("1.35", func(t *testing.T) {
		refuseAcceptance(t, fakekubelet.UpTo135).wantCounts(fakekubelet.Counts{Registrations: 1})
	})
	t.Run("1.36", func(t *testing.T) {
		h := refuseAcceptance(t, fakekubelet.From136)
		h.await("a deregistration", func() bool { return h.Counts(driverName).Deregistrations > 0 })
	})
}

func TestBackoffSurvivesRecreation(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	start := time.Now()
	invalid := h.advertise("a.sock", h.csi())
	for range 6 {
		h.wantRejected(invalid, "empty list")
	}
	h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))

	// The six delays double from half a second.
	if took, least := time.Since(start), 63*second/2; took < least {
		t.Errorf("accepted after %v; want at least %v", took, least)
	}
}

func TestDeadSocketIsRetried(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	testutil.Check(t, h.listen("a.sock").Close())
	h.awaitEvent(fakekubelet.AttemptFailed)
	h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
}

func TestAttemptInFlightDelaysDeregistration(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	h.driver.Set(func(b *sampleplugin.Behavior) { b.NodeInfoDelay = 20 * second })
	a := h.advertise("a.sock", h.csi("1.0.0"))
	h.awaitEvent(fakekubelet.GotInfo)
	testutil.Check(t, os.Remove(h.path("a.sock")))

	h.wantAccepted(a)
	h.wantCounts(fakekubelet.Counts{Registrations: 1, Deregistrations: 1})
}

func TestRestartForgetsAndRegistersAgain(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	a := h.advertise("a.sock", h.csi("1.0.0"))
	h.wantAccepted(a)

	h.Stop()
	if h.registered(driverName) {
		t.Error("a stopped kubelet still knows the driver")
	}
	testutil.Check(t, h.Restart())
	h.wantAccepted(a)
	h.wantCounts(fakekubelet.Counts{Registrations: 2})
}

func TestDroppedEventIsLostUntilARestart(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	h.DropEvents(true)
	h.advertise("a.sock", h.csi("1.0.0"))
	h.awaitEvent(fakekubelet.EventDropped)
	h.DropEvents(false)
	h.wantCounts(fakekubelet.Counts{})

	h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
}

func TestProbeSendsNoData(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{ProbeSockets: true})
	listener := h.listen("a.sock")
	defer listener.Close()
	conn, err := listener.Accept()
	testutil.Check(t, err)
	defer conn.Close()
	if sent, err := io.ReadAll(conn); len(sent) > 0 || err != nil {
		t.Errorf("the probe sent %q, %v; want nothing", sent, err)
	}
}

func TestRegularFileDelaysAProbingKubelet(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{ProbeSockets: true})
	start := time.Now()
	testutil.Check(t, os.WriteFile(h.path("file"), nil, 0o600))
	h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
	if took := time.Since(start); took < 4*second {
		t.Errorf("accepted after %v; want at least %v", took, 4*second)
	}
}
