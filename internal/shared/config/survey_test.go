package config

import (
	"strings"
	"testing"
	"time"
)

// These are the command lines of published driver manifests. Every backslash is one that the process receives.

func TestLinuxManifests(t *testing.T) {
	const path = "/var/lib/kubelet/plugins/disk/csi.sock"
	tests := []struct {
		drivers, line string
		change        func(*Config)
	}{
		{"most", "--v=2 --csi-address=/csi/csi.sock --kubelet-registration-path=" + path,
			func(c *Config) { c.Verbosity, c.Address = 2, "/csi/csi.sock" }},
		{"SPIFFE", "-csi-address /spiffe-csi/csi.sock -kubelet-registration-path " + path,
			func(c *Config) { c.Address = "/spiffe-csi/csi.sock" }},
		{"cert-manager, PMEM-CSI, secrets-store", "-v=5 --csi-address=/plugin/csi.sock --kubelet-registration-path=" + path,
			func(c *Config) { c.Verbosity, c.Address = 5, "/plugin/csi.sock" }},
		{"Hetzner", "--kubelet-registration-path=/var/lib/kubelet/plugins/csi.hetzner.cloud/socket",
			func(c *Config) { c.Endpoint = "/var/lib/kubelet/plugins/csi.hetzner.cloud/socket" }},
		{"JuiceFS", "--kubelet-registration-path=/var/lib/kubelet/csi-plugins/csi.juicefs.com/csi.sock",
			func(c *Config) { c.Endpoint = "/var/lib/kubelet/csi-plugins/csi.juicefs.com/csi.sock" }},
		{"NFS", "--kubelet-registration-path=/var/lib/kubelet/plugins/csi-nfsplugin/csi.sock",
			func(c *Config) { c.Endpoint = "/var/lib/kubelet/plugins/csi-nfsplugin/csi.sock" }},
		{"DirectPV", "--csi-address=unix:///csi/csi.sock --kubelet-registration-path=" + path,
			func(c *Config) { c.Address = "/csi/csi.sock" }},
		{"a longer timeout", "--timeout=10s --kubelet-registration-path=" + path,
			func(c *Config) { c.Timeout = 10 * time.Second }},
		{"the deprecated port", "--health-port=9809 --kubelet-registration-path=" + path,
			func(c *Config) { c.HTTPEndpoint = ":9809" }},
	}
	for _, test := range tests {
		t.Run(test.drivers, func(t *testing.T) {
			want := defaults()
			want.Endpoint = path
			test.change(&want)
			expectConfig(t, linux, strings.Fields(test.line), want)
		})
	}
}

func TestWindowsManifests(t *testing.T) {
	const (
		doubled = `C:\\var\\lib\\kubelet\\plugins\\N\\csi.sock`
		single  = `C:\var\lib\kubelet\plugins\N\csi.sock`
		noDrive = `/var/lib/kubelet/plugins/N/csi.sock`
		onC     = `c:\var\lib\kubelet\plugins\N\csi.sock`

		hostRegistry      = `C:\\var\\lib\\kubelet\\plugins_registry\\`
		cleanHostRegistry = `C:\var\lib\kubelet\plugins_registry`
	)
	type three struct{ endpoint, address, registry string }
	// The working directory is on D:, to tell our own drive from the kubelet's.
	tests := []struct {
		drivers     string
		given, want three
	}{
		{"Azure Disk, Azure File, SMB, GCP PD, Rancher vSphere",
			three{doubled, `unix://C:\\csi\\csi.sock`, ""}, three{single, `C:\csi\csi.sock`, `D:\registration`}},
		{"HostProcess EBS, Azure Disk, Azure File, SMB, vSphere",
			three{doubled, "unix://" + doubled, hostRegistry}, three{single, single, cleanHostRegistry}},
		{"HostProcess charts of Azure Disk and SMB",
			three{doubled, "unix://" + single, hostRegistry}, three{single, single, cleanHostRegistry}},
		{"secrets-store",
			three{single, `unix://C:\csi\csi.sock`, ""}, three{single, `C:\csi\csi.sock`, `D:\registration`}},
		{"EBS with csi-proxy",
			three{single, `unix:/csi/csi.sock`, ""}, three{single, `D:\csi\csi.sock`, `D:\registration`}},
		{"Trident",
			three{`/var/lib/kubelet\plugins\N\csi.sock`, `unix:///csi/csi.sock`, ""}, three{onC, `D:\csi\csi.sock`, `D:\registration`}},
		{"the livenessprobe of Rancher vSphere",
			three{doubled, `/csi/csi.sock`, ""}, three{single, `D:\csi\csi.sock`, `D:\registration`}},
		{"democratic-csi",
			three{noDrive, noDrive, `/var/lib/kubelet/plugins_registry`}, three{onC, `D:\var\lib\kubelet\plugins\N\csi.sock`, `D:\var\lib\kubelet\plugins_registry`}},
		{"an old chart of Rancher's",
			three{`\\var\\lib\\kubelet\\plugins\\N\\csi.sock`, "", ""}, three{onC, `D:\run\csi\socket`, `D:\registration`}},
		{"a scheme that the kubelet cannot dial",
			three{"unix://" + doubled, "localhost:10000", ""}, three{single, "localhost:10000", `D:\registration`}},
	}
	for _, test := range tests {
		t.Run(test.drivers, func(t *testing.T) {
			args := []string{"--kubelet-registration-path=" + test.given.endpoint}
			if test.given.address != "" {
				args = append(args, "--csi-address="+test.given.address)
			}
			if test.given.registry != "" {
				args = append(args, "--plugin-registration-path="+test.given.registry)
			}
			want := defaults()
			want.Endpoint, want.Address, want.RegistryDir = test.want.endpoint, test.want.address, test.want.registry
			expectConfig(t, windows, args, want)
		})
	}
}

// A manifest that drops its livenessprobe moves these over.
func TestLivenessprobeFlagsOfManifests(t *testing.T) {
	for _, address := range []string{":9809", "0.0.0.0:9809", "localhost:29607", "127.0.0.1:10309"} {
		for _, limit := range []time.Duration{3 * time.Second, 9 * time.Second, 10 * time.Second, 30 * time.Second} {
			want := defaults()
			want.HTTPEndpoint, want.ProbeTimeout = address, limit
			expectConfig(t, linux, []string{required, "--http-endpoint=" + address, "--probe-timeout=" + limit.String()}, want)
		}
	}
}
