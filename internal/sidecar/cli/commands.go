package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"runtime"
	"time"

	"github.com/registrar/registrar/internal/core/registry"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/version"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// readTimeout bounds a request that the sidecar answers from memory.
	readTimeout = 10 * time.Second
	watchPeriod = 500 * time.Millisecond
)

// command is one run of a command.
type command struct {
	flags       *flag.FlagSet
	out         *terminal
	location    control.SocketLocation
	adminSocket string
	json        bool
}

func runCommand(ctx context.Context, name string, args []string, out *terminal, location control.SocketLocation) error {
	c := &command{flags: flag.NewFlagSet(name, flag.ContinueOnError), out: out, location: location}
	c.flags.StringVar(&c.adminSocket, "admin-socket", config.AutomaticSocket, "")
	switch name {
	case "status":
		return c.status(ctx, args)
	case "check":
		return c.check(ctx, args)
	case "doctor":
		return c.doctor(ctx, args)
	case "plugins":
		return c.plugins(ctx, args)
	case "reregister":
		return c.reregister(ctx, args)
	case "version":
		if err := c.parse(args); err != nil {
			return err
		}
		out.line("registrar %s", version.Get())
		return nil
	case "help":
		return flag.ErrHelp
	}
	return config.Syntax("%q is not a command: use status, check, doctor, plugins, reregister or version, or start with a flag to run the sidecar", name)
}

func (c *command) parse(args []string) error {
	if err := config.ParseFlags(c.flags, args); err != nil {
		return err
	}
	if c.flags.NArg() > 0 {
		return config.Syntax("%s does not take %q", c.flags.Name(), c.flags.Arg(0))
	}
	return nil
}

// parseWithOutput is parse for the commands that have -o.
func (c *command) parseWithOutput(args []string) error {
	setFormat := func(format string) error {
		if c.json = format == "json"; !c.json && format != "text" {
			return errors.New("use json or text")
		}
		return nil
	}
	c.flags.Func("o", "", setFormat)
	c.flags.Func("output", "", setFormat)
	return c.parse(args)
}

func (c *command) client() (control.Client, error) {
	if c.adminSocket == config.AutomaticSocket {
		path, err := c.location.Find()
		return control.Client(path), err
	}
	path, err := paths.For(runtime.GOOS).Socket(c.adminSocket)
	if err != nil {
		return "", fmt.Errorf("--admin-socket: %w", err)
	}
	return control.Client(path), nil
}

func (c *command) call(ctx context.Context, method, route string, result any) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	return client.Call(ctx, method, route, result)
}

// overview is what status shows.
type overview struct {
	Items  []api.Status `json:"items"`
	Events []api.Event  `json:"events"`
}

// fetchStatus asks for a new Probe of the driver if probe is set.
func (c *command) fetchStatus(ctx context.Context, probe bool) (api.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	route := api.PathRegistrations
	if !probe {
		route += "?" + control.NoProbe
	}
	var registrations api.List[api.Status]
	if err := c.call(ctx, http.MethodGet, route, &registrations); err != nil {
		return api.Status{}, err
	}
	if len(registrations.Items) == 0 {
		return api.Status{}, errors.New("the sidecar lists no registration")
	}
	return registrations.Items[0], nil
}

func (c *command) fetchOverview(ctx context.Context) (overview, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var events api.List[api.Event]
	status, err := c.fetchStatus(ctx, true)
	if err == nil {
		err = c.call(ctx, http.MethodGet, api.PathEvents, &events)
	}
	return overview{[]api.Status{status}, events.Items}, err
}

func (c *command) status(ctx context.Context, args []string) error {
	watch := c.flags.Bool("watch", false, "")
	if err := c.parseWithOutput(args); err != nil {
		return err
	}
	var shown overview
	for {
		current, err := c.fetchOverview(ctx)
		switch {
		case *watch && ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case reflect.DeepEqual(current, shown):
		case c.json:
			c.out.json(current)
		case shown.Items == nil:
			c.out.overview(current)
		default:
			c.out.newEvents(shown, current)
		}
		if shown = current; !*watch {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(watchPeriod):
		}
	}
}

