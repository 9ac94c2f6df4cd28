package config

import (
	"errors"
	"strings"
	"testing"
)

// refusal is a command line that can never work. The required flag comes before it.
type refusal struct{ line, flag, fix string }

func expectFlagErrors(t *testing.T, env Environment, tests []refusal) {
	t.Helper()
	for _, test := range tests {
		args := strings.FieldsFunc(required+" "+test.line, func(r rune) bool { return r == ' ' })
		_, err := Parse(args, env)
		if err == nil {
			t.Errorf("%q is accepted", test.line)
		} else if said := err.Error(); !strings.HasPrefix(said, "--"+test.flag+": ") || !strings.Contains(said, test.fix) || strings.Contains(said, "\n") {
			t.Errorf("%q gives %q, want one line on --%s with %q", test.line, said, test.flag, test.fix)
		}
	}
}

func TestErrorsOnEverySystem(t *testing.T) {
	const advertised = "kubelet-registration-path"
	tests := []refusal{
		{"--kubelet-registration-path=", advertised, "it is required"},
		{"--kubelet-registration-path=/" + strings.Repeat("é", 54), advertised, "may have 107: move the socket"},
		{"--kubelet-registration-path=/a#b/csi.sock", advertised, "rename the socket"},
		{"--csi-address=", "csi-address", "give the path"},
		{"--csi-address=/" + strings.Repeat("a", 107), "csi-address", "shorter directory"},
		{"--csi-address=npipe:////./pipe/csi", "csi-address", "named pipe"},
		{"--plugin-address=", "plugin-address", "give the path"},
		{"--csi-address=/a --plugin-address=/b", "plugin-address", "give only one"},
		{"--plugin-registration-path=", "plugin-registration-path", "empty"},
		{"--registration-socket-name=a/b.sock", "registration-socket-name", "file name alone"},
		{"--registration-socket-name=.disk.sock", "registration-socket-name", "drop the dot"},
		{"--admin-socket=/registration/admin.sock", "admin-socket", "move it out of the registry"},
		{"--timeout=0", "timeout", "above zero"},
		{"--timeout=10", "timeout", "with its unit"},
		{"--probe-timeout=-1s", "probe-timeout", "above zero"},
		{"--health-port=9808 --http-endpoint=:9809", "health-port", "drop --health-port"},
		{"--health-port=65536", "health-port", "up to 65535"},
		{"--health-port=:9808", "health-port", "digits alone"},
		{"--http-endpoint=9809", "http-endpoint", "write host:port, [IPv6 address]:port or :port"},
		{"--http-endpoint=http://localhost:9809", "http-endpoint", "write host:port, [IPv6 address]:port or :port"},
		{"--http-endpoint=fd00::5", "http-endpoint", "[IPv6 address]:port"},
		{"--http-admin=yes", "http-admin", "loopback, all or off"},
		{"--enable-pprof=yes", "enable-pprof", "true or false"},
		{"--v=-1", "v", "digits alone"},
		{"--logging-format=yaml", "logging-format", "text or json"},
		{"--logging-format=json --vmodule=a=1", "vmodule", "use --v"},
		{"--log-flush-frequency=0", "log-flush-frequency", "above zero"},
		{"--log-text-split-stream", "log-text-split-stream", "drop it"},
		{"--log-json-info-buffer-size=1Mi", "log-json-info-buffer-size", "drop it"},
		{"--watch-csinode", "watch-csinode", "set NODE_NAME"},
		{"--supported-versions=v1,", "supported-versions", "drop the extra comma"},
		// A boolean takes no separate value, so the rest of the line is lost.
		{"--watch-csinode true --node-name=n1", "watch-csinode", `ignoring ["true" "--node-name=n1"]`},
	}
	expectFlagErrors(t, linux, tests)
	expectFlagErrors(t, windows, tests)
}

