package config

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestOnlyTheProgramsNameSelectsLivenessProbe(t *testing.T) {
	for program, want := range map[string]bool{
		"livenessprobe": true, "/livenessprobe": true, "/livenessprobe.exe": true, `C:\hpc\LivenessProbe.EXE`: true,
		"/registrar": false, "/csi-node-driver-registrar": false, "/livenessprobe/registrar": false, "my-livenessprobe": false, "": false,
	} {
		if got := IsLivenessProbe(program); got != want {
			t.Errorf("IsLivenessProbe(%q) = %t", program, got)
		}
	}
}

func TestLivenessProbeFlags(t *testing.T) {
	type c = LivenessProbe
	for line, change := range map[string]func(*c){
		"":                                          func(*c) {},
		"-csi-address unix:///csi/csi.sock":         func(c *c) { c.Address = "/csi/csi.sock" },
		"--probe-timeout=30s":                       func(c *c) { c.ProbeTimeout = 30 * time.Second },
		"--health-port=29653":                       func(c *c) { c.HealthEndpoint = "0.0.0.0:29653" },
		"--http-endpoint=localhost:1":               func(c *c) { c.HealthEndpoint, c.MetricsEndpoint = "localhost:1", "localhost:1" },
		"--http-endpoint=fd00::a:1":                 func(c *c) { c.HealthEndpoint, c.MetricsEndpoint = "[fd00::a]:1", "[fd00::a]:1" },
		"--health-port=9808 --http-endpoint=:1":     func(c *c) { c.HealthEndpoint, c.MetricsEndpoint = ":1", ":1" },
		"--metrics-address=:1 --metrics-path=/m":    func(c *c) { c.MetricsEndpoint, c.MetricsPath = ":1", "/m" },
		"--metrics-path=":                           func(c *c) { c.MetricsPath = "" },
		"-v=2 --logging-format=json --automaxprocs": func(c *c) { c.Verbosity, c.LogFormat, c.AutoMaxProcs = 2, "json", true },
		"--vmodule=main=5 --log-flush-frequency=1s --log-text-split-stream=false --log-json-split-stream=false " +
			"--log-text-info-buffer-size=0 --log-json-info-buffer-size=0": func(c *c) { c.VModule = "main=5" },
	} {
		want := c{Address: "/run/csi/socket", ProbeTimeout: 3 * time.Second, HealthEndpoint: "0.0.0.0:9808", MetricsPath: "/metrics", Process: Process{LogFormat: "text"}}
		change(&want)
		if got, err := ParseLivenessProbe(strings.Fields(line), linux); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives\n%+v, %v; want\n%+v", line, got, err, want)
		}
	}
}

func TestLivenessProbeErrorsNameTheirFlag(t *testing.T) {
	for line, want := range map[string]string{
		"--health-port=1 --http-endpoint=:2":         "--health-port: it conflicts",
		"--metrics-address=:1 --http-endpoint=:2":    "--metrics-address: it conflicts",
		"--metrics-address=localhost:9808":           "--metrics-address: it has the same port",
		"--metrics-address=8080":                     "--metrics-address: ",
		"--health-port=:9808":                        "--health-port: ",
		"--health-port=$(PORT)":                      "--health-port: ",
		"--http-endpoint=:1 --metrics-path=metrics":  "--metrics-path: ",
		"--http-endpoint=:1 --metrics-path=/healthz": "--metrics-path: ",
		"--probe-timeout=3":                          "--probe-timeout: ",
		"--probe-timeout=0s":                         "--probe-timeout: ",
		"--csi-address=":                             "--csi-address: ",
		"--logging-format=xml":                       "--logging-format: ",
		"--kubelet-registration-path=/k/s":           "not defined: -kubelet-registration-path",
	} {
		if _, err := ParseLivenessProbe(strings.Fields(line), linux); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", line, err, want)
		}
	}
}
