package manifests

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// The node has a network of its own, so the port is free.
const prometheusAddress = "127.0.0.1:9090"

// startPrometheus runs the shipped scrape configuration and alerts, only faster.
// The rules' own tests cover the real durations.
func startPrometheus(t *testing.T) {
	t.Helper()
	dir := copyManifests(t) + "/monitoring"
	for _, alerts := range []string{dir + "/alerts.yaml", dir + "/monitor-alerts.yaml"} {
		write(t, alerts, regexp.MustCompile(`for: \d+m`).ReplaceAllString(read(t, alerts), "for: 2s"))
	}
	edit(t, dir+"/scrape-config.yaml",
		"scrape_configs:", "global: {evaluation_interval: 1s}\nrule_files: [alerts.yaml, monitor-alerts.yaml]\nscrape_configs:",
		"scrape_interval: 30s", "scrape_interval: 2s", "scrape_interval: 15s", "scrape_interval: 2s",
		"role: pod", "{role: pod, kubeconfig_file: "+os.Getenv("KUBECONFIG")+"}")

	prometheus := exec.CommandContext(t.Context(), installed("prometheus"),
		"--config.file=scrape-config.yaml", "--web.listen-address="+prometheusAddress, "--log.level=warn")
	prometheus.Dir, prometheus.Stderr = dir, t.Output()
	if err := prometheus.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = prometheus.Wait() }) // killed with the context
}

// query returns the labels of each series that has a number for a value.
func query(expr string) (series []map[string]string, err error) {
	_, body, err := node.Fetch("http://"+prometheusAddress+"/api/v1/query?query="+url.QueryEscape(expr), 10*time.Second)
	if err != nil {
		return nil, err
	}
	var response struct {
		Status string
		Data   struct {
			Result []struct {
				Metric map[string]string
				Value  [2]any
			}
		}
	}
	if json.Unmarshal([]byte(body), &response) != nil || response.Status != "success" {
		return nil, fmt.Errorf("%s: %s", expr, body)
	}
	for _, sample := range response.Data.Result {
		if sample.Value[1] != "NaN" {
			series = append(series, sample.Metric)
		}
	}
	return series, nil
}

func awaitData(t *testing.T, expr string) []map[string]string {
	t.Helper()
	return awaitDataFor(t, node.Timeout, expr)
}

func awaitDataFor(t *testing.T, limit time.Duration, expr string) (series []map[string]string) {
	t.Helper()
	testutil.Await(t, limit, func() (err error) {
		if series, err = query(expr); err == nil && len(series) == 0 {
			err = fmt.Errorf("no data for %s", expr)
		}
		return err
	})
	return series
}
