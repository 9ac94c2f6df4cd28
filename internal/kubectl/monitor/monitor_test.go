package monitor

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// The monitor's promises.
const appearsWithin, goesWithin = 90 * time.Second, 30 * time.Second

const (
	driverSpec = `{%s containers: [{name: sidecar, image: csi-node-driver-registrar, volumeMounts: [{name: r, mountPath: /registration}],
		args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]}],
		volumes: [{name: r, hostPath: {path: /var/lib/kubelet/plugins_registry}}]}`
	stuckPods = `registrar_stuck_objects{code="MountFailed",driver_name="disk.example.com",kind="Pod",namespace="shop"} `
)

// nodeWithDriver returns a node and the driver's pod there.
func nodeWithDriver(name string, registered bool) []string {
	return []string{
		`{kind: Node, metadata: {name: ` + name + `}, status: {conditions: [{type: Ready, status: "True"}]}}`,
		`{kind: CSINode, metadata: {name: ` + name + `}, spec: {drivers: [` + map[bool]string{true: "{name: disk.example.com}"}[registered] + `]}}`,
		`{kind: Pod, metadata: {name: disk-` + name + `, namespace: kube-system}, spec: ` + fmt.Sprintf(driverSpec, "nodeName: "+name+",") + `,
			status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: sidecar, state: {running: {}}}]}}`,
	}
}

func appPod(name, metadata, status string) string {
	return `{kind: Pod, metadata: {name: ` + name + `, namespace: shop, ` + metadata + `}, status: ` + status + `, spec: {nodeName: a,
		containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}], volumes: [{name: data, csi: {driver: disk.example.com}}]}}`
}

func now() string { return strconv.Quote(time.Now().UTC().Format(time.RFC3339)) }

func failingMount(name string) []string {
	return []string{
		appPod(name, "", "{phase: Pending}"),
		`{kind: Event, metadata: {name: ` + name + `.1, namespace: shop}, involvedObject: {uid: ` + name + `}, type: Warning, reason: FailedMount,
			message: 'MountVolume.SetUp failed for volume "data" : rpc error: code = Internal desc = bad option password=hunter2',
			firstTimestamp: ` + now() + `, lastTimestamp: ` + now() + `}`,
	}
}

// harness is a monitor on a healthy cluster of one node.
type harness struct {
	*apiServer
	client *http.Client
}

func run(t *testing.T, prepare func(*apiServer), test func(*testing.T, harness)) {
	synctest.Test(t, func(t *testing.T) {
		s, api, own := newAPIServer(t), newPipes(), newPipes()
		s.apply(watch.Added, `{kind: CSIDriver, metadata: {name: disk.example.com}, spec: {volumeLifecycleModes: [Persistent, Ephemeral]}}`)
		s.apply(watch.Added, nodeWithDriver("a", true)...)
		if prepare != nil {
			prepare(s)
		}
		server := &http.Server{Handler: s}
		go func() { _ = server.Serve(api) }() // it ends with Close
		ctx := klog.NewContext(t.Context(), klog.Logger{})
		// The timeout is that of --request-timeout, and must not cut the watches short.
		client, err := cluster.Connect(ctx, &rest.Config{Host: "http://api", Transport: api.transport(), Timeout: 5 * time.Second})
		testutil.Check(t, err)
		ended := make(chan error)
		go func() { ended <- Run(ctx, own, Config{Client: client, Access: Loopback}) }()
		t.Cleanup(func() {
			testutil.Check(t, <-ended)
			testutil.Check(t, server.Close())
		})
		test(t, harness{s, &http.Client{Transport: own.transport()}})
	})
}

