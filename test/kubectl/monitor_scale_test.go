package kubectl

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

var monitorTime = flag.Duration("monitor-time", time.Hour, "how long BenchmarkLargeCluster measures the monitor")

// measureMonitor runs the monitor while pods change, and compares its memory in the first and the last sixth of that time.
func (c *largeCluster) measureMonitor(b *testing.B, plugin string) {
	const (
		address = "127.0.0.1:9811"
		lists   = `apiserver_request_total\{.*resource="(pods|nodes|events|namespaces|persistentvolume.*|volume.*|csi.*|.*sets)".*verb="LIST"`
		logs    = `apiserver_request_total\{.*subresource="log"`
	)
	for b.Loop() { // without this loop, -benchtime would run the whole measurement a second time
		continue
	}
	cmd := exec.CommandContext(b.Context(), plugin, "monitor", "--http-endpoint", address, "--kubeconfig", c.kubeconfig)
	cmd.Stderr = os.Stderr
	testutil.Check(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // killed with the context
	own := func(series string) float64 {
		_, metrics, err := node.Fetch("http://"+address+"/metrics", node.Timeout)
		testutil.Check(b, err)
		return sumOf(metrics, series)
	}
	served := func(series string) float64 {
		metrics, err := c.send(http.MethodGet, "/metrics", nil)
		testutil.Check(b, err)
		return sumOf(string(metrics), series)
	}
	ready := func() error {
		code, body, err := node.Fetch("http://"+address+"/readyz", node.Timeout)
		if err == nil && code != http.StatusOK {
			err = fmt.Errorf("the monitor is not ready: %s", body)
		}
		return err
	}
	testutil.Await(b, 5*node.Timeout, ready)

	ctx, stop := context.WithCancel(b.Context())
	changes := make(chan int)
	go func() { changes <- c.changePods(ctx) }()
	start, cpu, listed, logged := time.Now(), own("process_cpu_seconds_total"), served(lists), served(logs)
	var resident []float64
	for time.Since(start) < *monitorTime {
		time.Sleep(5 * time.Second)
		resident = append(resident, own("process_resident_memory_bytes")/(1<<20))
		if err := ready(); err != nil {
			b.Error(err)
		}
	}
	stop()
	seconds := time.Since(start).Seconds()
	if stuck := own(`registrar_stuck_objects\{.*kind="Pod",namespace="team-`); stuck != largeStuck {
		b.Errorf("the monitor counts %v stuck workloads, want %d", stuck, largeStuck)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	testutil.Check(b, err)

	sixth := max(len(resident)/6, 1)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(<-changes)/seconds, "changes/s")
	b.ReportMetric((own("process_cpu_seconds_total")-cpu)/seconds, "cores")
	b.ReportMetric(sumOf(strings.ReplaceAll(string(status), " kB", ""), "VmHWM:")/1024, "peak-MiB")
	b.ReportMetric(median(resident[:sixth]), "first-MiB")
	b.ReportMetric(median(resident[len(resident)-sixth:]), "last-MiB")
	if made := served(lists) - listed; made > 0 {
		b.Errorf("the monitor has made %v list requests after its start", made)
	}
	b.ReportMetric(served(logs)-logged, "logs")
}

// sumOf adds up the numbers that end the lines that start with the pattern.
func sumOf(text, pattern string) (sum float64) {
	for _, line := range regexp.MustCompile(`(?m)^`+pattern+`.*$`).FindAllString(text, -1) {
		fields := strings.Fields(line)
		value, _ := strconv.ParseFloat(fields[len(fields)-1], 64) // a line with no number adds nothing
		sum += value
	}
	return sum
}

// changePods makes ten changes a second until ctx ends, and returns their number.
// Each pod has a new name, starts 9 s after it is created, and is deleted after 30 s. An Event comes and goes with it.
func (c *largeCluster) changePods(ctx context.Context) (changes int) {
	const pending, alive = 30, 100 // in pods, of which one comes every 0.3 s
	run := time.Now().Unix()
	place := func(i int) (w workload, path, name string) {
		w = runningWorkload(largeStuck + i%(largeWorkloads-largeStuck))
		return w, "/api/v1/namespaces/" + w.namespace(), fmt.Sprintf("job-%d-%d", run, i)
	}
	start := func(i int) {
		w, path, name := place(i)
		body, _ := json.Marshal(w.pod(name, true)) // it has only strings, booleans and lists
		if _, err := c.send(http.MethodPut, path+"/pods/"+name+"/status", body); err != nil {
			c.b.Error(err)
		}
	}
	remove := func(i int) {
		_, path, name := place(i)
		for _, resource := range []string{"/pods/", "/events/"} {
			if _, err := c.send(http.MethodDelete, path+resource+name+"?gracePeriodSeconds=0", nil); err != nil {
				c.b.Error(err)
			}
		}
	}
	i := 0
	for began := time.Now(); ctx.Err() == nil; i++ {
		time.Sleep(time.Until(began.Add(time.Duration(changes) * time.Second / 10)))
		w, path, name := place(i)
		pod := w.pod(name, false)
		delete(pod, "status")
		uid := c.create(path+"/pods", pod)
		c.create(path+"/events", object{
			"metadata": object{"name": name}, "type": "Normal", "reason": "Scheduled", "message": "Successfully assigned " + name,
			"involvedObject": object{"kind": "Pod", "namespace": w.namespace(), "name": name, "uid": uid},
		})
		if changes++; i >= pending {
			start(i - pending)
			changes++
		}
		if i >= alive {
			remove(i - alive)
			changes++
		}
	}
	for left := max(i-alive, 0); left < i; left++ {
		remove(left)
	}
	return changes
}
