// Package doctor runs every check on a sidecar, including those that are too costly or too noisy to run all the time.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/core/registry"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// Doctor checks one sidecar.
type Doctor struct {
	Registrar *registration.Registrar
	Driver    *health.Monitor
	// Cluster is nil without API access.
	Cluster *kube.Client
	// Reword puts a fix into the program's words.
	Reword func(api.Problem) api.Problem
	// Timeout is how long the kubelet has to answer a new socket. The default is 10 s, ten passes of its loop.
	Timeout time.Duration
	// Windows is set on Windows, where the kubelet may dial a removed socket until it restarts.
	// The test socket then has one fixed name, and is not created beside a registered plugin.
	Windows bool

	fixedName sync.Mutex // held while the test socket with the fixed name exists
}

// run is one run of the checks.
type run struct {
	*Doctor
	status api.Status
	// unshown are the status's problems that no check has taken yet, so that none is shown twice.
	unshown []api.Problem
	setup   diagnose.Setup
}

// errNotTested means that the test socket could not show whether a kubelet watches the directory.
var errNotTested = errors.New("not tested, because a kubelet on Windows may keep dialing a removed test socket")

// Run runs the checks in the order of the chain from the driver to a mounted volume.
func (d *Doctor) Run(ctx context.Context) api.DoctorReport {
	probeErr := d.Driver.Probe(ctx)
	testSocket := d.testSocketPath(d.Registrar.Status().RegistryDir)
	hostDir, testErr := d.testRegistry(ctx, testSocket)
	status, watchTest := d.Registrar.Status(), diagnose.NotTested
	switch {
	case testErr == nil:
		status, watchTest = d.awaitResult(ctx), diagnose.Watched
	case errors.Is(testErr, errNotTested):
		status = d.awaitResult(ctx)
	case errors.Is(testErr, errNoAnswer):
		watchTest = diagnose.NotWatched
	}

	r := &run{Doctor: d, status: status, unshown: slices.Clone(status.Problems), setup: diagnose.Setup{
		Name:            status.Name,
		Socket:          cmp.Or(status.Socket, testSocket),
		DriverSocket:    status.Driver.Address,
		Endpoint:        status.Endpoint,
		HostRegistryDir: hostDir,
		WatchTest:       watchTest,
		Windows:         d.Windows,
	}}
	driver, watched := r.checkDriver(probeErr), r.checkRegistry(testSocket, testErr)
	return r.report(driver, watched, r.checkEndpoint(), r.checkPlugins(ctx), r.checkPort(), r.checkCluster(ctx), r.checkTaints(),
		r.checkRegistration(watched.Result == api.CheckPass))
}

// Plugins lists the sockets in the sidecar's registry directory.
func (d *Doctor) Plugins(ctx context.Context) (api.PluginsReport, error) {
	listing, err := registry.List(ctx, socket.Native(), d.Registrar.Status().RegistryDir, nil)
	report := listing.Report()
	for i, found := range report.Problems {
		// The operator is reading the output of the command that the fix would offer.
		report.Problems[i] = d.Reword(found).WithCommand("")
	}
	return report, err
}

func (d *Doctor) timeout() time.Duration { return cmp.Or(d.Timeout, 10*time.Second) }

// testRegistry finds out whether a kubelet watches the registry directory, and how it spells that directory.
func (d *Doctor) testRegistry(ctx context.Context, testSocket string) (hostDir string, err error) {
	status := d.Registrar.Status()
	RemoveStaleTestSockets(status.RegistryDir)
	if d.Windows {
		d.fixedName.Lock()
		defer d.fixedName.Unlock()
		if status.Registered || socket.Native().Inspect(testSocket).Kind != socket.Missing { // another sidecar's test, or a file that is not ours
			return "", errNotTested
		}
	}
	return probeWatcher(ctx, testSocket, d.timeout())
}

// awaitResult gives a registration that has just begun, as after reregister, its normal time to end.
func (d *Doctor) awaitResult(ctx context.Context) api.Status {
	ctx, cancel := context.WithTimeout(ctx, d.timeout())
	defer cancel()
	for status := range d.Registrar.Watch(ctx) {
		if !d.isInProgress(status) {
			return status
		}
	}
	return d.Registrar.Status()
}

func (d *Doctor) isInProgress(status api.Status) bool {
	waiting := status.State == api.WaitingForKubelet || status.State == api.Registering
	return waiting && !status.Registered && time.Since(status.Since) < d.timeout() && !slices.ContainsFunc(status.Problems, isError)
}