func (h harness) get(path string) string {
	resp, err := h.client.Get("http://monitor" + path)
	testutil.Check(h.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	testutil.Check(h.t, err)
	return resp.Status + "\n" + string(body)
}

// expect waits up to the limit for a response with the texts. A text that starts with "!" must be absent.
func (h harness) expect(limit time.Duration, path string, texts ...string) {
	h.t.Helper()
	for start := time.Now(); ; time.Sleep(5 * time.Second) {
		response, wrong := h.get(path), ""
		for _, text := range texts {
			if plain, absent := strings.CutPrefix(text, "!"); strings.Contains(response, plain) == absent {
				wrong = text
			}
		}
		if wrong == "" {
			return
		} else if time.Since(start) >= limit {
			h.t.Fatalf("after %s, %s does not match %q:\n%s", limit, path, wrong, regexp.MustCompile(`(?m)^(#|go_|process_).*\n`).ReplaceAllString(response, ""))
		}
	}
}

func (h harness) viewAge() time.Duration {
	value := regexp.MustCompile(`(?m)^registrar_monitor_last_success_timestamp_seconds (.*)`).FindStringSubmatch(h.get("/metrics"))[1]
	seconds, err := strconv.ParseFloat(value, 64)
	testutil.Check(h.t, err)
	return time.Since(time.Unix(int64(seconds), 0))
}

func (h harness) requests() (lists, logs int) {
	h.with(func() { lists, logs = h.lists, h.logs })
	return lists, logs
}

func TestEachBrokenDriverOfANodeHasASeries(t *testing.T) {
	run(t, nil, func(_ *testing.T, h harness) {
		broken := nodeWithDriver("a", false)
		h.apply(watch.Modified, broken...)
		h.apply(watch.Added, strings.ReplaceAll(broken[2], "disk", "file"), `{kind: CSIDriver, metadata: {name: file.example.com}}`)
		h.expect(appearsWithin, "/metrics", `driver_name="disk.example.com",kind="Node"`, `driver_name="file.example.com",kind="Node"`)
	})
}

func TestFailureComesAndGoesWithNoFurtherList(t *testing.T) {
	for name, old := range map[string]bool{"streamed lists": false, "paged lists": true} {
		t.Run(name, func(t *testing.T) {
			run(t, func(s *apiServer) { s.old = old }, func(t *testing.T, h harness) {
				h.expect(0, "/readyz", "503")
				h.expect(0, pathFindings, "503")
				h.expect(0, "/metrics", "registrar_monitor_last_success_timestamp_seconds 0")
				h.expect(5*time.Second, "/readyz", "200 OK")
				h.expect(0, pathFindings, `"result": "ok"`, `"incomplete": []`)
				lists, _ := h.requests()

				began := time.Now()
				h.apply(watch.Added, append(failingMount("db-1"), failingMount("db-0")...)...)
				time.Sleep(50 * time.Second)
				h.expect(0, "/metrics", "!registrar_stuck")
				since := fmt.Sprintf(`kind="Pod",namespace="shop"} %g`, float64(began.Unix()))
				h.expect(appearsWithin-time.Since(began), "/metrics", stuckPods+"2", since, "!db-0", "!bad option")
				h.expect(0, pathFindings, `"result": "failed"`, `"incomplete": []`, "db-0", "bad option", "!hunter2")

				h.apply(watch.Deleted, failingMount("db-0")...)
				h.expect(goesWithin, "/metrics", stuckPods+"1")
				h.apply(watch.Modified, appPod("db-1", "", `{phase: Running, conditions: [{type: Ready, status: "True"}],
					containerStatuses: [{name: app, state: {running: {}}}]}`))
				h.expect(goesWithin, "/metrics", "!registrar_stuck")

				for range 30 {
					time.Sleep(7 * time.Second)
					if h.expect(0, "/readyz", "200 OK"); h.viewAge() > 45*time.Second {
						t.Fatalf("the view of a quiet cluster is %s old", h.viewAge())
					}
				}
				if after, _ := h.requests(); after != lists {
					t.Errorf("the monitor made %d lists after its start", after-lists)
				}
			})
		})
	}
}

func TestBlindnessShows(t *testing.T) {
	for name, fault := range map[string]struct {
		set    func(s *apiServer, on bool)
		reason string
	}{
		"lost API server":    {func(s *apiServer, on bool) { s.down = on }, "the API server is not ready"},
		"lost etcd":          {func(s *apiServer, on bool) { s.lostEtcd = on }, "the API server is not ready"},
		"stale watch":        {func(s *apiServer, on bool) { s.silent = map[bool]string{true: "pods"}[on] }, "watch pods: the watch is stale"},
		"missing permission": {func(s *apiServer, on bool) { s.denied = map[bool]string{true: "deviceclasses"}[on] }, "missing permission: watch deviceclasses"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, nil, func(t *testing.T, h harness) {
				h.apply(watch.Added, failingMount("db-0")...)
				h.expect(appearsWithin, "/metrics", stuckPods+"1")

				h.with(func() { fault.set(h.apiServer, true) })
				began := time.Now()
				h.expect(time.Minute, "/readyz", "503", fault.reason)
				for time.Since(began) < 3*time.Minute {
					h.expect(0, "/readyz", "503")
					h.expect(0, pathFindings, fault.reason, `!"result": "ok"`)
					h.expect(0, "/metrics", stuckPods+"1") // blindness resolves no alert
					time.Sleep(5 * time.Second)
				}
				if h.expect(0, "/livez", "200 OK"); h.viewAge() < 2*time.Minute {
					t.Errorf("the view is only %s old", h.viewAge())
				}

				h.apply(watch.Deleted, failingMount("db-0")...)
				h.with(func() { fault.set(h.apiServer, false) })
				h.expect(time.Minute, "/readyz", "200 OK")
				h.expect(0, "/metrics", "!registrar_stuck")
				h.expect(0, pathFindings, `"result": "ok"`)
			})
		})
	}
}

func TestMissingPermissionHidesNothingElse(t *testing.T) {
	run(t, func(s *apiServer) { s.denied = "poddisruptionbudgets" }, func(_ *testing.T, h harness) {
		h.expect(5*time.Second, pathFindings, `"result": "unknown"`, `"permission"`)
		h.apply(watch.Added, failingMount("db-0")...)
		h.expect(appearsWithin, "/metrics", stuckPods+"1", "registrar_monitor_last_success_timestamp_seconds 0")
		h.apply(watch.Deleted, failingMount("db-0")...)
		h.expect(goesWithin, "/metrics", "!registrar_stuck")
	})
}

