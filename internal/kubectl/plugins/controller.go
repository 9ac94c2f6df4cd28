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

// Role is a sidecar of a CSI driver's controller, or the snapshot controller.
type Role string

// The roles that something can wait for.
const (
	Provisioner Role = "provisioner"
	Attacher    Role = "attacher"
	Resizer     Role = "resizer"
	Snapshotter Role = "snapshotter"
	// SnapshotController serves every driver, and can be in any namespace.
	SnapshotController Role = "snapshot controller"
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
	// perNode is set, in place of Pod, if each pod of this node plugin is its own controller.
	perNode *Workload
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
			return Controller{Found: true, perNode: w}
		}
		queries = append(queries, ControllersIn(w.Namespace))
	}
	var c Controller
	var pods []*Pod
	for _, query := range slices.Compact(queries) {
		listed, err := cluster.List(inv.view, cluster.Pods, query)
		c.Unknown = cmp.Or(c.Unknown, err)
		for _, pod := range listed {
			switch roles := controllerRoles(&pod.Spec); {
			case roles == nil || isLeaving(pod) || inv.controlledDriver(&pod.ObjectMeta, &pod.Spec) != d.Name:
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

func isLeaving(pod *corev1.Pod) bool { return Ended(pod) || pod.DeletionTimestamp != nil }

// Controller also looks at the workloads of every namespace, and so finds a controller that has no pod.
func (inv *Inventory) Controller(d *Driver, role Role) Controller {
	if role == SnapshotController {
		return inv.controllerAnywhere(func(_ *metav1.ObjectMeta, spec *corev1.PodSpec) string {
			for _, c := range containers(spec) {
				if strings.Contains(c.Name+" "+imageName(c), "snapshot-controller") {
					return c.Name
				}
			}
			return ""
		})
	}
	nearby := inv.NearbyController(d, role)
	if nearby.Found {
		return nearby
	}
	c := inv.controllerAnywhere(func(meta *metav1.ObjectMeta, spec *corev1.PodSpec) string {
		if name := controllerRoles(spec)[role]; name != "" && inv.controlledDriver(meta, spec) == d.Name {
			return name
		}
		return ""
	})
	if !c.Found {
		c.Without, c.Unknown = nearby.Without, cmp.Or(nearby.Unknown, c.Unknown)
	}
	return c
}

// controllerAnywhere searches the Deployments and StatefulSets, and then their pods.
// containerOf returns the container that does the work, or "" for a workload or pod that is not the controller.
func (inv *Inventory) controllerAnywhere(containerOf func(*metav1.ObjectMeta, *corev1.PodSpec) string) Controller {
	deployments, err := cluster.List(inv.view, cluster.Deployments, cluster.Query{})
	statefulSets, _ := cluster.List(inv.view, cluster.StatefulSets, cluster.Query{}) // its error is WorkloadsErr
	c := Controller{Unknown: cmp.Or(err, inv.WorkloadsErr)}
	consider := func(kind string, meta *metav1.ObjectMeta, selector *metav1.LabelSelector, spec *corev1.PodSpec) {
		if c.Pod != nil || containerOf(meta, spec) == "" {
			return
		}
		w := &Workload{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, selector: selectorOf(selector)}
		listed, err := cluster.List(inv.view, cluster.Pods, w.podQuery())
		var pods []*Pod
		for _, pod := range listed {
			if name := containerOf(&pod.ObjectMeta, &pod.Spec); name != "" && !isLeaving(pod) {
				pods = append(pods, newControllerPod(pod, name, inv.view.Now))
			}
		}
		switch {
		case len(pods) > 0:
			c = inv.controllerOf(pods)
		case err != nil:
			c.Unknown = err
		default:
			c = Controller{Found: true, Problem: new(report.New(report.DriverPodMissing, "the controller's %s %s has no pod", w.Kind, w).
				WithFix("Check its number of replicas, and read its Events.").Run(w.describeCommand()))}
		}
	}
	for _, w := range deployments {
		consider("Deployment", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	for _, w := range statefulSets {
		consider("StatefulSet", &w.ObjectMeta, w.Spec.Selector, &w.Spec.Template.Spec)
	}
	return c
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
