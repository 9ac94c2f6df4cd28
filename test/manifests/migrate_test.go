package manifests

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// A route is one way to migrate testdata/upstream-chart. It installs the chart, and returns
// the commands from docs/migration.md.
type route func(t *testing.T, set daemonSet, values string) (forward, back func())

func apply(t *testing.T, manifest string) {
	t.Helper()
	testutil.Check(t, pipe(manifest, "kubectl", "apply", "--validate=false", "-f", "-"))
}

// applyRoute uses a client-side apply, which merges the lists of ports and containers.
func applyRoute(convert func(t *testing.T, manifest string, flags ...string) string) route {
	return func(t *testing.T, set daemonSet, values string) (forward, back func()) {
		manifest := upstreamChart(t, set, values)
		apply(t, manifest)
		return func() { apply(t, convert(t, manifest, set.features()...)) }, func() { apply(t, manifest) }
	}
}

func replaceRoute(t *testing.T, set daemonSet, values string) (forward, back func()) {
	node.Apply(t, upstreamChart(t, set, values))
	forward = func() {
		// An update of the status between the two commands is a conflict.
		testutil.Await(t, node.Timeout, func() error {
			running := node.Kubectl(t, "get", "daemonset", string(set), "-n", namespace, "-o", "yaml")
			migrated := migrate(t, running, set.features()...)
			testutil.Check(t, pipe(migrated, "kubectl", "apply", "--validate=false", "-l", addedByMigrate, "-f", "-"))
			return pipe(migrated, "kubectl", "replace", "--validate=false", "-f", "-")
		})
	}
	return forward, func() { node.Kubectl(t, "rollout", "undo", "daemonset", string(set), "-n", namespace) }
}

func helmRoute(program string, flags ...string) route {
	return func(t *testing.T, set daemonSet, values string) (forward, back func()) {
		helm := newHelm(t, program)
		if program == helm4 {
			helm("plugin", "install", manifests+"/migrate/helm-registrar")
		}
		upgrade := []string{"upgrade", "--install", string(set), "testdata/upstream-chart", "--set", values, "--disable-openapi-validation"}
		helm(upgrade...)
		for _, feature := range set.features() {
			if flags[0] == "--post-renderer" {
				flags = append(flags, "--post-renderer-args", feature)
			}
		}
		return func() { helm(append(upgrade, flags...)...) }, func() { helm("rollback", string(set)) }
	}
}

func TestEveryRouteRollsForwardAndBack(t *testing.T) {
	t.Parallel()
	const imageFlag = "--image=" + node.RegistrarImage
	for set, c := range map[daemonSet]struct {
		values             string
		route              route
		keepsLivenessprobe bool
	}{
		"from-file": {
			values: "hostNetwork=true,port=29600",
			route:  applyRoute(migrate),
		},
		"from-cluster": {values: "hostNetwork=true,port=29610", route: replaceRoute},
		"patches": {
			values: "hostNetwork=true,host=localhost,port=29620",
			route: applyRoute(func(t *testing.T, manifest string, flags ...string) string {
				return mustKustomize(t, manifest, migrate(t, manifest, append(flags, "-o", "kustomize")...))
			}),
		},
		"helm3": {
			values: "hostNetwork=true,port=29630",
			route:  helmRoute(helm3, "--post-renderer", "kubectl-registrar", "--post-renderer-args", "migrate", "--post-renderer-args", imageFlag),
		},
		"helm4": {
			values: "hostNetwork=true,port=29640",
			route:  helmRoute(helm4, "--post-renderer", "registrar", "--post-renderer-args", imageFlag),
		},
		"two-values": {
			values:             "port=9808",
			route:              helmRoute(helm4, "--set", "registrarImage="+node.RegistrarImage+",livenessprobeImage="+livenessprobeImage),
			keepsLivenessprobe: true,
		},
	} {
		t.Run(string(set), func(t *testing.T) {
			t.Parallel()
			set.removeAtTheEnd(t)
			forward, back := c.route(t, set, c.values)
			expectWorking(t, set, 3, ":upstream")

			forward()
			count := 2
			if c.keepsLivenessprobe {
				count = 3
			}
			pod := expectWorking(t, set, count, node.RegistrarImage)
			if !c.keepsLivenessprobe {
				set.taintNode(t, "PreferNoSchedule")
				set.awaitTaintGone(t)
			}
			expectProbesSeeAFrozenDriver(t, pod, "csi-driver", "node-driver-registrar")

			back()
			expectWorking(t, set, 3, ":upstream")
			set.expectDefaultAccount(t)
		})
	}
}

