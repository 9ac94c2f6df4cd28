package admin

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/registrar/registrar/internal/version"
	"github.com/registrar/registrar/pkg/api"
)

// metricsHandler builds its registry at the first scrape, which keeps it out of the way of registration.
func metricsHandler(config Config) http.HandlerFunc {
	handler := sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(Collector(config), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		var oneAtATime sync.Mutex // a crowd of scrapers must not multiply our memory
		gather := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return registry.Gather()
		})
		// A compressor's state is larger than everything that it would save.
		return promhttp.HandlerFor(gather, promhttp.HandlerOpts{DisableCompression: true})
	})
	return func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) }
}

// Collector returns the registrar's metrics, for a driver that has a Prometheus registry of its own.
func Collector(config Config) prometheus.Collector {
	byDriver := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"driver_name"}, labels...), nil)
	}
	return &collector{
		config:      config,
		registered:  byDriver("registrar_registered", "Whether the kubelet's latest verdict on the driver is yes."),
		driverUp:    byDriver("registrar_driver_up", "Whether the driver is reachable and passed its latest probe."),
		problem:     byDriver("registrar_problem", "1 for each problem that is present.", "code"),
		verdicts:    byDriver("registrar_registrations_total", "Verdicts of the kubelet.", "result"),
		repairs:     byDriver("registrar_socket_repairs_total", "Times that the registration socket was published again.", "reason"),
		duration:    byDriver("registrar_registration_duration_seconds", "Time from publishing the socket, or from an unprovoked GetInfo, to the kubelet's yes."),
		lastContact: byDriver("registrar_last_kubelet_contact_timestamp_seconds", "When the kubelet last called, or 0. It calls only to register."),
		operations:  byDriver("csi_sidecar_operations_seconds", "Duration of calls on the driver.", "method_name", "grpc_status_code"),
		buildInfo:   prometheus.NewDesc("registrar_build_info", "Always 1, with the build in its labels.", []string{"version", "commit", "go_version"}, nil),
		build:       version.Get(),
	}
}

// collector computes every value from a snapshot at scrape time, so none can drift.
type collector struct {
	config Config
	build  version.Info

	registered, driverUp, problem, verdicts, repairs, duration, lastContact, operations, buildInfo *prometheus.Desc
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		c.registered, c.driverUp, c.problem, c.verdicts, c.repairs, c.duration, c.lastContact, c.operations, c.buildInfo,
	} {
		out <- desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	status := c.config.Registrar.Status()
	emit := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, kind, value, append([]string{status.Name}, labels...)...)
	}
	emit(c.registered, prometheus.GaugeValue, oneIf(status.Registered))
	emit(c.driverUp, prometheus.GaugeValue, oneIf(status.Driver.Ready))
	for _, found := range status.Problems {
		emit(c.problem, prometheus.GaugeValue, 1, string(found.Code))
	}
	emit(c.verdicts, prometheus.CounterValue, float64(status.Totals.Accepted), "accepted")
	emit(c.verdicts, prometheus.CounterValue, float64(status.Totals.Rejected), "rejected")
	for reason, count := range status.Totals.Repairs {
		emit(c.repairs, prometheus.CounterValue, float64(count), reason)
	}
	emit(c.lastContact, prometheus.GaugeValue, float64(max(0, status.Kubelet.LastContact.UnixMilli()))/1000)
	out <- histogram(c.duration, status.Totals.Duration, status.Name)
	out <- prometheus.MustNewConstMetric(c.buildInfo, prometheus.GaugeValue, 1, c.build.Version, c.build.Commit, c.build.GoVersion)
	if c.config.Driver != nil {
		c.collectCalls(out, status.Name)
	}
}

func (c *collector) collectCalls(out chan<- prometheus.Metric, name string) {
	const unknown = "unknown-driver" // livenessprobe's word
	for _, calls := range c.config.Driver.Calls() {
		switch {
		case calls.Anonymous:
			out <- histogram(c.operations, calls.Duration, unknown, calls.Method, calls.Code.String())
		case name != unknown: // or the two series would collide, and fail the whole scrape
			out <- histogram(c.operations, calls.Duration, name, calls.Method, calls.Code.String())
		}
	}
}

func histogram(desc *prometheus.Desc, h api.Histogram, labels ...string) prometheus.Metric {
	count, sum, buckets := h.Read()
	return prometheus.MustNewConstHistogram(desc, count, sum, buckets, labels...)
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
