package rules

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// forbidden is the API server's answer to a controller that lacks a permission, which no Event shows.
var forbidden = regexp.MustCompile(`is forbidden: User`)

// awaitController explains a request that a driver's controller has neither carried out nor refused.
// A controller takes up a request quickly, but once it may have started, the storage backend needs its time.
func (a diagnoser) awaitController(name string, role plugins.Role, object metav1.Object, since time.Time, started bool) (result report.Finding) {
	defer func() { result.Driver = name }()
	normal := retryTime
	if started {
		normal = backendTime
	}
	silent := "has not answered"
	if role != plugins.Attacher { // the others report their errors in Events
		if _, err := a.view.Events(object); err != nil {
			silent = "has not finished, and any error is in Events that could not be read"
		}
	}
	if strings.Contains(name, "/") { // no CSI driver may have such a name
		return a.stuckAfter(normal, since, found(report.ControllerMissing, "the provisioner %s %s", name, silent).
			WithFix("Check that the program that provides this provisioner is running, and read its log. It is not a CSI driver."))
	}

	inventory := a.installed(name)
	driver := inventory.Driver(name)
	c := inventory.Controller(driver, role)
	switch {
	case c.Problem != nil && c.Starting:
		return a.stuckAfter(normal, since, controllerFault(c))
	case c.Problem != nil:
		return controllerFault(c).From(since)
	case c.Found:
		f := found(report.ControllerNotRunning, "the %s of %s%s is running, but %s", role, name, inPod(c), silent).Run(c.LogsCommand()).
			WithFix("Read the log of the %s, and that of the driver beside it. Check that it has become the leader, and may update the object.", role)
		if a.view.Age(since) >= normal {
			names := []string{path.Join(object.GetNamespace(), object.GetName()), "pvc-" + string(object.GetUID())}
			about := plugins.Subject{Names: names, Like: forbidden, Since: since}
			if line, command := inventory.LastControllerError(c, about); line != "" {
				f = found(report.ControllerNotRunning, "the %s of %s%s logs", role, name, inPod(c)).Quoting(line).
					GroupedBy(name, groupingKey(line, object.GetName())).
					WithFix("Fix the error in that line. If something is forbidden, add the permission to the controller's role.").Run(command)
			}
		}
		return a.stuckAfter(normal, since, f)
	case !inventory.Installed(driver) && inventory.Err() == nil:
		f := found(report.DriverNotInstalled, "no driver has the name %s", name).From(since).
			WithFix("Install the driver, with its controller, and keep it until its last volume is gone.")
		if similar := inventory.Similar(name); similar != "" {
			f.Message += ", which is close to " + similar
			return f.WithFix("If the name is misspelled, create the StorageClass or the PersistentVolume again, and then the claim.")
		}
		if !started { // a provisioner that is no CSI driver can have any name
			normal = reactTime
		}
		return a.stuckAfter(normal, since, f)
	}

	f := found(report.ControllerMissing, "the %s of %s %s, and no controller of that driver was found", role, name, silent).
		WithFix("Check that the driver's controller runs, with the external-%s. If a managed cluster hides it, ask the provider.", role)
	if c.Without != "" {
		f.Message = "the controller's pod " + c.Without + " has no container that runs the external-" + string(role)
	} else if cmp.Or(c.Unknown, inventory.Err()) != nil {
		f = found(report.ControllerMissing, "the %s of %s %s", role, name, silent).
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
func (a diagnoser) controllerError(f report.Finding, driver string, role plugins.Role, quote string, names ...string) report.Finding {
	inventory := a.installed(driver)
	c := inventory.NearbyController(inventory.Driver(driver), role)
	f.Driver = driver
	f.Message += "; the " + string(role) + inPod(c) + " reports"
	return f.Quoting(quote).GroupedBy(driver, groupingKey(quote, names...)).Run(c.LogsCommand())
}

func inPod(c plugins.Controller) string {
	if c.Pod == nil {
		return ""
	}
	return " in the pod " + c.Pod.String()
}