// expectWorking waits for a rollout, checks which sidecars it has started, and mounts a volume.
func expectWorking(t *testing.T, set daemonSet, containerCount int, sidecarImage string) node.Pod {
	t.Helper()
	set.awaitRollout(t)
	pod := set.pod(t)
	containers := containersOf(t, pod)
	if len(containers) != containerCount {
		t.Errorf("the pod has %d containers, want %d", len(containers), containerCount)
	}
	for _, c := range containers {
		if c.Image != node.SampleImage && !strings.Contains(c.Image, sidecarImage) {
			t.Errorf("container %s runs %s, want %s", c.Name, c.Image, sidecarImage)
		}
	}
	awaitProbes(t, pod)
	node.Mount(t, set.driver())
	return pod
}

// Every probe of the driver must fail, and the sidecar's liveness probe must not.
func expectProbesSeeAFrozenDriver(t *testing.T, pod node.Pod, driverName, sidecarName string) {
	t.Helper()
	containers := containersOf(t, pod)
	driver, sidecar := containers[driverName], containers[sidecarName]
	if len(driver.probes()) < 2 {
		t.Fatalf("the driver has lost probes: %+v", driver)
	}

	pod.Signal(t, driverName, "SIGSTOP")
	defer pod.Signal(t, driverName, "SIGCONT")
	for _, p := range driver.probes() {
		if err := driver.try(t, pod, p); err == nil || !strings.Contains(err.Error(), "DeadlineExceeded") {
			t.Errorf("with the driver frozen, its probe of %s gives %v, want a timeout", p.HTTPGet.Path, err)
		}
	}
	if err := sidecar.try(t, pod, sidecar.LivenessProbe); err != nil {
		t.Errorf("a frozen driver would get the sidecar restarted: %v", err)
	}
	testutil.Await(t, node.Timeout, func() error {
		if driver.ReadinessProbe != nil && pod.Container(t, driverName).Ready {
			return errors.New("the kubelet still reports the frozen driver as ready")
		}
		return nil
	})
}

// With no livenessprobe and no port, the sidecar gets exec probes. Here it is also a native sidecar.
func TestMigratedNativeSidecarWithNoPortRuns(t *testing.T) {
	t.Parallel()
	const set = daemonSet("native")
	pod := set.run(t, migrate(t, read(t, "testdata/native-sidecar.yaml"))+"---\n"+read(t, manifests+"/csi-driver/csidriver.yaml"))
	node.Mount(t, set.driver())

	probe := node.Kubectl(t, "get", "daemonset", string(set), "-n", namespace, "-o", "jsonpath={..initContainers[0].readinessProbe.exec.command[*]}")
	if probe != "/registrar check ready" || !pod.Container(t, "driver").Ready {
		t.Errorf("the readiness probe is %q, and the pod has the status %+v", probe, pod.Status(t))
	}
}

// withUnusedProbe returns a migrated driver with a fault in its Probe, which nothing has called before.
func withUnusedProbe(t *testing.T, fault string) string {
	t.Helper()
	manifest := replace(t, read(t, "testdata/native-sidecar.yaml"), "args: [", "args: ["+fault+", ", "native.example.com", "sample.example.com", "native", "sample-csi")
	return migrate(t, manifest) + "---\n" + read(t, manifests+"/csi-driver/csidriver.yaml")
}

