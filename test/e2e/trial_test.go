package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// contender is the pair of images that a trial puts into the manifest.
type contender struct{ registrarImage, livenessProbeImage string }

var (
	ours     = contender{node.RegistrarImage, node.RegistrarImage}
	upstream = contender{upstreamImage, livenessProbeImage}
)

// trial is one contender's run of a scenario, with a driver of its own.
type trial struct {
	*plugin
	contender
	manifest option
	nodes    []trialNode
}

type trialNode struct {
	node.Machine
	entry  *node.EntryWatch
	socket string // as the test reaches it
}

// works says whether the kubelet could mount a volume now.
func (n trialNode) works() bool { return n.entry.Current().Present() && dial(n.socket) == nil }

func newTrial(t *testing.T, c contender, l layout, machines []node.Machine) *trial {
	tr := &trial{plugin: newDriver(t), contender: c}
	for _, m := range machines {
		tr.nodes = append(tr.nodes, trialNode{m, m.WatchEntry(t, tr.Name), m.Path(t, tr.socket())})
	}
	tr.manifest = all(asPublished, registryAt(tr.privateRegistry()), pluginFlags(tr.inZone("west")), l(tr), func(p *podSpec) {
		p.SidecarImage = c.registrarImage
		if len(machines) > 1 {
			editing(onAddedNodesToo)(p)
		}
	})
	return tr
}

// addedNodeTaint keeps the pods of other tests off the nodes that a test adds.
const addedNodeTaint = "example.com/added"

func onAddedNodesToo(pod *corev1.PodSpec) {
	pod.NodeName, pod.Tolerations = "", []corev1.Toleration{{Key: addedNodeTaint, Operator: corev1.TolerationOpExists}}
}

// roll starts the rollout of the trial's manifest with some changes.
func (tr *trial) roll(version string, changes ...option) {
	tr.t.Helper()
	tr.applyDaemonSet(version, tr.manifest, all(changes...))
}

// install returns once the driver works on every node.
func (tr *trial) install(changes ...option) {
	tr.t.Helper()
	tr.roll("old", changes...)
	tr.awaitWorking("old")
	time.Sleep(settleTime)
}

func (tr *trial) awaitWorking(version string) {
	tr.t.Helper()
	testutil.Await(tr.t, node.Timeout, func() error {
		ready := slices.DeleteFunc(tr.pods(), func(pod corev1.Pod) bool { return pod.Labels["version"] != version || !isReady(pod) })
		broken := slices.ContainsFunc(tr.nodes, func(n trialNode) bool { return !n.works() })
		return expect(len(ready) == len(tr.nodes) && !broken, "the version %s does not work on every node", version)
	})
}

// awaitCrashLoop waits until the kubelet holds back a registrar that keeps exiting.
// Our sidecar must then have left no socket, and must have given the parts as the cause.
func (tr *trial) awaitCrashLoop(parts ...string) {
	tr.t.Helper()
	var pod corev1.Pod
	var exit *corev1.ContainerStateTerminated
	testutil.Await(tr.t, node.Timeout, func() error {
		for _, pod = range tr.pods() {
			for _, c := range pod.Status.ContainerStatuses {
				// A kubelet may leave the state at Terminated for much of the backoff.
				// A liveness probe can end upstream before its own timeout does, and the kubelet then starts it again at once.
				heldBack := c.State.Running == nil || tr.contender == upstream && c.RestartCount > 1
				if exit = cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); c.Name == sidecarContainer && c.RestartCount > 0 && heldBack && exit != nil {
					return nil
				}
			}
		}
		return errors.New("no registrar is in a crash loop")
	})
	if tr.contender == ours {
		if exit.ExitCode != 1 {
			tr.t.Errorf("the registrar exited with %d, want 1", exit.ExitCode)
		}
		tr.expectEmpty(node.Pod(pod.Name).Machine(tr.t).Path(tr.t, tr.privateRegistry()))
		expectText(tr.t, exit.Message, parts...)
		expectText(tr.t, node.Kubectl(tr.t, "logs", pod.Name, "-c", sidecarContainer, "--tail=1"), parts...)
	}
}

// outcome is what the driver's users get from a trial.
type outcome struct {
	// These are of the node that fared worst.
	outage  time.Duration // how long no volume could be mounted
	silence time.Duration // how much of the outage the pod was ready and had never restarted

	lostNodes int // nodes on which the driver does not work in the end

	// These are of the uninstall that ends each trial.
	stop      time.Duration
	leftovers []string // files in the registry and beside the driver's socket, and CSINode entries
}

func (o outcome) String() string {
	return fmt.Sprintf("outage %.1f s, silent for %.1f s, nodes lost: %d, stop %.1f s, left: %v",
		o.outage.Seconds(), o.silence.Seconds(), o.lostNodes, o.stop.Seconds(), o.leftovers)
}

// measure watches the nodes during a fault, and then uninstalls the driver.
func (tr *trial) measure(fault func()) (o outcome) {
	tr.t.Helper()
	outage, silence := make([]time.Duration, len(tr.nodes)), make([]time.Duration, len(tr.nodes))
	stop := testutil.Go(tr.t, func(ctx context.Context) {
		for ctx.Err() == nil {
			began := time.Now()
			time.Sleep(200 * time.Millisecond)
			elapsed := time.Since(began)
			for i, n := range tr.nodes {
				if !n.works() {
					if outage[i] += elapsed; tr.looksFine(n.Machine) {
						silence[i] += elapsed
					}
				}
			}
		}
	})
	fault()
	stop()
	o.outage, o.silence = slices.Max(outage), slices.Max(silence)
	for _, n := range tr.nodes {
		if n.works() {
			n.Mount(tr.t, tr.Name)
		} else {
			o.lostNodes++
		}
	}

	began := time.Now()
	tr.uninstall()
	o.stop = time.Since(began)
	_ = testutil.Poll(2*settleTime, func() error { // the kubelet may not have seen the socket go
		o.leftovers = tr.leftovers()
		return expect(!slices.Contains(o.leftovers, staleEntry), "")
	})
	return o
}

func (tr *trial) looksFine(m node.Machine) bool {
	pods, err := tr.listPods()
	if err != nil {
		tr.t.Error(err)
	}
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.Spec.NodeName == m.Name() && pod.DeletionTimestamp == nil && isReady(pod) && !hasRestarted(pod)
	})
}

const staleEntry = "the CSINode entry"

func (tr *trial) leftovers() (left []string) {
	for _, n := range tr.nodes {
		if n.entry.Current().Present() {
			left = append(left, staleEntry)
		}
		for _, dir := range []string{tr.privateRegistry(), tr.dir()} {
			files, err := os.ReadDir(n.Path(tr.t, dir))
			testutil.Check(tr.t, err)
			for _, file := range files {
				if name := file.Name(); name != "csi.sock" && name != "overrides" { // the driver's own files
					left = append(left, strings.TrimPrefix(name, tr.Name))
				}
			}
		}
	}
	return left
}
