package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/scan"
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

// without drops problems for which a check has better evidence than the status.
func without(problems []api.Problem, codes ...api.ProblemCode) []api.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p api.Problem) bool { return slices.Contains(codes, p.Code) })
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
	// These two are what the sidecar concludes from silence, and the test socket shows more.
	if certain := without(reported, api.WrongRegistryDir, api.KubeletSilent); len(certain) > 0 {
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
	// The sidecar finds these two too, but only once the driver has given its name.
	case isMissing(r.status.RegistryDir):
		return newCheck(area, "", problem.New(api.WrongRegistryDir, "there is no directory %s in this container", r.status.RegistryDir))
	case len(testSocket) > socket.MaxPath:
		return newCheck(area, "", r.setup.ExplainLength(testSocket))
	}
	return newCheck(area, "", problem.New(api.RegistryDirUnwritable, "cannot create a test socket: %v", testErr))
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (r *run) checkEndpoint() api.Check {
	const area = api.AreaEndpoint
	found := merge(r.take(area), r.setup.Warnings())
	kind, _ := plugin.KindOf(r.status.Type) // the Registrar has checked it
	if r.status.Registered && kind.Traits().DialsEndpoint {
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
	report, err := scan.Dir(ctx, socket.Native(), r.status.RegistryDir)
	if err != nil {
		return skipUnless(area, err.Error(), r.take(area)...)
	}
	return newCheck(area, fmt.Sprintf("no conflict among the registry's sockets (%d)", len(report.Items)),
		merge(report.ProblemsOf(r.status.Socket), r.take(area))...)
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