func TestMigrationDoesNotStallOnAnUnusedProbe(t *testing.T) {
	t.Parallel()
	// The delay is longer than the readiness probe's timeout.
	for set, fault := range map[daemonSet]string{"slow-probe": "--probe-delay=6s", "no-probe": "--probe-unimplemented"} {
		t.Run(string(set), func(t *testing.T) {
			t.Parallel()
			set.run(t, withUnusedProbe(t, fault))
			node.Mount(t, set.driver())
		})
	}
}

func TestProbeThatSaysNoStopsAMigration(t *testing.T) {
	t.Parallel()
	const set = daemonSet("unready-probe")
	entry := node.WatchEntry(t, set.driver())
	set.deploy(t, withUnusedProbe(t, "--not-ready"))
	entry.Await(node.Entry.Present)

	out, err := set.pod(t).Exec("registrar", "/registrar", "check", "ready")
	if err == nil || !strings.Contains(out+err.Error(), "DriverNotReady") {
		t.Errorf("the readiness probe of a registered driver that is not ready gives %v\n%s", err, out)
	}
}

// renderSnippet renders a chart that uses manifests/migrate/helm.
func renderSnippet(t *testing.T, set daemonSet, values string) string {
	t.Helper()
	chart := t.TempDir()
	testutil.Check(t, os.CopyFS(chart, os.DirFS("testdata/chart")))
	write(t, chart+"/values.yaml", read(t, manifests+"/migrate/helm/values.yaml"))
	write(t, chart+"/templates/_registrar.tpl", read(t, manifests+"/migrate/helm/_registrar.tpl"))
	rendered := node.Run(t, helm4, "template", string(set), chart, "--set", values,
		"--set", "registrar.kubeletRegistrationPath=/var/lib/kubelet/plugins/"+string(set)+"/csi.sock")
	testutil.Check(t, validate(rendered))
	return rendered
}

func TestHelmSnippetRuns(t *testing.T) {
	t.Parallel()
	for set, c := range map[daemonSet]struct{ values, endpoint, portName, rendered string }{
		"snippet": {"registrar.csiAddress=unix:///csi/csi.sock", ":9900", "registrar", "readOnlyRootFilesystem: true"},
		"snippet-values": {
			"registrar.loopback=true,registrar.socketVolume=socket-dir,registrar.registrationVolume=registry,registrar.securityContext.runAsUser=0",
			"localhost:9900", "healthz", "securityContext:\n            runAsUser: 0\n          volumeMounts",
		},
	} {
		t.Run(string(set), func(t *testing.T) {
			t.Parallel()
			rendered := renderSnippet(t, set, c.values+",registrar.port=9900,registrar.probeTimeout=2s")
			if !strings.Contains(rendered, c.rendered) {
				t.Errorf("%q is missing from:\n%s", c.rendered, rendered)
			}

			set.deploy(t, rendered+"\n---\n"+read(t, manifests+"/csi-driver/csidriver.yaml"))
			pod := expectWorking(t, set, 2, node.RegistrarImage)
			sidecar := containersOf(t, pod)["registrar"]
			if !slices.Contains(sidecar.Args, "--http-endpoint="+c.endpoint) || !slices.Contains(sidecar.Args, "--probe-timeout=2s") ||
				!slices.Contains(sidecar.Args, "--driver-in-pod") ||
				fmt.Sprint(sidecar.Ports) != "[{"+c.portName+" 9900}]" || sidecar.ReadinessProbe == nil {
				t.Errorf("the sidecar is %+v, want it to listen on %s with the port %s, and a readiness probe", sidecar, c.endpoint, c.portName)
			}
			expectProbesSeeAFrozenDriver(t, pod, "driver", "registrar")
		})
	}
}
