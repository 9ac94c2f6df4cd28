package kubectl

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// command is one row of the benchmark. Its output must have the texts.
type command struct {
	name, program, args string
	status              int
	texts               []string
}

// BenchmarkLargeCluster compares the plugin with kubectl on 5,000 nodes and three drivers, and then with 30,000 workloads more.
// It reports the median of the runs. docs/benchmarks.md has the command.
func BenchmarkLargeCluster(b *testing.B) {
	c, plugin := startLargeCluster(b), pluginImage.Program()
	c.fill()
	c.measure(command{"kubectl-get-nodes", "kubectl", "get nodes,csinodes,pods -A -o json", 0, nil})

	c.addWorkloads()
	c.measure(
		command{"kubectl-get-volumes", "kubectl", "get pods,pvc,pv,volumeattachments -A -o json", 0, nil},
		command{"why-all", plugin, "why -A", 1, []string{"and 196 more; Node node-0100", "and 45 more: NodeInfoFailed"}},
		command{"nodes", plugin, "nodes", 1, []string{"4950/5000", "and 45 more: NodeInfoFailed"}},
		command{"why", plugin, "why waiting", 1, []string{"Cause: NodeInfoFailed"}},
		command{"why-claim", plugin, "why -n team-001 app-00001", 1, []string{"Cause: NodeInfoFailed"}},
		command{"why-unscheduled", plugin, "why unscheduled", 1, []string{"Cause: StartupTaintPresent"}},
		command{"why-not-installed", plugin, "why misspelled", 1, []string{"Cause: DriverNotInstalled"}},
	)
	b.Run("monitor", func(b *testing.B) { c.measureMonitor(b, plugin) })
}

func (c *largeCluster) measure(commands ...command) {
	for _, command := range commands {
		c.b.Run(command.name, func(b *testing.B) {
			var seconds, cpuSeconds, megabytes []float64
			logsBefore := c.logReads.Load()
			for b.Loop() {
				if command.program == "kubectl" && seconds != nil {
					continue // one run takes minutes
				}
				cmd := exec.Command(command.program, append(strings.Fields(command.args), "--kubeconfig", c.kubeconfig)...)
				var output strings.Builder
				if command.texts != nil {
					cmd.Stdout = &output
				}
				start := time.Now()
				err := cmd.Run()
				seconds = append(seconds, time.Since(start).Seconds())
				lacks := func(text string) bool { return !strings.Contains(output.String(), text) }
				if cmd.ProcessState.ExitCode() != command.status || slices.ContainsFunc(command.texts, lacks) {
					b.Fatalf("want exit status %d and %q, got %v:\n%s", command.status, command.texts, err, &output)
				}
				cpuSeconds = append(cpuSeconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
				megabytes = append(megabytes, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(seconds), "s")
			b.ReportMetric(median(cpuSeconds), "cpu-s")
			b.ReportMetric(median(megabytes), "peak-MiB")
			b.ReportMetric(float64(c.logReads.Load()-logsBefore)/float64(len(seconds)), "logs/op")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
