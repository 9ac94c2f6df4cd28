package sidecar

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/core/history"
	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// LivenessProbe is the program when it is started as livenessprobe. It serves a CSI driver's Probe, and registers nothing.
type LivenessProbe struct {
	// OnListen, if set, learns each TCP address once it is bound.
	OnListen func(net.Addr)

	config config.LivenessProbe
	driver *monitor.Monitor
	// portProblems is keyed by address.
	portProblems notify.Value[map[string][]api.Problem]
}

// NewLivenessProbe changes no file.
func NewLivenessProbe(c config.LivenessProbe) (*LivenessProbe, error) {
	l := &LivenessProbe{config: c}
	var err error
	l.driver, err = monitor.New(monitor.Config{Address: c.Address, Timeout: c.ProbeTimeout, ProbeTimeout: c.ProbeTimeout, OnDemand: true})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Run runs until ctx ends, or returns a problem that only a restart of the container can fix.
// This container has no liveness probe of its own that would restart it.
func (l *LivenessProbe) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(klog.NewContext(ctx, history.WrapLogger(klog.FromContext(ctx))))
	defer cancel()
	running.Go(func() { l.driver.Run(ctx) })

	routes := map[string]http.Handler{api.PathHealthz: driverhttp.Probe(l.driver, l.name)}
	metrics := driverhttp.Metrics(func() prometheus.Collector { return driverhttp.Operations(l.driver, l.name) })
	switch c := l.config; c.MetricsEndpoint {
	case "":
	case c.HealthEndpoint:
		routes[c.MetricsPath] = metrics
	default:
		running.Go(func() { l.serve(ctx, c.MetricsEndpoint, "", map[string]http.Handler{c.MetricsPath: metrics}) })
	}
	running.Go(func() { l.serve(ctx, l.config.HealthEndpoint, systemHostsFile(), routes) })
	return l.logProblems(ctx)
}

func (l *LivenessProbe) name() string {
	state, _ := l.driver.State()
	return state.Name
}

// serve matches as livenessprobe does: any method, and a path that ends in a slash covers those below it.
func (l *LivenessProbe) serve(ctx context.Context, address, hostsFile string, routes map[string]http.Handler) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		path, subtree := r.URL.Path, l.config.MetricsPath
		if routes[path] == nil && strings.HasSuffix(subtree, "/") && strings.HasPrefix(path+"/", subtree) {
			path = subtree
		}
		if route := routes[path]; route != nil {
			route.ServeHTTP(w, r)
		} else {
			driverhttp.Reply(w, r, l.name(), http.StatusNotFound, "404 page not found\n")
		}
	}
	report := func(problems ...api.Problem) {
		l.portProblems.Update(func(old map[string][]api.Problem) (map[string][]api.Problem, bool) {
			next := map[string][]api.Problem{}
			maps.Copy(next, old)
			next[address] = problems
			return next, !slices.Equal(old[address], problems)
		})
	}
	port{address, http.HandlerFunc(handler), l.config.ProbeTimeout, hostsFile, report, l.OnListen}.serve(ctx)
}

// logProblems logs each problem as the registrar does, and not once for each failed request.
func (l *LivenessProbe) logProblems(ctx context.Context) error {
	log := klog.FromContext(ctx)
	recorder := history.NewRecorder(log, new(notify.Value[[]api.Event]))
	var previous api.Status
	for {
		driver, driverChanged := l.driver.State()
		ports, portsChanged := l.portProblems.Load()
		if driver.Name != previous.Name {
			log.Info("CSI driver name", "driver", text.Printable(driver.Name))
		}
		status := api.Status{Name: driver.Name, Ready: driver.Ready, Problems: livenessProbeProblems(driver, ports)}
		var wake <-chan time.Time
		if at := recorder.Observe(previous, &status, nil); !at.IsZero() {
			wake = time.After(time.Until(at))
		}
		if i := slices.IndexFunc(status.Problems, problem.FailsLiveness); i >= 0 {
			return status.Problems[i]
		}
		previous = status
		select {
		case <-ctx.Done():
			return nil
		case <-driverChanged:
		case <-portsChanged:
		case <-wake:
		}
	}
}

// livenessProbeFixes replace the fixes that name something which only the registrar has.
var livenessProbeFixes = map[api.ProblemCode]string{
	api.DriverSlow:    "Read the driver's log, and check its CPU limit and this container's. If it is only slow, raise --probe-timeout.",
	api.DriverDirGone: "This container exits now, so that it mounts the host's directory again when it is restarted.",
	api.PortInUse:     "Choose a free port with --http-endpoint, --health-port or --metrics-address. With hostNetwork, ports are shared with the whole node. The port is retried automatically.",
}

// livenessProbeProblems lists one problem for each code, the driver's first.
func livenessProbeProblems(driver api.DriverState, ports map[string][]api.Problem) []api.Problem {
	var found, problems []api.Problem
	if driver.Problem != nil {
		found = append(found, *driver.Problem)
	}
	for _, address := range slices.Sorted(maps.Keys(ports)) {
		found = append(found, ports[address]...)
	}
	for _, p := range found {
		if problem.Find(problems, p.Code) == nil {
			problems = append(problems, p.WithFix("%s", cmp.Or(livenessProbeFixes[p.Code], problem.WithFlags(p).Fix)))
		}
	}
	return problems
}
