package monitor

import (
	"cmp"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/internal/kubectl/report"
)

var (
	labelNames  = []string{"code", "driver_name", "namespace", "kind"}
	stuckCount  = prometheus.NewDesc("registrar_stuck_objects", "Number of objects that are stuck.", labelNames, nil)
	stuckSince  = prometheus.NewDesc("registrar_stuck_since_timestamp_seconds", "When the oldest of those objects got stuck.", labelNames, nil)
	lastSuccess = prometheus.NewDesc("registrar_monitor_last_success_timestamp_seconds",
		"When the monitor last knew its view of the whole cluster to be current, or 0.", nil, nil)
)

// series has the labels of one series. None holds an object's name or a message, so their number stays small.
type series struct{ code, driver, namespace, kind string }

// fault is how one object is stuck.
type fault struct {
	series
	since time.Time
}

// stuckObjects takes the time when the monitor first saw a fault, if the report does not know when the fault began.
func stuckObjects(r *report.Stuck, before map[report.Place]fault, now time.Time) map[report.Place]fault {
	stuck := make(map[report.Place]fault, len(r.Objects))
	for _, f := range r.Objects {
		labels := series{string(f.Code), f.Driver, f.Subject.Namespace, f.Subject.Kind}
		stuck[f.Place()] = fault{labels, cmp.Or(f.Since, before[f.Place()].since, now)}
	}
	return stuck
}

// Describe implements prometheus.Collector.
func (m *monitor) Describe(out chan<- *prometheus.Desc) {
	out <- stuckCount
	out <- stuckSince
	out <- lastSuccess
}

// Collect implements prometheus.Collector.
func (m *monitor) Collect(out chan<- prometheus.Metric) {
	s := m.state.Load()
	counts, oldest := map[series]int{}, map[series]time.Time{}
	for _, f := range s.stuck {
		if counts[f.series]++; counts[f.series] == 1 || f.since.Before(oldest[f.series]) {
			oldest[f.series] = f.since
		}
	}
	for key, count := range counts {
		labels := []string{key.code, key.driver, key.namespace, key.kind}
		out <- prometheus.MustNewConstMetric(stuckCount, prometheus.GaugeValue, float64(count), labels...)
		out <- prometheus.MustNewConstMetric(stuckSince, prometheus.GaugeValue, float64(oldest[key].Unix()), labels...)
	}
	out <- prometheus.MustNewConstMetric(lastSuccess, prometheus.GaugeValue, float64(max(s.current.Unix(), 0)))
}
