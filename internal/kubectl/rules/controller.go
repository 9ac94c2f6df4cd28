package rules

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	translation "k8s.io/csi-translation-lib"

	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// callInProgress is the CSI specification's answer to a second call for a volume, or the caller's own timeout. The first call goes on.
var callInProgress = regexp.MustCompile(`rpc error: code = (Aborted|DeadlineExceeded desc = (context deadline exceeded|stream terminated))`)

// awaitController explains a request that a driver's controller has neither carried out nor refused.
// A controller takes up a request quickly, but once it may have started, the storage backend needs its time.
func (a diagnoser) awaitController(t trail, since time.Time, started bool) report.Finding {
	f := a.investigate(a.silentController(t, since, started), t)
	f.Driver = t.driver
	return f
}

func (a diagnoser) silentController(t trail, since time.Time, started bool) report.Finding {
	name, role, normal := t.driver, t.role, retryTime
	if started {
		normal = backendTime
	}
	silent := "has not answered"
	if role != plugins.Attacher { // the others report their errors in Events
		if _, err := a.view.Events(t.objects[0]); err != nil {
			silent = "has not finished, and any error is in Events that could not be read"
		}
	}
	if strings.Contains(name, "/") { // no CSI driver may have such a name
		return a.stuckAfter(normal, since, found(report.ControllerMissing, "the provisioner %s %s", name, silent).
			WithFix("Check that the program that provides this provisioner is running, and read its log. It is not a CSI driver."))
	}

	inventory, actor := a.installed(name), strings.TrimSuffix("the "+string(role)+" of "+name, " of ")
	driver := inventory.Driver(name)
	c := inventory.Controller(driver, role)
	switch {
	case c.Problem != nil && c.Starting:
		return a.stuckAfter(normal, since, controllerFault(c))
	case c.Problem != nil:
		return controllerFault(c).From(since)
	case c.Found && a.view.Age(since) < normal:
		return waits("%s is running, and has not finished yet", actor)
	case c.Found:
		c = inventory.Leader(c, role, t.objects[0])
		f := found(report.ControllerNotRunning, "%s%s is running, but %s", actor, inPod(c), silent).From(since).Run(c.LogsCommand()).
			WithFix("Read the pod's logs, and check that the %s has become the leader. If nothing fails, it may have missed a change: "+
				"restart it, so that it looks at every object again.", role)
		if logged := inventory.LogErrors(c.Pod, t.topic, false); len(logged) > 0 && (logged[0].Named || logged[0].Recent && logged[0].Repeats > 1) {
			f.Message += ", and logs"
			return f.Quoting(logged[0].Text).GroupedBy(name, report.GroupingKey(logged[0].Text, t.objects[0].GetName())).Run(logged[0].Command).
				WithFix("Fix the error in that line. If something is forbidden, add the permission to the controller's role. " +
					"If a resource is not found, the controller's release does not fit the cluster or its CRDs.")
		}
		return f
	case role == plugins.SnapshotController:
		f := found(report.ControllerMissing, "%s %s", actor, silent).
			WithFix("Install the snapshot controller of external-snapshotter. Neither its CRDs nor a driver's csi-snapshotter replace it. " +
				"If a managed cluster hides it, ask the provider.")
		if c.Unknown == nil {
			f.Message += ", and no workload that runs one was found"
		}
		return a.stuckAfter(normal, since, f)
	case !inventory.Installed(driver) && inventory.Err() == nil:
		f := found(report.DriverNotInstalled, "no driver has the name %s", name).From(since).
			WithFix("Install the driver %s, with its controller, and keep it until its last volume is gone.", name)
		if inTree, err := translation.New().GetInTreeNameFromCSIName(name); err == nil {
			f.Message += ", which Kubernetes also needs for " + inTree
		}
		if similar := inventory.Similar(name); similar != "" {
			f.Message += ", which is close to " + similar
			return f.WithFix("%s If the name is misspelled, create the StorageClass or the PersistentVolume again, and then the claim.", f.Fix)
		}
		if !started { // a provisioner that is no CSI driver can have any name
			normal = reactTime
		}
		return a.stuckAfter(normal, since, f)
	}

	f := found(report.ControllerMissing, "%s %s, and no controller of that driver was found", actor, silent).
		WithFix("Check that the driver's controller runs, with the external-%s. If a managed cluster hides it, ask the provider.", role)
	if c.Without != "" {
		f.Message = "the controller's pod " + c.Without + " has no container that runs the external-" + string(role)
	} else if cmp.Or(c.Unknown, inventory.Err()) != nil {
		f = found(report.ControllerMissing, "%s %s", actor, silent).
			WithFix("Check that the driver's controller runs with the external-%s, and read that container's log.", role)
	}
	return a.stuckAfter(normal, since, f)
}

func controllerFault(c plugins.Controller) report.Finding {
	f := *c.Problem
	f.Code = report.ControllerNotRunning
	if c.Pod == nil {
		f.Code = report.ControllerMissing
	}
	return f
}

// controllerError quotes an error that a controller has written into an object or an Event, and names its pod.
func (a diagnoser) controllerError(f report.Finding, t trail, quote string) report.Finding {
	inventory := a.installed(t.driver)
	c := inventory.Leader(inventory.NearbyController(inventory.Driver(t.driver), t.role), t.role, t.objects[0])
	f.Driver, f.Message = t.driver, f.Message+"; the "+string(t.role)+inPod(c)+" reports"
	if callInProgress.MatchString(quote) {
		f.Message += " no failure, but a call that has not returned, so the storage backend is still working or cannot be reached"
		f = a.stuckAfter(backendTime, f.Since, f).
			WithFix("Check that the controller can reach the backend, and read the driver's log to see what that call waits for. A large volume can take long.")
	}
	key := report.GroupingKey(quote, append(t.topic.Names, t.objects[0].GetName(), t.node)...)
	return a.investigate(f.Quoting(quote).GroupedBy(t.driver, key).Run(c.LogsCommand()), t.beyond(quote))
}

func inPod(c plugins.Controller) string {
	if c.Pod == nil {
		return ""
	}
	return " in the pod " + c.Pod.String()
}