func TestErrorsOfOneSystem(t *testing.T) {
	const advertised = "kubelet-registration-path"
	expectFlagErrors(t, linux, []refusal{
		{"--kubelet-registration-path=plugins/csi.sock", advertised, "whole path on the host"},
		{"--kubelet-registration-path=unix://var/lib/csi.sock", advertised, "whole path on the host"},
		{`--kubelet-registration-path=C:\csi\csi.sock`, advertised, "whole path on the host"},
		{"--kubelet-registration-path=/var/lib/kubelet/plugins/disk/", advertised, "add the socket's name"},
		{"--csi-address=/csi/csi.sock\n", "csi-address", "stray line break"},
	})
	expectFlagErrors(t, windows, []refusal{
		{`--kubelet-registration-path=plugins\csi.sock`, advertised, "relative"},
		{`--kubelet-registration-path=\\server\share\csi.sock`, advertised, "network share"},
		{`--csi-address=\\.\pipe\csi`, "csi-address", "named pipe"},
		{`--admin-socket=d:/REGISTRATION/admin.sock`, "admin-socket", "move it out of the registry"},
	})
}

func TestFlagsThatMakeNoSenseForTheType(t *testing.T) {
	tests := []refusal{
		{"--plugin-type=csi", "plugin-type", "use CSIPlugin, DRAPlugin or DevicePlugin"},
		{"--plugin-name=disk.example.com", "plugin-name", "drop this flag, or set --plugin-type"},
		{"--plugin-type=DRAPlugin", "plugin-name", "it is required"},
		{"--plugin-type=DevicePlugin", "plugin-name", "it is required"},
		{"--plugin-type=DRAPlugin --plugin-name=example.com/card", "plugin-name", "letters, digits and dashes"},
		{"--plugin-type=DevicePlugin --plugin-name=card", "plugin-name", "such as example.com/card"},
	}
	for _, asType := range []string{asDRA, asDevice} {
		for _, name := range []string{"probe-driver", "track-node-info", "track-volume-limit", "watch-csinode"} {
			tests = append(tests, refusal{asType + "--" + name + "=true", name, "it is for CSI drivers"})
		}
	}
	expectFlagErrors(t, linux, tests)
}

func TestAnUnexpandedVariableIsNamedInAnyFlag(t *testing.T) {
	var tests []refusal
	for _, group := range Groups() {
		for _, f := range group.Flags {
			tests = append(tests, refusal{"--" + f.Name + "=$(VALUE)", f.Name, "define it in this container's env"})
		}
	}
	expectFlagErrors(t, linux, tests)
}

// The exit status depends on this.
func TestUnreadableLinesAreSyntaxErrors(t *testing.T) {
	for arg, want := range map[string]bool{"--logtostderr": true, "--timeout=soon": true, "--timeout": true, "---v": true, "--timeout=0": false} {
		_, err := Parse([]string{required, arg}, linux)
		if _, got := errors.AsType[SyntaxError](err); err == nil || got != want {
			t.Errorf("%s gives %v; a syntax error: %t, want %t", arg, err, got, want)
		}
	}
}

func TestLinkThatCannotBeTheEndpoint(t *testing.T) {
	const name, own = "link-endpoint", "--csi-address=/csi/1-csi.sock "
	expectFlagErrors(t, linux, []refusal{
		{own + "--link-endpoint=/other/csi.sock", name, "in the directory of the driver's socket"},
		{own + "--link-endpoint=/csi/other.sock", name, "the file name of --kubelet-registration-path"},
		{"--csi-address=localhost:9000 --link-endpoint=/csi/csi.sock", name, "in the directory of the driver's socket"},
		{"--csi-address=/csi/csi.sock --link-endpoint=/csi/csi.sock", name, "$(POD_UID)-csi.sock"},
	})
	expectFlagErrors(t, windows, []refusal{{own + "--link-endpoint=/csi/csi.sock", name, "it needs Linux"}})
}
