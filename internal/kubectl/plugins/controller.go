package plugins

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// Role is a sidecar of a CSI driver's controller.
type Role string

// The roles that something can wait for.
const (
	Provisioner Role = "provisioner"
	Attacher    Role = "attacher"
	Resizer     Role = "resizer"
	Snapshotter Role = "snapshotter"
)

// ControllersIn selects the pods that belong to no DaemonSet. That keeps a list short in a namespace that has a pod for every node.
func ControllersIn(namespace string) cluster.Query {
	return cluster.Query{Namespace: namespace, Labels: "!pod-template-generation"}
}

// shortRun is how long a container must run to count as up again.
const shortRun = time.Minute

var sidecarName = regexp.MustCompile(`provisioner|attacher|resizer|snapshot|registrar|liveness|health|metrics|addons|rbac-proxy`)

// isSidecar tells the usual helpers from the driver itself.
func isSidecar(c *corev1.Container) bool {
	_, registers := flagValue(arguments(c), flagEndpoint)
	return registers || sidecarName.MatchString(c.Name+" "+imageName(c))
}

func driverImages(spec *corev1.PodSpec) []string {
	var images []string
	for _, c := range containers(spec) {
		if c.Image != "" && !isSidecar(c) {
			images = append(images, imageName(c))
		}
	}
	return images
}

// controllerRoles returns the container of each role. The sidecars take the same flags, so only their names tell them apart.
func controllerRoles(spec *corev1.PodSpec) map[Role]string {
	var roles map[Role]string
	for _, c := range containers(spec) {
		words := c.Name + " " + imageName(c)
		for _, role := range []Role{Provisioner, Attacher, Resizer, Snapshotter} {
			if !strings.Contains(words, string(role)) {
				continue
			}
			if _, hasAddress := flagValue(arguments(c), flagAddress); hasAddress || strings.Contains(words, "csi") {
				if roles == nil {
					roles = map[Role]string{}
				}
				roles[role] = cmp.Or(roles[role], c.Name)
			}
		}
	}
	return roles
}

// Controller is the state of one role of a driver's controller.
type Controller struct {
	// Found is false if no workload with the role is visible. Managed clusters hide theirs.
	Found bool
	// Pod is the one that comes closest to working, if there is any.
	Pod *Pod
	// Problem is set if no pod works. Starting is true if its only fault is that it has not started yet.
	Problem  *report.Finding
	Starting bool
	// Without is a pod of the controller that lacks the role, if none has it.
	Without string
	// Unknown is set if it was not found, and something could not be read.
	Unknown error

	replicas []*Pod
}

// LogsCommand shows the log of the role's container.
func (c Controller) LogsCommand() report.Command {
	if c.Pod == nil {
		return nil
	}
	return c.Pod.logsCommand(c.Pod.registrar)
}

// NearbyController looks only in the namespaces of the driver's node plugin, where no tenant's pod can pose as its controller.
func (inv *Inventory) NearbyController(d *Driver, role Role) Controller {
	var queries []cluster.Query
	for _, w := range d.Workloads {
		if w.placement != nil && w.roles[role] != "" {
			return Controller{Found: true} // each node's plugin is its own controller
		}
		queries = append(queries, ControllersIn(w.Namespace))
	}
	return inv.controllerAmong(d, role, slices.Compact(queries)...)
}

