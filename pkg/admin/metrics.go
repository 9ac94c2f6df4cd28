package admin

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/shared/version"
	"github.com/registrar/registrar/pkg/api"
)

// Collector returns the registrar's metrics, for a driver that has a Prometheus registry of its own.
func Collector(config Config) prometheus.Collector {
	byDriver := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"driver_name"}, labels...), nil)
	}
	return &collector{
		config:      config,
		registered:  byDriver("registrar_registered", "1 if the driver is registered with the kubelet, otherwise 0."),
		driverUp:    byDriver("registrar_driver_up", "1 if the driver is reachable and passed its latest probe, otherwise 0."),
		problem:     byDriver("registrar_problem", "1 for each problem that is present.", "code"),
		results:     byDriver("registrar_registrations_total", "Registration attempts that the kubelet accepted or rejected.", "result"),
		repairs:     byDriver("registrar_socket_repairs_total", "Times that the registration socket was created again.", "reason"),
		duration:    byDriver("registrar_registration_duration_seconds", "Time from creating the registration socket, or from a GetInfo after a kubelet restart or retry, until the kubelet accepted the driver."),
		lastContact: byDriver("registrar_last_kubelet_contact_timestamp_seconds", "When the kubelet last called, or 0. It calls only to register."),
		taint:       byDriver("registrar_startup_taint_present", "1 if the startup taint is on the Node, otherwise 0. There is no series until the Node has been read.", "key"),
		operations:  driverhttp.Operations((*monitor.Monitor)(config.Driver), config.driverName),
		buildInfo:   prometheus.NewDesc("registrar_build_info", "Always 1, with the build in its labels.", []string{"version", "commit", "go_version"}, nil),
		build:       version.Get(),
	}
}

// collector computes every value from a snapshot at scrape time, so none can drift.
type collector struct {
	config     Config
	build      version.Info
	operations prometheus.Collector

	registered, driverUp, problem, results, repairs, duration, lastContact, taint, buildInfo *prometheus.Desc
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		c.registered, c.driverUp, c.problem, c.results, c.repairs, c.duration, c.lastContact, c.taint, c.buildInfo,
	} {
		out <- desc
	}
	c.operations.Describe(out)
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
	emit(c.results, prometheus.CounterValue, float64(status.Totals.Accepted), "accepted")
	emit(c.results, prometheus.CounterValue, float64(status.Totals.Rejected), "rejected")
	for reason, count := range status.Totals.Repairs {
		emit(c.repairs, prometheus.CounterValue, float64(count), reason)
	}
	emit(c.lastContact, prometheus.GaugeValue, float64(max(0, status.Kubelet.LastContact.UnixMilli()))/1000)
	for _, taint := range status.StartupTaints {
		if taint.State != api.TaintUnknown {
			emit(c.taint, prometheus.GaugeValue, oneIf(taint.State == api.TaintPresent), taint.Key)
		}
	}
	out <- prometheus.MustNewConstHistogram(c.duration, status.Totals.DurationCount, status.Totals.DurationSum, status.Totals.DurationBuckets, status.Name)
	out <- prometheus.MustNewConstMetric(c.buildInfo, prometheus.GaugeValue, 1, c.build.Version, c.build.Commit, c.build.GoVersion)
	c.operations.Collect(out)
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
