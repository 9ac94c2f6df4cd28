package driverhttp

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/registrar/registrar/internal/core/monitor"
)

// Metrics serves a collector's metrics with those of Go and of the process.
// It builds its registry at the first scrape, so that this does not delay registration.
func Metrics(newCollector func() prometheus.Collector) http.HandlerFunc {
	handler := sync.OnceValue(func() http.Handler {
		registry := prometheus.NewRegistry()
		registry.MustRegister(newCollector(), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		var oneAtATime sync.Mutex // concurrent scrapes must not multiply our memory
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

// Operations collects csi_sidecar_operations_seconds. Without a driver it has no series.
func Operations(driver *monitor.Monitor, name func() string) prometheus.Collector {
	labels := []string{"driver_name", "method_name", "grpc_status_code"}
	return operations{driver, name, prometheus.NewDesc("csi_sidecar_operations_seconds", "Duration of gRPC calls to the driver.", labels, nil)}
}

type operations struct {
	driver *monitor.Monitor
	name   func() string
	desc   *prometheus.Desc
}

func (o operations) Describe(out chan<- *prometheus.Desc) { out <- o.desc }

func (o operations) Collect(out chan<- prometheus.Metric) {
	if o.driver == nil {
		return
	}
	name := o.name()
	for _, calls := range o.driver.Calls() {
		count, sum, buckets := calls.Duration.Read()
		switch {
		case calls.Anonymous:
			out <- prometheus.MustNewConstHistogram(o.desc, count, sum, buckets, UnknownName, calls.Method, calls.Code.String())
		case name != UnknownName: // or the two series would collide, and fail the whole scrape
			out <- prometheus.MustNewConstHistogram(o.desc, count, sum, buckets, name, calls.Method, calls.Code.String())
		}
	}
}
