package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
)

type config struct {
	kind       string
	endpoint   string
	startDelay time.Duration
	overrides  string
	behavior   sampleplugin.Behavior

	bindDelay     time.Duration
	recreateDir   bool
	ignoreSIGTERM bool
}

// load parses the command line, followed by the lines of the overrides file if there is one.
func load(args []string) (config, error) {
	cfg, err := parse(args)
	if err != nil || cfg.overrides == "" {
		return cfg, err
	}
	text, err := os.ReadFile(cfg.overrides)
	if err != nil && !os.IsNotExist(err) {
		return cfg, err
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	return parse(slices.Concat(args, lines))
}

func parse(args []string) (config, error) {
	cfg := config{behavior: sampleplugin.Behavior{Topology: map[string]string{}, OnCall: logUnlessProbe}}
	b := &cfg.behavior
	hostname, _ := os.Hostname()

	flags := flag.NewFlagSet("sample-plugin", flag.ContinueOnError)
	flags.StringVar(&cfg.kind, "type", "csi", "csi, device or dra")
	flags.StringVar(&cfg.endpoint, "endpoint", "/csi/csi.sock", "socket to serve on, with or without unix://")
	flags.StringVar(&b.Name, "name", "sample.example.com", "csi: the driver's name")
	flags.StringVar(&b.VendorVersion, "vendor-version", "1.0.0", "csi: the driver's version")
	flags.StringVar(&b.NodeID, "node-id", cmp.Or(os.Getenv("NODE_NAME"), hostname), "csi: this node's ID")
	flags.Int64Var(&b.MaxVolumes, "max-volumes", 0, "csi: the node's volume limit")
	flags.Func("topology", "csi: a topology segment as `key=value`; may be repeated", addTo(b.Topology))
	flags.IntVar(&b.Devices, "devices", 4, "device: how many devices to offer")
	flags.Func("dra-version", "dra: a `version` to serve, v1 (default) or v1beta1; may be repeated", func(version string) error {
		b.DRAVersions = append(b.DRAVersions, version)
		return nil
	})
	flags.BoolVar(&b.HealthService, "health-service", false, "device, dra: serve the gRPC health service")

	flags.StringVar(&cfg.overrides, "overrides", "", "`file` of further flags, one a line, whose changes apply to the plugin's answers while it runs")
	flags.BoolFunc("log-probes", "log each probe, like the other calls", func(string) error {
		b.OnCall = logCall
		return nil
	})
	flags.DurationVar(&cfg.startDelay, "start-delay", 0, "fault: wait before creating the socket")
	flags.DurationVar(&cfg.bindDelay, "bind-delay", 0, "fault: wait between removing the socket's path and listening there")
	flags.BoolVar(&cfg.recreateDir, "recreate-dir", false, "fault: remove and create the socket's directory before listening")
	flags.BoolVar(&cfg.ignoreSIGTERM, "ignore-sigterm", false, "fault: keep serving after SIGTERM")
	flags.BoolVar(&b.ControllerOnly, "controller-only", false, "fault: serve no Node service, like a driver in controller mode")
	flags.DurationVar(&b.InfoDelay, "info-delay", 0, "fault: slow down GetPluginInfo")
	flags.DurationVar(&b.NodeInfoDelay, "node-info-delay", 0, "fault: slow down NodeGetInfo")
	flags.DurationVar(&b.ProbeDelay, "probe-delay", 0, "fault: slow down probes")
	flags.Func("info-error", "fault: fail GetPluginInfo with this `text`, after its delay", failWith(&b.InfoError))
	flags.Func("node-info-error", "fault: fail NodeGetInfo with this `text`, after its delay", failWith(&b.NodeInfoError))
	flags.Func("probe-error", "fault: fail probes with this `text`", failWith(&b.ProbeError))
	flags.BoolVar(&b.NotReady, "not-ready", false, "fault: answer probes with not ready")
	flags.BoolVar(&b.ProbeUnimplemented, "probe-unimplemented", false, "fault: answer probes with Unimplemented")

	err := flags.Parse(args)
	cfg.endpoint = strings.TrimPrefix(cfg.endpoint, "unix://")
	return cfg, err
}

func (c config) newPlugin() (sampleplugin.Plugin, error) {
	switch c.kind {
	case "csi":
		return sampleplugin.NewCSIDriver(c.behavior), nil
	case "device":
		return sampleplugin.NewDevicePlugin(c.behavior), nil
	case "dra":
		return sampleplugin.NewDRADriver(c.behavior), nil
	}
	return nil, fmt.Errorf("--type is %q: use csi, device or dra", c.kind)
}

func addTo(segments map[string]string) func(string) error {
	return func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return errors.New("want key=value")
		}
		segments[key] = value
		return nil
	}
}

func failWith(fault *error) func(string) error {
	return func(text string) error {
		*fault = status.Error(codes.FailedPrecondition, text)
		return nil
	}
}

func logCall(method string) { log.Printf("call %s", method) }

// logUnlessProbe leaves out the probes, which are far more frequent than the other calls.
func logUnlessProbe(method string) {
	if method != "Probe" && method != "Check" {
		logCall(method)
	}
}
