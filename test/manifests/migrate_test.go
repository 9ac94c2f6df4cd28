package manifests

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/test/node"
)

// shape is a DaemonSet in testdata/upstream, laid out as published drivers lay out theirs.
type shape struct {
	name daemonSet
	// Its containers.
	driver, registrar, livenessprobe string
	// Its livenessprobe's settings.
	host, port, timeout string
	// The probes that its driver lacks, and whether its registrar has --health-port.
	absentProbes  []string
	hasHealthPort bool
}

var shapes = []shape{
	{
		name: "two-ports", driver: "plugin", registrar: "node-driver-registrar", livenessprobe: "liveness-probe",
		port: "9808", timeout: "3s", absentProbes: []string{"startupProbe"},
	},
	{
		name: "loopback", driver: "disk", registrar: "driver-registrar", livenessprobe: "livenessprobe",
		host: "localhost", port: "29603", timeout: "5s", absentProbes: []string{"startupProbe", "readinessProbe"},
	},
	{
		name: "prestop-hook", driver: "csi-plugin", registrar: "registrar", livenessprobe: "probe",
		port: "9809", timeout: "4s", absentProbes: []string{"readinessProbe"}, hasHealthPort: true,
	},
}

// migrate builds the DaemonSet with the given components, after the edits that they ask for.
func (s shape) migrate(t *testing.T, components string) string {
	t.Helper()
	dir := copyManifests(t) + "/migrate"
	write(t, dir+"/upstream.yaml", read(t, "testdata/upstream/"+string(s.name)+".yaml"))
	write(t, dir+"/kustomization.yaml", fmt.Sprintf("{resources: [upstream.yaml], components: [%s]}", components))

	step2 := dir + "/drop-livenessprobe/kustomization.yaml"
	edit(t, step2,
		"name: csi-node #", "name: "+string(s.name)+" #",
		"name: csi-driver #", "name: "+s.driver+" #",
		"name: node-driver-registrar #", "name: "+s.registrar+" #",
		"name: liveness-probe #", "name: "+s.livenessprobe+" #",
		"&port 9808", "&port "+s.port,
		"--http-endpoint=:9808", "--http-endpoint="+s.host+":"+s.port,
		"--probe-timeout=3s", "--probe-timeout="+s.timeout)
	if s.host != "" {
		edit(t, step2, "&host null", "&host "+s.host, "name: registrar # Another", "name: healthz # Another")
	}
	if !s.hasHealthPort {
		write(t, step2, regexp.MustCompile(`(?s) *- op: add # Delete.*=0\n`).ReplaceAllString(read(t, step2), ""))
	}
	for _, probe := range s.absentProbes {
		write(t, step2, regexp.MustCompile(" *"+probe+": {.*\n").ReplaceAllString(read(t, step2), ""))
	}
	return node.Kubectl(t, "kustomize", dir)
}

func TestFirstStepChangesOnlyTheImage(t *testing.T) {
	t.Parallel()
	upstreamImage := regexp.MustCompile(`image: \S*node-driver-registrar\S*`)
	for _, s := range shapes {
		before := s.migrate(t, "")
		want := upstreamImage.ReplaceAllString(before, "image: "+node.RegistrarImage)
		if got := s.migrate(t, "swap-image"); got != want || got == before {
			t.Errorf("%s became:\n%s\nwant:\n%s", s.name, got, want)
		}
	}
}

func TestRunningDaemonSetMigratesAndGoesBack(t *testing.T) {
	t.Parallel()
	for _, s := range shapes {
		t.Run(string(s.name), func(t *testing.T) {
			t.Parallel()
			first, second := s.migrate(t, "swap-image"), s.migrate(t, "swap-image, drop-livenessprobe")
			for _, step := range []string{first, second} {
				if err := validate(step); err != nil {
					t.Fatal(err)
				}
			}
			csiDriver := "---\n" + read(t, manifests+"/csi-driver/csidriver.yaml")

			awaitProbes(t, s.name.run(t, s.withStandInLivenessprobe(t, first)+csiDriver))
			node.Mount(t, s.name.driver())

			checkMigrated(t, s.name.run(t, second+csiDriver), s)

			node.Kubectl(t, "rollout", "undo", "daemonset", string(s.name), "-n", namespace)
			s.name.awaitRollout(t)
			awaitProbes(t, s.name.pods(t)[0])
			node.Mount(t, s.name.driver())
		})
	}
}

