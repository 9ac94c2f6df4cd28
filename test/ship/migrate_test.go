package ship

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

// shape is a DaemonSet in testdata/upstream, laid out as published drivers lay out theirs.
type shape struct {
	name daemonSet
	// Its containers.
	driver, registrar, livenessprobe string
	// Its livenessprobe's settings.
	host, port, timeout string
	absentProbes        []string
}

var shapes = []shape{
	{
		name: "two-ports", driver: "plugin", registrar: "node-driver-registrar", livenessprobe: "liveness-probe",
		port: "9808", timeout: "3s", absentProbes: []string{"startupProbe"},
	},
	{
		name: "loopback", driver: "disk", registrar: "driver-registrar", livenessprobe: "livenessprobe",
		host: "localhost", port: "29603", timeout: "10s", absentProbes: []string{"startupProbe", "readinessProbe"},
	},
	{
		name: "prestop-hook", driver: "csi-plugin", registrar: "registrar", livenessprobe: "probe",
		port: "9809", timeout: "9s", absentProbes: []string{"readinessProbe"},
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
		edit(t, step2, "host: null", "host: "+s.host)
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

func TestSecondStepDropsLivenessprobe(t *testing.T) {
	t.Parallel()
	for _, s := range shapes {
		t.Run(string(s.name), func(t *testing.T) {
			t.Parallel()
			migrated := s.migrate(t, "swap-image, drop-livenessprobe")
			if err := validate(migrated); err != nil {
				t.Fatal(err)
			}
			pod := s.name.run(t, migrated+"---\n"+read(t, manifests+"/csi-driver/csidriver.yaml"))
			checkMigrated(t, pod, s)
		})
	}
}

func TestHelmSnippetRuns(t *testing.T) {
	t.Parallel()
	chart := t.TempDir()
	if err := os.CopyFS(chart, os.DirFS("testdata/chart")); err != nil {
		t.Fatal(err)
	}
	write(t, chart+"/values.yaml", read(t, manifests+"/migrate/helm/values.yaml"))
	write(t, chart+"/templates/_registrar.tpl", read(t, manifests+"/migrate/helm/_registrar.tpl"))

	s := shape{name: "helm", driver: "driver", registrar: "registrar", timeout: "7s", absentProbes: []string{"readinessProbe"}}
	rendered := node.Run(t, installed("helm"), "template", chart,
		"--set", "registrar.kubeletRegistrationPath=/var/lib/kubelet/plugins/helm/csi.sock",
		"--set", "registrar.port=9900",
		"--set", "registrar.probeTimeout="+s.timeout)
	if err := validate(rendered); err != nil {
		t.Fatal(err)
	}
	checkMigrated(t, s.name.run(t, rendered+"\n---\n"+read(t, manifests+"/csi-driver/csidriver.yaml")), s)
}

func checkMigrated(t *testing.T, pod node.Pod, s shape) {
	t.Helper()
	node.Mount(t, s.name.driver())

	containers := containersOf(t, pod)
	driver, sidecar := containers[s.driver], containers[s.registrar]
	if len(containers) != 2 {
		t.Errorf("the pod has %d containers, want the driver and the sidecar", len(containers))
	}
	if !slices.Contains(sidecar.Args, "--probe-timeout="+s.timeout) {
		t.Errorf("the sidecar's flags %q lack the timeout of %s", sidecar.Args, s.timeout)
	}
	if got, want := len(driver.probes()), 3-len(s.absentProbes); got != want {
		t.Errorf("the driver has %d probes, want %d", got, want)
	}
	for _, p := range driver.probes() {
		if p.HTTPGet.Path != "/healthz/driver" {
			t.Errorf("a probe of the driver is left on %s", p.HTTPGet.Path)
		}
	}
	for _, c := range containers {
		for _, p := range c.probes() {
			url := c.url(p, pod.Status(t).PodIP)
			if code, body, err := node.Fetch(url, 10*time.Second); code != http.StatusOK {
				t.Errorf("the probe of %s at %s fails: %d %s %v", c.Name, url, code, body, err)
			}
		}
	}
}
