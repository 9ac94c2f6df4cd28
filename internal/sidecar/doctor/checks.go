package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/registry"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// take returns the status's problems of one area.
func (r *run) take(area api.Area) (taken []api.Problem) {
	r.unshown = slices.DeleteFunc(r.unshown, func(p api.Problem) bool {
		if p.Area == area {
			taken = append(taken, p)
		}
		return p.Area == area
	})
	return taken
}

func (r *run) checkDriver(probeErr error) api.Check {
	found := r.take(api.AreaDriver)
	if len(found) == 0 && probeErr != nil {
		// The status has no problem before the driver's first answer, or if the driver has recovered since.
		state, _ := r.Driver.State()
		failure := cmp.Or(state.Problem, new(problem.New(api.DriverNotReady, "the driver at %s failed a probe: %v", state.Address, probeErr)))
		if problem.Find(r.unshown, failure.Code) == nil {
			found = append(found, *failure)
		}
	}
	return newCheck(api.AreaDriver, fmt.Sprintf("%s answers at %s", cmp.Or(r.status.Name, "the driver"), r.status.Driver.Address), found...)
}

func (r *run) checkRegistry(testSocket string, testErr error) api.Check {
	const area = api.AreaRegistry
	reported := r.take(area)
	// The sidecar only infers these two codes from silence, so the test socket is better evidence.
	isInferred := func(p api.Problem) bool { return p.Code == api.WrongRegistryDir || p.Code == api.KubeletSilent }
	if certain := slices.DeleteFunc(slices.Clone(reported), isInferred); len(certain) > 0 {
		return newCheck(area, "", certain...)
	}
	test := r.setup
	test.Socket = testSocket

	switch {
	case testErr == nil && !r.status.Registered && r.setup.SuspectLength() != nil:
		return newCheck(area, "", *r.setup.SuspectLength())
	case testErr == nil:
		return newCheck(area, "a kubelet watches "+r.status.RegistryDir+" as "+cmp.Or(r.setup.HostRegistryDir, "its registry"))
	case errors.Is(testErr, errNotTested):
		return skipUnless(area, testErr.Error(), reported...)
	case r.status.Registered && test.SuspectLength() != nil:
		return skipUnless(area, "the directory leaves no room for the name of a test socket")
	case errors.Is(testErr, errNoAnswer) && r.status.Registered:
		return newCheck(area, "", problem.New(api.KubeletSilent, "the kubelet accepted the plugin earlier, but does not answer a test socket now").
			WithFix("Check that the kubelet is running. It registers the plugin again when it starts."))
	case errors.Is(testErr, errNoAnswer):
		return newCheck(area, "", r.setup.ExplainSilence())
	case len(reported) > 0:
		return newCheck(area, "", reported...)
	// The sidecar finds the remaining faults too, but only once the driver has given its name.
	case len(testSocket) > socket.MaxPath:
		return newCheck(area, "", r.setup.ExplainLength(testSocket))
	}
	if failure, ok := errors.AsType[api.Problem](testErr); ok {
		return newCheck(area, "", failure)
	}
	return withResult(area, api.CheckFail, testErr.Error())
}

func (r *run) checkEndpoint() api.Check {
	const area = api.AreaEndpoint
	found := merge(r.take(area), r.setup.Warnings())
	traits, _ := plugintype.TraitsOf(r.status.Type) // the Registrar has checked the type
	if r.status.Registered && traits.DialsEndpoint {
		return newCheck(area, "the kubelet has reached "+r.status.Endpoint, found...)
	}
	// The kubelet has told the test its root, so this suggestion is better than the one in the status.
	if suspect := r.setup.SuspectEndpoint(); suspect != nil {
		found = merge([]api.Problem{*suspect}, found)
	}
	return skipUnless(area, "no problem found with "+r.status.Endpoint+", but the kubelet has not confirmed it", found...)
}

func (r *run) checkPlugins(ctx context.Context) api.Check {
	const area = api.AreaPlugins
	listing, err := registry.List(ctx, socket.Native(), r.status.RegistryDir, nil)
	if err != nil {
		return skipUnless(area, err.Error(), r.take(area)...)
	}
	var found []api.Problem
	if r.status.Socket != "" {
		found = listing.ProblemsOf(r.status.Socket)
	}
	return newCheck(area, fmt.Sprintf("no conflict among the registry's sockets (%d)", len(listing.Sockets)), merge(found, r.take(area))...)
}

func (r *run) checkPort() api.Check {
	return newCheck(api.AreaPort, "no problem found with the HTTP port", r.take(api.AreaPort)...)
}

func (r *run) checkCluster(ctx context.Context) api.Check {
	const area = api.AreaCluster
	if r.Cluster == nil || r.status.Name == "" {
		return skipUnless(area, "CSINode and VolumeAttachment checks need --watch-csinode and a CSI driver's name", r.take(area)...)
	}
	checked, found := checkAttachments(ctx, r.Cluster, r.status.Name)
	return newCheck(area, fmt.Sprintf("no volume waits for an attacher (%d checked)", checked), merge(found, r.take(area))...)
}

func (r *run) checkTaints() api.Check {
	const area = api.AreaTaint
	found := r.take(area)
	if len(r.status.StartupTaints) == 0 || len(found) > 0 {
		return skipUnless(area, "--startup-taint is not set", found...)
	}
	// A taint that is still there is no fault in itself: another check says why the plugin is not ready.
	result, states := api.CheckPass, []string{}
	for _, taint := range r.status.StartupTaints {
		states = append(states, taint.Key+": "+string(taint.State))
		if taint.State != api.TaintAbsent {
			result = api.CheckWarn
		}
	}
	return withResult(area, result, strings.Join(states, ", "))
}

// checkRegistration comes last, and also takes the problems that have no known area.
func (r *run) checkRegistration(registryWorks bool) api.Check {
	const area = api.AreaRegistration
	if r.status.Registered || slices.ContainsFunc(r.unshown, isError) {
		return newCheck(area, "the kubelet accepted the plugin", r.unshown...)
	}
	silent := problem.Find(r.status.Problems, api.KubeletSilent) != nil || r.status.State == api.WaitingForKubelet && !r.isInProgress(r.status)
	if silent && registryWorks && r.setup.WatchTest == diagnose.Watched {
		return newCheck(area, "", append(r.unshown, r.setup.ExplainSilence())...)
	}
	check := withResult(area, api.CheckFail, "the state is "+string(r.status.State))
	check.Problems = append(check.Problems, r.unshown...)
	return check
}
