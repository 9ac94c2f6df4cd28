package config

import (
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/pkg/api"
)

const (
	endpoint = "/var/lib/kubelet/plugins/disk/csi.sock"
	required = "--kubelet-registration-path=" + endpoint
	asDRA    = " --plugin-type=DRAPlugin --plugin-name=gpu.example.com "
	asDevice = " --plugin-type=DevicePlugin --plugin-name=example.com/card "
)

var (
	linux   = Environment{Getenv: variables(nil)}
	windows = Environment{Getenv: variables(nil), Paths: paths.Rules{Windows: true, Drive: "D:"}}
)

func variables(values map[string]string) func(string) string {
	return func(name string) string { return values[name] }
}

// defaults is the result of the one required flag on Linux.
func defaults() Config {
	return Config{
		Type: api.CSIPlugin, Address: "/run/csi/socket", AddressFlag: "--csi-address", Endpoint: endpoint, RegistryDir: "/registration",
		Timeout: time.Second, ProbeTimeout: 3 * time.Second, ProbeDriver: true, TrackNodeInfo: true, TrackVolumeLimit: true,
		HTTPAdmin: "loopback", AdminSocket: AutomaticSocket, Process: Process{LogFormat: "text"},
	}
}

func expectConfig(t *testing.T, env Environment, args []string, want Config) {
	t.Helper()
	if got, err := Parse(args, env); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%q gives\n%+v, %v; want\n%+v", args, got, err, want)
	}
}

func TestEveryFlagInEverySpelling(t *testing.T) {
	noEffect := func(*Config) {}
	tests := map[string]struct {
		value  string // none for a boolean that is turned on
		beside string
		change func(*Config)
	}{
		"csi-address":               {value: "unix:/csi/s", change: func(c *Config) { c.Address = "/csi/s" }},
		"kubelet-registration-path": {value: "unix:///k/s", change: func(c *Config) { c.Endpoint = "/k/s" }},
		"plugin-registration-path":  {value: "/reg", change: func(c *Config) { c.RegistryDir = "/reg" }},
		"timeout":                   {value: "1m", change: func(c *Config) { c.Timeout = time.Minute }},
		"http-endpoint":             {value: "[::1]:80", change: func(c *Config) { c.HTTPEndpoint = "[::1]:80" }},
		"health-port":               {value: "9808", change: func(c *Config) { c.HTTPEndpoint = ":9808" }},
		"enable-pprof":              {change: func(c *Config) { c.Pprof = true }},
		"mode":                      {value: "registration", change: noEffect},
		"connection-timeout": {value: "15s", change: func(c *Config) {
			c.Warnings = []string{"--connection-timeout is deprecated and has no effect: the driver is waited for without limit"}
		}},
		"version":                   {change: func(c *Config) { c.ShowVersion, c.ShutdownTimeout, c.AddressFlag = true, DefaultShutdownTimeout, "" }},
		"v":                         {value: "5", change: func(c *Config) { c.Verbosity = 5 }},
		"vmodule":                   {value: "reconciler=4", change: func(c *Config) { c.VModule = "reconciler=4" }},
		"logging-format":            {value: "json", change: func(c *Config) { c.LogFormat = "json" }},
		"log-flush-frequency":       {value: "1s", change: noEffect},
		"log-text-split-stream":     {value: "false", change: noEffect},
		"log-json-split-stream":     {value: "false", change: noEffect},
		"log-text-info-buffer-size": {value: "0", change: noEffect},
		"log-json-info-buffer-size": {value: "0Ki", change: noEffect},
		"automaxprocs":              {change: func(c *Config) { c.AutoMaxProcs = true }},

		"probe-timeout":            {value: "9s", change: func(c *Config) { c.ProbeTimeout = 9 * time.Second }},
		"http-admin":               {value: "off", change: func(c *Config) { c.HTTPAdmin = "off" }},
		"track-node-info":          {value: "false", change: func(c *Config) { c.TrackNodeInfo = false }},
		"probe-driver":             {value: "false", change: func(c *Config) { c.ProbeDriver = false }},
		"track-volume-limit":       {value: "false", change: func(c *Config) { c.TrackVolumeLimit = false }},
		"registration-socket-name": {value: "d.sock", change: func(c *Config) { c.SocketName = "d.sock" }},
		"admin-socket":             {value: "/registration/.admin", change: func(c *Config) { c.AdminSocket = "/registration/.admin" }},
		"node-name":                {value: "n1", change: func(c *Config) { c.NodeName = "n1" }},
		"watch-csinode":            {beside: "--node-name=n1", change: func(c *Config) { c.WatchCSINode, c.NodeName = true, "n1" }},
		"driver-in-pod":            {change: func(c *Config) { c.DriverInPod = true }},
		"shutdown-timeout":         {value: "1m", change: func(c *Config) { c.ShutdownTimeout, c.ShutdownTimeoutGiven = time.Minute, true }},
		"link-endpoint": {value: "/csi/csi.sock", beside: "--csi-address=unix:///csi/1-csi.sock",
			change: func(c *Config) { c.Address, c.Link = "/csi/1-csi.sock", "/csi/csi.sock" }},
		"emit-events":        {change: func(c *Config) { c.EmitEvents = true }},
		"startup-taint":      {value: "a.io/b,c", beside: "--node-name=n1", change: func(c *Config) { c.StartupTaints, c.NodeName = []string{"a.io/b", "c"}, "n1" }},
		"plugin-address":     {value: "/p/s", change: func(c *Config) { c.Address, c.AddressFlag = "/p/s", "--plugin-address" }},
		"supported-versions": {value: "1.1.0, 1.0.0", change: func(c *Config) { c.Versions = []string{"1.1.0", "1.0.0"} }},
		"plugin-type": {value: "DRAPlugin", beside: "--plugin-name=gpu",
			change: func(c *Config) {
				c.Type, c.Name, c.Address, c.AddressFlag = api.DRAPlugin, "gpu", endpoint, "--kubelet-registration-path"
			}},
		"plugin-name": {value: "example.com/card", beside: "--plugin-type=DevicePlugin --csi-address=/p/s",
			change: func(c *Config) { c.Type, c.Name, c.Address = api.DevicePlugin, "example.com/card", "/p/s" }},
	}
	for _, group := range Groups() {
		for _, f := range group.Flags {
			test, listed := tests[f.Name]
			if !listed {
				t.Errorf("--%s has no test", f.Name)
				continue
			}
			delete(tests, f.Name)
			want := defaults()
			test.change(&want)
			for _, name := range []string{"-" + f.Name, "--" + f.Name} {
				spellings := [][]string{{name + "=" + test.value}, {name, test.value}}
				switch test.value {
				case "":
					spellings = [][]string{{name + "=true"}, {name}}
				case "false":
					spellings = spellings[:1]
				}
				for _, spelling := range spellings {
					expectConfig(t, linux, slices.Concat([]string{required}, spelling, strings.Fields(test.beside)), want)
				}
			}
		}
	}
	for name := range tests {
		t.Errorf("--%s is gone", name)
	}
}

