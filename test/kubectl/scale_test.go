package kubectl

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkLargeCluster compares the plugin with kubectl on 5,000 nodes and three drivers.
// It reports the median of the runs. docs/benchmarks.md has the command.
func BenchmarkLargeCluster(b *testing.B) {
	c := startLargeCluster(b)
	c.fill()
	for _, command := range []struct {
		name, program, args string
		status              int
		texts               []string
	}{
		{"kubectl-get", "kubectl", "get nodes,csinodes,pods -A -o json", 0, nil},
		{"nodes", pluginImage.Program(), "nodes", 1, []string{"4950/5000", "and 45 more: NodeInfoFailed"}},
		{"why", pluginImage.Program(), "why waiting", 1, []string{"Cause: NodeInfoFailed"}},
		{"why-unscheduled", pluginImage.Program(), "why unscheduled", 1, []string{"Cause: StartupTaintPresent"}},
		{"why-not-installed", pluginImage.Program(), "why misspelled", 1, []string{"Cause: DriverNotInstalled"}},
	} {
		b.Run(command.name, func(b *testing.B) {
			var seconds, megabytes []float64
			logsBefore := c.logReads.Load()
			for b.Loop() {
				cmd := exec.Command(command.program, append(strings.Fields(command.args), "--kubeconfig", c.kubeconfig)...)
				var output strings.Builder
				if command.texts != nil {
					cmd.Stdout = &output
				}
				start := time.Now()
				err := cmd.Run()
				seconds = append(seconds, time.Since(start).Seconds())
				if cmd.ProcessState.ExitCode() != command.status || slices.ContainsFunc(command.texts, func(text string) bool { return !strings.Contains(output.String(), text) }) {
					b.Fatalf("want exit status %d and %q, got %v:\n%s", command.status, command.texts, err, &output)
				}
				megabytes = append(megabytes, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(seconds), "s")
			b.ReportMetric(median(megabytes), "peak-MiB")
			b.ReportMetric(float64(c.logReads.Load()-logsBefore)/float64(len(seconds)), "logs/op")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