func TestSnapshotCRDsThatComeLater(t *testing.T) {
	run(t, nil, func(t *testing.T, h harness) {
		time.Sleep(5 * time.Minute)
		h.expect(0, "/readyz", "200 OK")
		h.with(func() { h.hasSnapshots = true })
		h.apply(watch.Added, `{kind: VolumeSnapshot, metadata: {name: nightly, namespace: shop}, spec: {source: {persistentVolumeClaimName: data}},
			status: {readyToUse: false, error: {message: the backend is full, time: `+now()+`}}}`)
		before, _ := h.requests()
		time.Sleep(30 * time.Second)
		if after, _ := h.requests(); after != before+3 {
			t.Errorf("%d of the three kinds were read", after-before)
		}
		h.with(func() { h.hasSnapshots = false })
		h.expect(time.Minute, "/metrics", "!registrar_stuck")
		h.expect(0, "/readyz", "200 OK")
	})
}

func TestLogIsReadOnceForEachNewFinding(t *testing.T) {
	run(t, nil, func(t *testing.T, h harness) {
		for _, name := range []string{"db-0", "db-1"} {
			h.apply(watch.Added, appPod(name, "deletionGracePeriodSeconds: 1, deletionTimestamp: "+now(),
				`{phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {finishedAt: `+now()+`}}}]}`))
			line := "E0101 00:00:00.000000 1 node.go:1] cannot unmount the volume of " + name + ": target is busy"
			h.with(func() { h.log += time.Now().UTC().Format(time.RFC3339) + " " + line + "\n" })
			h.expect(appearsWithin, "/metrics", `code="UnmountFailed"`, `namespace="shop"} `+map[string]string{"db-0": "1", "db-1": "2"}[name]+"\n")
			h.expect(0, "/metrics", "!CauseUnknown")

			_, before := h.requests()
			time.Sleep(3 * time.Minute)
			if _, after := h.requests(); after != before {
				t.Errorf("%d logs were read with no new finding", after-before)
			}
			h.expect(0, pathFindings, "target is busy", "!CauseUnknown")
		}
	})
}

func TestPodThatOnlyStartsCostsNoLog(t *testing.T) {
	run(t, nil, func(t *testing.T, h harness) {
		h.apply(watch.Added, appPod("db-0", "", "{phase: Pending}"))
		time.Sleep(25 * time.Second)
		h.apply(watch.Deleted, appPod("db-0", "", "{}"))
		time.Sleep(time.Minute)
		if _, logs := h.requests(); logs != 0 {
			t.Errorf("%d logs were read", logs)
		}
	})
}

func TestLogsAreReadWithinALimit(t *testing.T) {
	const nodes, minutes = 50, 2
	run(t, nil, func(t *testing.T, h harness) {
		for range minutes * 6 { // the pods change all the time, as in a crash loop
			for i := range nodes {
				h.apply(watch.Modified, nodeWithDriver("n"+strconv.Itoa(i), false)...)
			}
			time.Sleep(10 * time.Second)
		}
		if _, logs := h.requests(); logs < nodes || logs > 100+30*minutes {
			t.Errorf("%d logs were read", logs)
		}
		h.expect(0, "/readyz", "200 OK")
	})
}

func TestMissingPermissionForLogsShows(t *testing.T) {
	run(t, func(s *apiServer) { s.denied = "pods/log" }, func(_ *testing.T, h harness) {
		h.apply(watch.Added, nodeWithDriver("b", false)...)
		h.expect(appearsWithin, "/metrics", `code="DriverNotRegistered",driver_name="disk.example.com",kind="Node",namespace=""} 1`)
		h.expect(0, "/readyz", "503", "missing permission: get pods/log")
		h.with(func() { h.denied = "" })
		h.expect(appearsWithin, "/readyz", "200 OK")
	})
}

func TestWhoGetsTheFindings(t *testing.T) {
	const local, remote = "[::1]:1234", "192.0.2.9:1234"
	for _, c := range []struct {
		access Access
		client string
		gets   bool
	}{{Loopback, local, true}, {Loopback, remote, false}, {All, remote, true}, {Off, local, false}} {
		m := &monitor{Config: Config{Access: c.access}}
		m.state.Store(&state{findings: []byte("db-0"), blind: []string{"db-0"}})
		for _, path := range []string{pathFindings, "/readyz"} {
			request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
			request.RemoteAddr = c.client
			request.Header.Set("X-Forwarded-For", "127.0.0.1")
			if m.handler().ServeHTTP(response, request); strings.Contains(response.Body.String(), "db-0") != c.gets {
				t.Errorf("with %s, %s gets %d %s from %s", c.access, c.client, response.Code, response.Body, path)
			}
		}
	}
}
