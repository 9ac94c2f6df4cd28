// Package doctor runs every check on a sidecar, including those too costly or too noisy to run unasked.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/diagnose"
	"github.com/registrar/registrar/internal/kube"
	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/scan"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// Doctor examines one sidecar.
type Doctor struct {
	Registrar *registration.Registrar
	Driver    *health.Monitor
	// Cluster is nil without API access.
	Cluster *kube.Client
	// Patience is how long the kubelet has to answer the active test; by default 10 s, ten of its passes.
	Patience time.Duration
}

// examination is one run. Each check takes the problems that it is about from open, so none is shown twice.
type examination struct {
	*Doctor
	status registration.Status
	open   []api.Problem
	setup  diagnose.Setup
	// watched: the active test has shown that a kubelet watches the directory.
	watched bool
	// blocked: the socket cannot be published, or the kubelet cannot dial it. That explains any silence.
	blocked bool
}

// Examine runs the checks in the order of the chain from the driver to a mounted volume.
func (d *Doctor) Examine(ctx context.Context) api.DoctorReport {
	probeErr := d.Driver.Probe(ctx)
	dir := d.Registrar.Status().RegistryDir
	Sweep(dir)
	testSocket := knockPath(dir)
	hostDir, knockErr := knock(ctx, testSocket, cmp.Or(d.Patience, 10*time.Second))

	status := d.Registrar.Status() // only now, so that it knows of the probe
	e := &examination{Doctor: d, status: status, open: slices.Clone(status.Problems), watched: knockErr == nil, setup: diagnose.Setup{
		Socket:          cmp.Or(status.Socket, testSocket),
		DriverSocket:    status.Driver.Address,
		Endpoint:        status.Endpoint,
		HostRegistryDir: hostDir,
	}}
	return newReport(status,
		e.checkDriver(probeErr),
		e.checkRegistry(testSocket, knockErr),
		e.checkEndpoint(),
		e.checkNeighbours(ctx),
		e.checkPort(),
		e.checkCluster(ctx),
		e.checkRegistration(),
	)
}

func (e *examination) take(codes ...api.ProblemCode) (taken []api.Problem) {
	e.open = slices.DeleteFunc(e.open, func(p api.Problem) bool {
		if slices.Contains(codes, p.Code) {
			taken = append(taken, p)
		}
		return slices.Contains(codes, p.Code)
	})
	return taken
}

func (e *examination) checkDriver(probeErr error) api.Check {
	found := e.take(api.DriverSocketMissing, api.DriverSocketRefused, api.DriverSocketDenied,
		api.DriverSlow, api.DriverNotReady, api.DriverNameInvalid, api.NodeInfoFailed, api.TopologyChanged)
	if len(found) == 0 && probeErr != nil {
		// The state has no problem while the driver is yet to say who it is, or if it has recovered since.
		state, _ := e.Driver.State()
		found = append(found, *cmp.Or(state.Problem, new(problem.New(api.DriverNotReady, "the driver at %s failed a probe: %v", state.Address, probeErr))))
	}
	return judge("driver", fmt.Sprintf("%s answers at %s", cmp.Or(e.status.Name, "the driver"), e.status.Driver.Address), found...)
}

