package rules

import (
	"slices"
	"strings"
	"time"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// driverState has no Node if the node does not exist.
func driverState(inventory *plugins.Inventory, driver, nodeName string) plugins.State {
	node := inventory.Node(nodeName)
	if node == nil {
		return plugins.State{}
	}
	return inventory.Explain(inventory.Check(inventory.Driver(driver), node))
}

// driverFault sets the group of a driver's problem, so that nodes with the same fault form one group.
func driverFault(s plugins.State, f report.Finding) report.Finding {
	f.Driver, f.DriverNode = s.Driver.Name, s.Node.Name
	switch {
	case s.Pod == nil:
		return f.GroupedBy(s.Driver.Name, f.Message)
	case f.Code == api.TopologyCollision: // the fix names the label's value, and zones often differ only in a number
		return f.GroupedBy(s.Driver.Name, report.Without(f.Message, s.Pod.Name, s.Node.Name))
	}
	return f.GroupedBy(s.Driver.Name, report.GroupingKey(f.Message, s.Pod.Name, s.Node.Name))
}

func (l volumeCheck) driverFails(detail string) outcome {
	return fail(driverFault(l.driver(), *l.driver().Problem), detail)
}

// failsAt says whether the driver has a problem at that stage.
func (l volumeCheck) failsAt(stage plugins.Stage) bool {
	return l.driver().Problem != nil && l.driver().Stage == stage
}

func (l volumeCheck) checkCSIDriver() outcome {
	state := l.driver()
	if state.Node == nil {
		return outcome{}
	}
	driver := l.inventory().CSIDrivers[l.Driver]
	mode, modes := storagev1.VolumeLifecyclePersistent, []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
	if l.ClaimName == "" && l.MigratedFrom == "" {
		mode = storagev1.VolumeLifecycleEphemeral
	}
	if driver != nil && len(driver.Spec.VolumeLifecycleModes) > 0 {
		modes = driver.Spec.VolumeLifecycleModes
	}

	switch err := l.inventory().CSIDriversErr; {
	case driver == nil && err != nil:
		return step(report.Unread, "%v", err)
	case driver == nil && state.Problem != nil && state.Problem.Code == report.DriverNotInstalled:
		return l.driverFails(l.Driver + " is not installed")
	case !slices.Contains(modes, mode):
		f := found(report.MountFailed, "the CSIDriver %s does not have %s in its volumeLifecycleModes", l.Driver, mode).
			WithFix("If the driver supports that mode, create the CSIDriver again with it. Otherwise use another kind of volume.")
		if driver == nil {
			f = found(report.MountFailed, "an inline volume needs a CSIDriver object, and %s has none", l.Driver).
				WithFix("If the driver supports inline volumes, create its CSIDriver with Ephemeral in volumeLifecycleModes. Otherwise use a claim.")
		}
		return fail(f, "the mode "+string(mode)+" is not allowed")
	case driver == nil:
		return step(report.Pass, "there is no CSIDriver object, so volumes must be attached")
	}
	return step(report.Pass, "%s exists", l.Driver)
}

func (l volumeCheck) checkNode() outcome {
	name := l.pod.Spec.NodeName
	holds := l.mounted && !hasUnmounted(l.pod) && (l.ClaimName != "" || l.isStorage() && l.pod.DeletionTimestamp != nil)
	if holds && l.silentNode(name) != nil {
		return fail(nodeDown(l.silentNode(name)), name+" is down")
	}
	if name == "" || l.Driver == "" || l.mounted && !l.allSteps {
		return outcome{}
	}
	switch node := l.driver().Node; {
	case node == nil && l.mounted:
		return step(report.Warn, "%s does not exist", name)
	case node == nil:
		return fail(found(api.KubeletSilent, "the pod's node %s does not exist", name).
			WithFix("Delete the pod, so that it is created again on another node. If it sets nodeName, correct that."), name+" does not exist")
	case l.failsAt(plugins.StageNode) && !l.mounted:
		return l.driverFails(name + " is not Ready")
	case node.Object == nil:
		return step(report.Unread, "%s: %v", name, l.inventory().NodesErr)
	case node.Down() != nil:
		return step(report.Warn, "%s is not Ready", name)
	}
	return step(report.Pass, "%s is Ready", name)
}

func (l volumeCheck) checkDriverPod() outcome {
	state := l.driver()
	switch failed := l.failsAt(plugins.StagePod); {
	case state.Node == nil || l.failsAt(plugins.StageNode):
		return outcome{}
	case failed && state.Pod == nil:
		return l.driverFails("there is none on " + state.Node.Name)
	case failed && isStillCalled(state):
		return step(report.Warn, "%s is not Ready", state.Pod)
	case failed && l.driverAnsweredSince(state.Problem.Since), // so the container that fails is not the driver's
		failed && !l.mounted && state.Registered() && l.checkAttachment().result == report.Fail: // an attach needs only the CSINode's entry
		return step(report.Warn, "%s: %s", state.Pod, state.Problem.Message)
	case failed:
		return l.driverFails(state.Pod.String() + " is not running")
	case state.Pod != nil:
		return step(report.Pass, "%s has started", state.Pod)
	case state.Unknown != nil:
		return step(report.Unread, "%v", state.Unknown)
	}
	return step(report.Pass, "none was found, so the driver runs in another way")
}

// isStillCalled is true for a problem that only makes the driver's pod not Ready, which the kubelet ignores.
func isStillCalled(s plugins.State) bool {
	return s.Stage == plugins.StagePod && (s.Problem.Code == api.DriverNotReady || s.Problem.Code == api.PortInUse) && s.Registered()
}

// driverAnsweredSince says whether the driver itself has refused the volume since then.
func (l volumeCheck) driverAnsweredSince(since time.Time) bool {
	event := l.lastError(isKubeletError)
	return event != nil && !since.IsZero() && event.Last.After(since.Add(clockSlack)) &&
		strings.Contains(event.Message, "rpc error: code = ") &&
		!strings.Contains(event.Message, "code = Unavailable") && !strings.Contains(event.Message, "code = DeadlineExceeded")
}

func (l volumeCheck) checkRegistration() outcome {
	switch state := l.driver(); {
	case state.Node == nil:
		return outcome{}
	case l.failsAt(plugins.StageRegistration):
		return l.driverFails(string(state.Problem.Code))
	case state.Registered():
		return step(report.Pass, "the CSINode lists the driver")
	case l.inventory().CSINodesErr != nil:
		return step(report.Unread, "%v", l.inventory().CSINodesErr)
	}
	f := found(report.DriverNotRegistered, "the CSINode %s does not list the driver %s", l.pod.Spec.NodeName, l.Driver)
	return fail(f.GroupedBy(l.Driver), "the CSINode does not list the driver")
}
