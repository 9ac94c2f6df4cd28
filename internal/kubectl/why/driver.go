package why

import (
	"context"
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// checkDriver adds the steps from the CSIDriver to the registration.
func (in *inspection) checkDriver(ctx context.Context, c *Chain, v *volume.Volume) bool {
	if in.inventory == nil {
		in.inventory = nodeplugin.ReadNode(ctx, in.reader, in.pod.Spec.NodeName, in.drivers()...)
	}
	node := in.inventory.Node(in.pod.Spec.NodeName)
	if node == nil {
		c.fail(StepNode, problem.New(api.KubeletSilent, "the pod's node %s does not exist", in.pod.Spec.NodeName).
			WithFix("Delete the pod, so that it is created again on another node. If it sets nodeName, correct that."), in.pod.Spec.NodeName+" does not exist")
		return false
	}
	state, known := in.states[v.Driver]
	if !known {
		state = in.inventory.Explain(ctx, in.inventory.Check(in.inventory.Driver(v.Driver), node))
		in.states[v.Driver] = state
	}
	return in.checkCSIDriver(c, v, state) && in.checkNode(c, state) && in.checkDriverPod(ctx, c, v, state) && in.checkRegistration(c, state)
}

func (in *inspection) checkCSIDriver(c *Chain, v *volume.Volume, state nodeplugin.State) bool {
	driver := in.inventory.CSIDrivers[v.Driver]
	mode, modes := storagev1.VolumeLifecyclePersistent, []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
	if v.ClaimName == "" && v.MigratedFrom == "" {
		mode = storagev1.VolumeLifecycleEphemeral
	}
	if driver != nil && len(driver.Spec.VolumeLifecycleModes) > 0 {
		modes = driver.Spec.VolumeLifecycleModes
	}

	switch {
	case in.inventory.CSIDriversErr != nil:
		c.add(StepCSIDriver, Unknown, "%v", in.inventory.CSIDriversErr)
	case state.Problem != nil && state.Problem.Code == api.DriverNotInstalled && driver == nil:
		c.fail(StepCSIDriver, *state.Problem, v.Driver+" is not installed")
		return false
	case !slices.Contains(modes, mode):
		p := problem.New(api.MountFailed, "the CSIDriver %s does not have %s in its volumeLifecycleModes", v.Driver, mode).
			WithFix("If the driver supports that mode, create the CSIDriver again with it. Otherwise use the kind of volume that the driver supports.")
		if driver == nil {
			p.Message = "an inline volume needs a CSIDriver object, and " + v.Driver + " has none"
			p.Fix = "If the driver supports inline volumes, create its CSIDriver with Ephemeral in volumeLifecycleModes. Otherwise use a claim."
		}
		return c.fail(StepCSIDriver, p, fmt.Sprintf("the mode %s is not allowed", mode))
	case driver == nil:
		c.add(StepCSIDriver, Pass, "there is no CSIDriver object, so volumes must be attached")
	default:
		c.add(StepCSIDriver, Pass, "%s exists", v.Driver)
	}
	return true
}

func (in *inspection) checkNode(c *Chain, state nodeplugin.State) bool {
	switch node := state.Node; {
	case state.Problem != nil && state.Stage == nodeplugin.StageNode:
		c.fail(StepNode, *state.Problem, node.Name+" is not Ready")
		return false
	case node.Object == nil:
		c.add(StepNode, Unknown, "%s: %v", node.Name, in.inventory.NodesErr)
	case node.NotReady != nil: // the driver would be missing even if it were
		c.add(StepNode, Warn, "%s is not Ready", node.Name)
	default:
		c.add(StepNode, Pass, "%s is Ready", node.Name)
	}
	return true
}

func (in *inspection) checkDriverPod(ctx context.Context, c *Chain, v *volume.Volume, state nodeplugin.State) bool {
	switch failed := state.Problem != nil && state.Stage == nodeplugin.StagePod; {
	case failed && state.Pod == nil:
		return c.fail(StepDriverPod, *state.Problem, "there is none on "+state.Node.Name)
	case failed && (state.Problem.Code == api.DriverNotReady || state.Problem.Code == api.PortInUse) && state.Node.Registered(state.Driver.Name):
		c.add(StepDriverPod, Warn, "%s is not Ready", state.Pod) // the kubelet calls the driver all the same
	case failed && in.driverAnsweredSince(v, state.Problem.Since):
		c.add(StepDriverPod, Warn, "%s: %s", state.Pod, state.Problem.Message) // so that container is not the driver's
	case failed && !c.mounted && state.Node.Registered(state.Driver.Name) && in.attachFails(ctx, v):
		c.add(StepDriverPod, Warn, "%s: %s", state.Pod, state.Problem.Message) // an attach needs only the CSINode's entry
	case failed:
		return c.fail(StepDriverPod, *state.Problem, state.Pod.String()+" is not running")
	case state.Pod != nil:
		c.add(StepDriverPod, Pass, "%s has started", state.Pod)
	case state.Unknown != nil:
		c.add(StepDriverPod, Unknown, "%v", state.Unknown)
	default:
		c.add(StepDriverPod, Pass, "none was found, so the driver runs in another way")
	}
	return true
}

func (in *inspection) checkRegistration(c *Chain, state nodeplugin.State) bool {
	registered := state.Node.Registered(state.Driver.Name)
	switch {
	case state.Problem != nil && state.Stage == nodeplugin.StageRegistration:
		return c.fail(StepRegistration, *state.Problem, string(state.Problem.Code))
	case in.inventory.CSINodesErr != nil:
		c.add(StepRegistration, Unknown, "%v", in.inventory.CSINodesErr)
	case !registered:
		return c.fail(StepRegistration, problem.New(api.DriverNotRegistered, "the CSINode %s does not list the driver %s", state.Node.Name, state.Driver.Name), "the CSINode does not list the driver")
	default:
		c.add(StepRegistration, Pass, "the CSINode lists the driver")
	}
	return true
}