func TestLinesThatOnlyLookWrong(t *testing.T) {
	for line, change := range map[string]func(*Config){
		"--admin-socket=":                        func(c *Config) { c.AdminSocket = "" },
		"--health-port=0 --http-endpoint=:1":     func(c *Config) { c.HTTPEndpoint = ":1" },
		"--http-endpoint=fd00:10:244::5:9808":    func(c *Config) { c.HTTPEndpoint = "[fd00:10:244::5]:9808" },
		"--http-endpoint=10.244.0.5:9808":        func(c *Config) { c.HTTPEndpoint = "10.244.0.5:9808" },
		"--health-port=-1":                       func(*Config) {},
		"--csi-address=/s --plugin-address=/s":   func(c *Config) { c.Address, c.AddressFlag = "/s", "--plugin-address" },
		"--csi-address=dns:///driver:10000":      func(c *Config) { c.Address = "dns:///driver:10000" },
		"--admin-socket=/registration-2/control": func(c *Config) { c.AdminSocket = "/registration-2/control" },
	} {
		want := defaults()
		change(&want)
		expectConfig(t, linux, append([]string{required}, strings.Fields(line)...), want)
	}
}

func TestNodeNameComesFromTheFlagAndThenTheEnvironment(t *testing.T) {
	both := map[string]string{"NODE_NAME": "first", "KUBE_NODE_NAME": "second"}
	for _, test := range []struct {
		flag, want string
		env        map[string]string
	}{
		{"own", "own", both}, {"", "first", both}, {"", "second", map[string]string{"KUBE_NODE_NAME": "second"}},
	} {
		want := defaults()
		want.WatchCSINode, want.NodeName = true, test.want
		expectConfig(t, Environment{Getenv: variables(test.env)}, []string{required, "--watch-csinode", "--node-name=" + test.flag}, want)
	}
}

func TestWarnings(t *testing.T) {
	for _, test := range []struct {
		env        Environment
		line, want string
	}{
		{linux, required + " stray --v=2", `ignoring ["stray" "--v=2"]`},
		{linux, asDevice + "--kubelet-registration-path=/var/lib/kubelet/device-plugins/card.sock", "deletes every socket"},
		{windows, asDevice + `--kubelet-registration-path=C:\var\lib\kubelet\device-plugins\card.sock`, "deletes every socket"},
	} {
		got, err := Parse(strings.Fields(test.line), test.env)
		if err != nil || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], test.want) {
			t.Errorf("%s: warnings %q, error %v; want one with %q", test.line, got.Warnings, err, test.want)
		}
	}
}

func TestVersionAndHelpNeedNoValidConfiguration(t *testing.T) {
	if got, err := Parse([]string{"--version", "--csi-address=$(ADDRESS)"}, linux); err != nil || !got.ShowVersion {
		t.Errorf("--version gives %+v, %v", got, err)
	}
	for _, arg := range []string{"-h", "--help"} {
		if _, err := Parse([]string{arg}, linux); !errors.Is(err, flag.ErrHelp) {
			t.Errorf("%s gives %v, want a request for help", arg, err)
		}
	}
}

func TestShutdownTimeoutIsOnByDefaultOnlyInAPod(t *testing.T) {
	pod := Environment{Getenv: variables(map[string]string{"KUBERNETES_SERVICE_HOST": "203.0.113.1"})}
	want := defaults()
	expectConfig(t, linux, []string{required}, want)
	want.InPod, want.ShutdownTimeout = true, 25*time.Second
	expectConfig(t, pod, []string{required}, want)
	want.ShutdownTimeoutGiven = true
	expectConfig(t, pod, []string{required, "--shutdown-timeout=25s"}, want)
}

func TestHostProcessStopsWithinItsFiveSeconds(t *testing.T) {
	pod := windows
	pod.Getenv = variables(map[string]string{"KUBERNETES_SERVICE_HOST": "203.0.113.1", "CONTAINER_SANDBOX_MOUNT_POINT": `C:\hpc`})
	for flag, want := range map[string]time.Duration{"--v=0": 3 * time.Second, "--shutdown-timeout=20s": 20 * time.Second} {
		if got, err := Parse([]string{required, flag}, pod); err != nil || got.ShutdownTimeout != want {
			t.Errorf("with %s the timeout is %s, %v; want %s", flag, got.ShutdownTimeout, err, want)
		}
	}
}
