package kubectl

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

// This runs alone, since it judges the whole cluster.
func TestHealthyClusterRaisesNoAlarm(t *testing.T) {
	var drivers []*driver
	for name, use := range sidecars {
		d := newDriver("healthy-" + name)
		use(d)
		drivers = append(drivers, d)
	}
	// The name is compiled in, and the workload is not a DaemonSet.
	compiled := newDriver("stateful")
	compiled.Kind, compiled.Name, compiled.Args = "StatefulSet", "sample.example.com", []string{"--node-id=1"}
	embedded := newDriver("embedded")
	embedded.Image, embedded.Sidecar = embeddedImage, ""
	embedded.Args = append(embedded.Args, "--kubelet-registration-path="+embedded.Endpoint)
	windows := newDriver("windows")
	windows.Name, windows.Args, windows.CSIDriver, windows.NodeSelector = drivers[0].Name, drivers[0].Args, false, "{kubernetes.io/os: windows}"

	drivers = append(drivers, compiled, embedded)
	manifests := []string{windows.manifest(t)}
	for _, d := range drivers {
		manifests = append(manifests, d.manifest(t))
	}
	node.Apply(t, strings.Join(manifests, "\n---\n"))

	for _, d := range drivers {
		if got := operator(t).run(t, "nodes", "--driver", d.Name, "--wait", timeout.String()); got.status != 0 {
			t.Fatalf("--wait for %s: %v", d.Name, got)
		}
	}
	got := operator(t).throughKubectl(t, "nodes")
	t.Log(got)
	if got.status != 0 || got.stderr != "" || strings.Contains(got.stdout, "\n\n") {
		t.Errorf("want only the table, got %v", got)
	}
	for _, d := range drivers {
		if !regexp.MustCompile(`(?m)^` + d.Name + ` +1/1 +kube-system/` + d.ID).MatchString(got.stdout) {
			t.Errorf("%s is not ready in its workload %s: %v", d.Name, d.ID, got)
		}
	}

	t.Run("busy", busyCluster)

	for _, pod := range []string{drivers[0].persistent(t), compiled.inline(t)} {
		await(t, success("not waiting for a volume", "mounted"), "why", pod)
		if got := operator(t).run(t, "why", pod); strings.Contains(got.stdout, "warn") || strings.Contains(got.stdout, "unknown") {
			t.Errorf("want only passed steps, got %v", got)
		}
	}
}

var long = flag.Bool("long", false, "run the slow tests, and keep the healthy cluster busy for three minutes")

// busyCluster asks every kind of question while pods start, move and end, and their volumes come and go.
func busyCluster(t *testing.T) {
	d := newFaultyDriver("churn")
	d.CSIDriver = false // so volumes must be attached
	playController(t, d.install(t).Name)
	d.await(t, success())
	generic := "ephemeral: {volumeClaimTemplate: {spec: {" + claimSpec + ", storageClassName: churn}}}"
	node.Apply(t, storageClass(d.ID, "WaitForFirstConsumer")+"---"+claim("web", "storageClassName: churn")+"---"+d.claim("moving")+"---"+
		deployment("web", "Recreate", claimOf("web"), scheduled)+"---"+deployment("workers", "RollingUpdate", generic, scheduled))

	node.Apply(t, absentNode("previous")+"---"+pod("before-move", claimOf("moving"), "nodeName: previous"))
	markRunning(t, "pod/before-move")
	awaitAttachment(t, "moving-0001", d, "previous")

	var changes sync.WaitGroup
	done, end := make(chan struct{}), time.Now()
	if *long {
		end = end.Add(3 * time.Minute)
	}
	for _, name := range []string{"deployment/web", "deployment/workers"} {
		changes.Go(func() {
			t.Run(name, func(t *testing.T) {
				for round := 0; round < 2 || time.Now().Before(end); round++ {
					if round > 0 {
						node.Kubectl(t, "set", "env", name, fmt.Sprint("ROUND=", round))
					}
					node.Kubectl(t, "rollout", "status", "--timeout", timeout.String(), name)
				}
			})
		})
	}
	changes.Go(func() {
		t.Run("move", func(t *testing.T) {
			remove(t, "--force", "pod/before-move")
			node.Apply(t, pod("after-move", claimOf("moving"), onNode))
			awaitRunning(t, "after-move")
		})
	})
	go func() {
		changes.Wait()
		close(done)
	}()

	for rounds := 1; ; rounds++ {
		for _, question := range []string{"why -A", "why", "nodes", "why deploy/web deploy/workers pvc/web node/node1 csidriver/" + d.Name} {
			if got := operator(t).run(t, strings.Fields(question)...); got.status != 0 {
				t.Errorf("%s raised an alarm: %v", question, got)
			}
		}
		select {
		case <-done:
			t.Logf("each question was asked %d times", rounds)
			return
		case <-time.After(300 * time.Millisecond):
		}
	}
}
