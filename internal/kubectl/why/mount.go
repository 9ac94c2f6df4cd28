package why

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// clockSlack covers times that are rounded to seconds, and the moment between a driver's start and its registration.
const clockSlack = 3 * time.Second

// retryInterval is longer than the kubelet waits between two attempts to mount a volume.
const retryInterval = 3 * time.Minute

var notRegistered = regexp.MustCompile(`driver name (\S+) not found in the list of registered CSI drivers`)

func isMountError(e cluster.Event) bool {
	return e.Reason == "FailedMount" || e.Reason == "FailedMapVolume" || e.Reason == "FailedAttachVolume"
}

// lastError returns the latest error that names the volume, unless the volume has been attached since.
func (in *inspection) lastError(v *volume.Volume, attached bool) *cluster.Event {
	event := in.events.Latest(func(e cluster.Event) bool {
		concerns := isMountError(e) || e.Reason == "SuccessfulAttachVolume"
		return concerns && strings.Contains(e.Message, " for volume "+strconv.Quote(v.EventName)) && (!attached || e.Reason != "FailedAttachVolume")
	})
	if event == nil || !event.Warning {
		return nil
	}
	return event
}

// driverAnsweredSince says whether the driver itself has refused the volume since then.
func (in *inspection) driverAnsweredSince(v *volume.Volume, since time.Time) bool {
	event := in.lastError(v, true)
	return event != nil && !since.IsZero() && event.Last.After(since.Add(clockSlack)) && strings.Contains(event.Message, "rpc error: code = ") &&
		!strings.Contains(event.Message, "code = Unavailable") && !strings.Contains(event.Message, "code = DeadlineExceeded")
}

func (in *inspection) checkMount(ctx context.Context, c *Chain, v *volume.Volume) {
	if c.mounted {
		if len(c.Steps) > 0 {
			c.add(StepMount, Pass, "mounted")
		}
		return
	}
	var attachment StepResult
	if n := len(c.Steps); n > 0 && c.Steps[n-1].Name == StepAttachment {
		attachment = c.Steps[n-1].Result
	}
	event := in.lastError(v, attachment == Pass)
	state := in.states[v.Driver]

	if event != nil && event.Reason == "FailedAttachVolume" {
		if attachment != "" {
			c.Steps = c.Steps[:len(c.Steps)-1]
		}
		c.fail(StepAttachment, attachError(event), "not attached")
		return
	}
	unreachable := event != nil && (notRegistered.MatchString(event.Message) || isDialError(event.Message, state))
	if state.Pod != nil && (event == nil || unreachable) {
		// The objects look healthy, but a sidecar that has no readiness probe can know better.
		if logged, _ := in.inventory.Logged(ctx, state); logged != nil && (unreachable || logged.Area == api.AreaDriver && logged.Code != api.TopologyChanged) {
			c.fail(StepMount, *logged, "the driver does not work")
			return
		}
	}

	if event != nil {
		c.reported = event.Last
	}
	switch {
	case event == nil && len(c.Steps) == 0:
	case event == nil && in.eventsErr != nil:
		c.add(StepMount, Unknown, "%v", in.eventsErr)
	case event == nil:
		c.add(StepMount, Wait, "the kubelet has reported no error")
	case unreachable:
		c.fail(StepMount, unreachableDriver(event, state), "the kubelet could not call the driver")
	default:
		c.fail(StepMount, mountError(event, v, state), "the kubelet reported an error")
	}
}

// isOutdated says whether another volume has failed since the kubelet should have tried this one again.
// The kubelet records no Event for a mount that succeeds, so an old error stays.
func (c *Chain) isOutdated(chains []*Chain) bool {
	return !c.reported.IsZero() && slices.ContainsFunc(chains, func(other *Chain) bool {
		return other.cause != nil && cmp.Or(other.reported, time.Now()).Sub(c.reported) > retryInterval
	})
}

// isDialError tells the kubelet's failure to reach the driver from the driver's failure to reach its own backend.
func isDialError(message string, state nodeplugin.State) bool {
	if state.Pod != nil && state.Pod.Endpoint != "" && !strings.Contains(state.Pod.Endpoint, "$(") && !strings.Contains(state.Pod.Endpoint, `\`) {
		return strings.Contains(message, "dial unix "+state.Pod.Endpoint+":")
	}
	_, cause, _ := strings.Cut(message, "rpc error: ")
	return strings.HasPrefix(cause, "code = Unavailable desc = connection error") && strings.Contains(cause, "dial unix ") && strings.Contains(cause, "plugins")
}

func unreachableDriver(event *cluster.Event, state nodeplugin.State) api.Problem {
	if state.Node != nil && state.Node.Registered(state.Driver.Name) {
		recovered := state.Node.DriversChanged
		if state.Pod != nil && state.Pod.Started.After(recovered) {
			recovered = state.Pod.Started
		}
		if event.Last.Before(recovered.Add(clockSlack)) {
			return api.Problem{
				Message: "the driver works now, but the kubelet last tried the mount before that",
				Fix:     "Wait: the kubelet tries again within about two minutes. A startup taint prevents this wait on new nodes.",
			}
		}
	}
	var p api.Problem
	switch match := notRegistered.FindStringSubmatch(event.Message); {
	case match != nil:
		p = problem.New(api.DriverNotRegistered, "the kubelet does not have the driver %s in its list of registered drivers", match[1])
		if state.Pod == nil {
			p.Fix = "Check that the driver is installed, and that its pod runs on this node and has registered it."
		}
	case strings.Contains(event.Message, "no such file"):
		p = problem.New(api.DriverSocketMissing, "the driver's socket does not exist: %s", event.Message)
	default:
		p = problem.New(api.DriverSocketRefused, "the kubelet cannot connect to the driver: %s", event.Message)
	}
	return withEvent(p, event, state)
}

func mountError(event *cluster.Event, v *volume.Volume, state nodeplugin.State) api.Problem {
	p := problem.New(api.MountFailed, "%s", event.Message)
	switch {
	case strings.Contains(event.Message, "rpc error:"):
	case v.Driver == "" && v.PVErr == nil && !strings.Contains(event.Message, "kubernetes.io/csi"):
		return api.Problem{Since: event.First, Message: event.Message, Fix: "Fix the error that the kubelet reported. No CSI driver is involved."}
	default:
		p.Since = event.First
		return p.WithFix("Fix the error that the kubelet reported. It retries the mount automatically.")
	}
	return withEvent(p, event, state)
}

func withEvent(p api.Problem, event *cluster.Event, state nodeplugin.State) api.Problem {
	if p.Since = event.First; state.Pod != nil {
		p.Command = state.Pod.LogsCommand()
	}
	return p
}

// attachError reads the attach controller's Event, for a user who may not read VolumeAttachments.
func attachError(event *cluster.Event) api.Problem {
	code := api.AttachFailed
	switch {
	case strings.Contains(event.Message, "Multi-Attach error"), strings.Contains(event.Message, "Waiting for detach"):
		code = api.AttachedElsewhere
	case strings.Contains(event.Message, "timed out waiting for external-attacher"):
		code = api.AttachUnanswered
	}
	p := problem.New(code, "%s", event.Message)
	p.Since = event.First
	return p
}