// withStandInLivenessprobe lets busybox hold livenessprobe's port, since the node cannot pull images.
func (s shape) withStandInLivenessprobe(t *testing.T, manifest string) string {
	t.Helper()
	return replace(t, manifest, "image: registry.example/sig-storage/livenessprobe:v2.19.0", "image: "+node.BusyboxImage+`
        command: [sh, -c, "trap exit TERM; echo ok >/healthz; httpd -f -h / -p `+s.port+` & wait"]`)
}

func TestHelmSnippetRuns(t *testing.T) {
	t.Parallel()
	for _, s := range []shape{{name: "helm"}, {name: "helm-loopback", host: "localhost"}} {
		s.driver, s.registrar, s.port, s.timeout, s.absentProbes = "driver", "registrar", "9900", "4s", []string{"readinessProbe"}
		t.Run(string(s.name), func(t *testing.T) {
			t.Parallel()
			chart := t.TempDir()
			if err := os.CopyFS(chart, os.DirFS("testdata/chart")); err != nil {
				t.Fatal(err)
			}
			write(t, chart+"/values.yaml", read(t, manifests+"/migrate/helm/values.yaml"))
			write(t, chart+"/templates/_registrar.tpl", read(t, manifests+"/migrate/helm/_registrar.tpl"))

			rendered := node.Run(t, installed("helm"), "template", string(s.name), chart,
				"--set", "registrar.kubeletRegistrationPath=/var/lib/kubelet/plugins/"+string(s.name)+"/csi.sock",
				"--set", "registrar.port="+s.port,
				"--set", fmt.Sprint("registrar.loopback=", s.host != ""),
				"--set", "registrar.probeTimeout="+s.timeout)
			if err := validate(rendered); err != nil {
				t.Fatal(err)
			}
			checkMigrated(t, s.name.run(t, rendered+"\n---\n"+read(t, manifests+"/csi-driver/csidriver.yaml")), s)
		})
	}
}

func checkMigrated(t *testing.T, pod node.Pod, s shape) {
	t.Helper()
	awaitProbes(t, pod)
	node.Mount(t, s.name.driver())

	containers := containersOf(t, pod)
	driver, sidecar := containers[s.driver], containers[s.registrar]
	if _, left := containers[s.livenessprobe]; left {
		t.Error("livenessprobe is still there")
	}
	for _, flag := range []string{"--probe-timeout=" + s.timeout, "--http-endpoint=" + s.host + ":" + s.port} {
		if !slices.Contains(sidecar.Args, flag) {
			t.Errorf("the sidecar's flags %q lack %s", sidecar.Args, flag)
		}
	}
	if port := sidecar.Ports[0]; fmt.Sprint(port.ContainerPort) != s.port || (port.Name == "registrar") != (s.host == "") {
		t.Errorf("the sidecar declares %v, want %s, named registrar only if Prometheus can reach it", port, s.port)
	}
	if sidecar.ReadinessProbe == nil {
		t.Error("the sidecar has no readiness probe, so a rejection would not stop a rollout")
	}
	if got, want := len(driver.probes()), 3-len(s.absentProbes); got != want {
		t.Errorf("the driver has %d probes, want %d", got, want)
	}

	pod.Signal(t, s.driver, "SIGSTOP")
	defer pod.Signal(t, s.driver, "SIGCONT")
	for _, p := range driver.probes() {
		if err := driver.try(t, pod, p); err == nil || !strings.Contains(err.Error(), "DeadlineExceeded") {
			t.Errorf("with the driver frozen, its probe of %s gives %v, want a timeout", p.HTTPGet.Path, err)
		}
	}
	if err := sidecar.try(t, pod, sidecar.LivenessProbe); err != nil {
		t.Errorf("a frozen driver would get the sidecar restarted: %v", err)
	}
}