// Controller also looks at the workloads of every namespace, and so finds a controller that has no pod.
func (inv *Inventory) Controller(d *Driver, role Role) Controller {
	nearby := inv.NearbyController(d, role)
	if nearby.Found {
		return nearby
	}
	deployments, err := cluster.List(inv.view, cluster.Deployments, cluster.Query{})
	statefulSets, _ := cluster.List(inv.view, cluster.StatefulSets, cluster.Query{}) // its error is WorkloadsErr
	var candidates []*Workload
	consider := func(kind string, meta *metav1.ObjectMeta, selector *metav1.LabelSelector, spec *corev1.PodSpec) {
		if controllerRoles(spec)[role] != "" && inv.controlledDriver(meta, spec) == d.Name {
			candidates = append(candidates, &Workload{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, selector: selectorOf(selector)})
		}
	}
	for _, w := range deployments {
		consider("Deployment", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	for _, w := range statefulSets {
		consider("StatefulSet", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	if len(candidates) == 0 {
		nearby.Unknown = cmp.Or(nearby.Unknown, err, inv.WorkloadsErr)
		return nearby
	}
	w := candidates[0]
	c := inv.controllerAmong(d, role, w.podQuery())
	if !c.Found && c.Unknown == nil {
		return w.withoutPod()
	}
	return c
}

func (w *Workload) withoutPod() Controller {
	p := report.New(report.DriverPodMissing, "the controller's %s %s has no pod", w.Kind, w).
		WithFix("Check its number of replicas, and read its Events.").Run(w.describeCommand())
	return Controller{Found: true, Problem: &p}
}

func (inv *Inventory) controllerAmong(d *Driver, role Role, queries ...cluster.Query) Controller {
	var c Controller
	var pods []*Pod
	for _, query := range queries {
		listed, err := cluster.List(inv.view, cluster.Pods, query)
		c.Unknown = cmp.Or(c.Unknown, err)
		for _, pod := range listed {
			roles := controllerRoles(&pod.Spec)
			switch {
			case roles == nil || Ended(pod) || pod.DeletionTimestamp != nil || inv.controlledDriver(&pod.ObjectMeta, &pod.Spec) != d.Name:
			case roles[role] == "":
				c.Without = pod.Namespace + "/" + pod.Name
			default:
				pods = append(pods, newControllerPod(pod, roles[role], inv.view.Now))
			}
		}
	}
	if len(pods) == 0 {
		return c
	}
	return inv.controllerOf(pods)
}

func (inv *Inventory) controllerOf(pods []*Pod) Controller {
	pod := best(pods)
	c := Controller{Found: true, Pod: pod, replicas: pods}
	if stopped := pod.stopped; stopped != nil {
		p := pod.notRunning("the controller's pod " + pod.String())
		if stopped.crashed {
			p = inv.explainCrash(pod, "the controller's pod "+pod.String())
		}
		c.Problem, c.Starting = &p, stopped.starting
	}
	return c
}

// maxReplicas limits the logs that are read to find a leader.
const maxReplicas = 3

// electionLine matches client-go's lines about leader election. Only a standby has the group in its last one.
var electionLine = regexp.MustCompile(`(?i)(attempting to acquire leader lease)|successfully acquired lease|became leader`)

// Leader returns the controller with the replica that does the work as its Pod. A provisioner signs its Events with
// its host's name. Otherwise the leader is the replica whose log is not that of a standby.
func (inv *Inventory) Leader(c Controller, events func() cluster.Events) Controller {
	if len(c.replicas) < 2 || c.Problem != nil {
		return c
	}
	for _, event := range events() {
		for _, pod := range c.replicas {
			if strings.Contains(event.Source, "_"+pod.Name+"_") || pod.object.Spec.HostNetwork && strings.Contains(event.Source, "_"+pod.node+"_") {
				c.Pod = pod
				return c
			}
		}
	}
	for _, pod := range c.replicas[:min(len(c.replicas), maxReplicas)] {
		query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: pod.registrar}
		lines, _ := inv.view.Log(query, func(lines []string) []int { // the view records the gap
			for i, line := range slices.Backward(lines) {
				if i == 0 || electionLine.MatchString(line) {
					return []int{i}
				}
			}
			return nil
		})
		if match := electionLine.FindStringSubmatch(strings.Join(lines, "")); pod.ready && len(lines) > 0 && (match == nil || match[1] == "") {
			c.Pod = pod
			break
		}
	}
	return c
}

// newControllerPod ignores the pod's readiness and its other sidecars: a snapshotter that crashes keeps nothing from being provisioned.
func newControllerPod(pod *corev1.Pod, container string, now time.Time) *Pod {
	p := newPod(pod, nil, registration{container: container})
	matters := func(name string) bool { return name == container || slices.Contains(p.driverContainers(), name) }
	p.stopped = findStop(pod, container, matters)
	// Most controllers have no readiness probe, so one that keeps crashing looks healthy for a moment after each restart.
	for _, status := range Statuses(pod) {
		running, exit := status.State.Running, status.LastTerminationState.Terminated
		if p.stopped == nil && matters(status.Name) && running != nil && exit != nil && exit.ExitCode != 0 &&
			now.Sub(running.StartedAt.Time) < shortRun && exit.FinishedAt.Sub(exit.StartedAt.Time) < shortRun {
			p.stopped = containerStop(corev1.ContainerStatus{Name: status.Name, State: status.LastTerminationState})
			p.stopped.restarted = true
		}
	}
	p.ready = p.stopped == nil
	return p
}

// controlledDriver returns the name of a controller's driver, or "". Most controllers share their image with their node plugin.
func (inv *Inventory) controlledDriver(meta *metav1.ObjectMeta, spec *corev1.PodSpec) string {
	clues := findClues(meta.Name, spec, registration{}, true)
	if named := cmp.Or(inv.nameInSpec(clues), domainName(clues.configured)); named != "" {
		return named
	}
	var nearby, sameImage []*Driver
	for _, d := range inv.Drivers() {
		for _, w := range d.Workloads {
			if w.Namespace != meta.Namespace || d.Type != api.CSIPlugin {
				continue
			}
			nearby = append(nearby, d)
			if slices.ContainsFunc(driverImages(spec), func(image string) bool { return slices.Contains(w.images, image) }) {
				sameImage = append(sameImage, d)
			}
		}
	}
	if sameImage = slices.Compact(sameImage); len(sameImage) == 1 {
		return sameImage[0].Name
	}
	return mostWords(strings.ToLower(clues.description), slices.Compact(nearby))
}