func (e *examination) checkRegistry(testSocket string, knockErr error) api.Check {
	const name = "registry"
	found := e.take(api.RegistryDirGone, api.RegistryDirUnwritable, api.SocketPathTooLong, api.SocketPathOccupied)
	guessed := e.take(api.WrongRegistryDir, api.KubeletSilent) // the test knows better
	test := e.setup
	test.Socket = testSocket
	if len(found) == 0 && e.watched && !e.status.Registered && e.setup.SuspectLength() != nil {
		found = append(found, *e.setup.SuspectLength())
	}
	e.blocked = len(found) > 0

	switch {
	case e.blocked:
		return judge(name, "", found...)
	case e.watched:
		return judge(name, "a kubelet watches "+e.status.RegistryDir+" as "+cmp.Or(e.setup.HostRegistryDir, "its registry"))
	case e.status.Registered && test.SuspectLength() != nil:
		return skip(name, "the directory leaves no room for the name of a test socket")
	case errors.Is(knockErr, errNoAnswer) && e.status.Registered:
		return judge(name, "", problem.New(api.KubeletSilent, "the kubelet accepted the plugin earlier, but does not answer a test socket now").
			WithFix("Check that the kubelet is running. It registers the plugin again when it starts."))
	case errors.Is(knockErr, errNoAnswer):
		// A fresh name has no backoff, so the test rules that out.
		return judge(name, "", *cmp.Or(e.setup.SuspectRegistry(), e.setup.SuspectLength(), new(
			problem.New(api.KubeletSilent, "no kubelet answers a test socket in %s: it is stopped, or watches another directory", e.status.RegistryDir).
				WithFix("Check that the kubelet is running, and that the registry volume is the hostPath plugins_registry under its --root-dir."))))
	case len(guessed) > 0:
		return judge(name, "", guessed...)
	// The sidecar finds these two by itself, but only once the driver has given its name.
	case isMissing(e.status.RegistryDir):
		return judge(name, "", problem.New(api.WrongRegistryDir, "there is no directory %s in this container", e.status.RegistryDir))
	case len(testSocket) > socket.MaxPath:
		return judge(name, "", diagnose.TooLong(testSocket))
	}
	return judge(name, "", problem.New(api.RegistryDirUnwritable, "cannot create a test socket: %v", knockErr))
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (e *examination) checkEndpoint() api.Check {
	const name = "endpoint"
	found := e.take(api.WrongEndpointPath)
	kind, _ := plugin.KindOf(e.status.Type) // the Registrar has checked it
	if e.status.Registered && kind.Traits().DialsEndpoint {
		return judge(name, "the kubelet has reached "+e.status.Endpoint)
	}
	// With the kubelet's own word for its root, the suggestion is better than the one in the status.
	if suspect := e.setup.SuspectEndpoint(); suspect != nil {
		found = []api.Problem{*suspect}
	}
	if len(found) == 0 {
		return skip(name, "nothing speaks against "+e.status.Endpoint+", but the kubelet has not confirmed it")
	}
	return judge(name, "", found...)
}

func (e *examination) checkNeighbours(ctx context.Context) api.Check {
	const name = "plugins"
	report, err := scan.Dir(ctx, socket.Native(), e.status.RegistryDir)
	if err != nil {
		return skip(name, err.Error())
	}
	found, known := report.ProblemsOf(e.status.Socket), e.take(api.DuplicateDriver)
	if problem.Find(found, api.DuplicateDriver) == nil {
		found = append(found, known...)
	}
	return judge(name, fmt.Sprintf("no conflict among the registry's sockets (%d)", len(report.Items)), found...)
}

func (e *examination) checkPort() api.Check {
	return judge("port", "no port is taken", e.take(api.PortInUse)...)
}

func (e *examination) checkCluster(ctx context.Context) api.Check {
	const name = "cluster"
	if e.Cluster == nil || e.status.Name == "" {
		return skip(name, "CSINode and VolumeAttachments need --watch-csinode and a CSI driver's name")
	}
	checked, found := checkAttachments(ctx, e.Cluster, e.status.Name)
	if problem.Find(found, api.APIUnavailable) != nil {
		e.take(api.APIUnavailable)
	}
	found = append(e.take(api.APIUnavailable, api.CSINodeMissing), found...)
	return judge(name, fmt.Sprintf("no volume waits for an attacher (%d checked)", checked), found...)
}

// checkRegistration comes last, and takes whatever is left.
func (e *examination) checkRegistration() api.Check {
	const name = "registration"
	switch {
	case e.status.Registered || len(e.open) > 0:
		return judge(name, "the kubelet's latest verdict is yes", e.open...)
	case e.watched && e.status.State == registration.WaitingForKubelet && !e.blocked:
		return judge(name, "", problem.New(api.KubeletSilent, "the kubelet watches the directory, but has given no verdict on %s", e.status.Socket).
			WithFix("Wait: after earlier failures on this path the kubelet backs off for up to two minutes. Restarting the kubelet ends that at once."))
	}
	return api.Check{Name: name, Result: api.CheckFail, Detail: "the state is " + string(e.status.State), Problems: []api.Problem{}}
}