func (c *command) check(ctx context.Context, args []string) error {
	// Flags may come before or after the argument.
	if err := config.ParseFlags(c.flags, args); err != nil {
		return err
	}
	what := c.flags.Arg(0)
	if err := c.parse(c.flags.Args()[min(1, c.flags.NArg()):]); err != nil {
		return err
	}
	// The sidecar learns from a request for these routes that its pod probes it.
	route, known := map[string]string{"live": api.PathLivez, "ready": api.PathReadyz}[what]
	if !known {
		return config.Syntax("say what to check: registrar check live, or registrar check ready")
	}
	client, err := c.client()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if passed, err := client.Probe(ctx, route); err != nil {
		return err
	} else if passed {
		c.out.line("ok")
		return nil
	}
	status, err := c.fetchStatus(ctx, false)
	if err != nil {
		return err
	}
	c.out.line("not %s: the state is %s", what, status.State)
	for _, found := range status.Problems {
		// An exec probe's output becomes an Event, which is all that some operators may read.
		c.out.line("%s: %s", found.Code, found.Message)
		c.out.line("Fix: %s", found.Fix)
		if found.Command != "" {
			c.out.line("%s", found.Command)
		}
	}
	return errShown
}

func (c *command) doctor(ctx context.Context, args []string) error {
	if err := c.parseWithOutput(args); err != nil {
		return err
	}
	var report api.DoctorReport
	if err := c.call(ctx, http.MethodPost, api.PathDoctor, &report); err != nil {
		return err
	}
	if c.json {
		c.out.json(report)
	} else {
		c.out.doctorReport(report)
	}
	if !report.OK {
		return errShown
	}
	return nil
}

func (c *command) plugins(ctx context.Context, args []string) error {
	dir := c.flags.String("dir", "", "")
	if err := c.parseWithOutput(args); err != nil {
		return err
	}
	var report api.PluginsReport
	err := control.ErrNoSidecar
	if *dir == "" {
		err = c.call(ctx, http.MethodGet, api.PathPlugins, &report)
	}
	if errors.Is(err, control.ErrNoSidecar) {
		report, err = scanWithoutSidecar(ctx, *dir)
	}
	switch {
	case err != nil:
		return err
	case c.json:
		c.out.json(report)
	default:
		c.out.plugins(report)
	}
	return nil
}

// The registry as a pod mounts it, and as a node has it. Tests point them at their own.
var podRegistry, nodeRegistry = "/registration", "/var/lib/kubelet/plugins_registry"

// scanWithoutSidecar takes the pod's registry, or else the node's, unless dir names another.
func scanWithoutSidecar(ctx context.Context, dir string) (api.PluginsReport, error) {
	if dir == "" {
		dir = podRegistry
		if _, err := os.Stat(dir); err != nil {
			dir = nodeRegistry
		}
	}
	var listing registry.Listing
	dir, err := paths.For(runtime.GOOS).Local(dir)
	if err == nil {
		listing, err = registry.List(ctx, socket.Native(), dir, nil)
	}
	if err != nil {
		return api.PluginsReport{}, fmt.Errorf("%w; give the kubelet's plugins_registry with --dir", err)
	}
	report := listing.Report()
	for i, found := range report.Problems {
		report.Problems[i] = problem.WithFlags(found)
	}
	return report, nil
}

func (c *command) reregister(ctx context.Context, args []string) error {
	if err := c.parse(args); err != nil {
		return err
	}
	// If the sidecar cannot be read, the next call says why.
	if now, _ := c.fetchStatus(ctx, false); !now.Kubelet.NextAttempt.IsZero() && !now.Kubelet.Withdrawn {
		c.out.line("%s Only a restart of the kubelet makes it try sooner. Waiting for its result.", describeNextAttempt(now.Kubelet))
	}
	var status api.Status
	if err := c.call(ctx, http.MethodPost, api.PathReregister, &status); err != nil {
		return err
	}
	c.out.line("The kubelet accepted %s.", status.Name)
	return nil
}
