package sidecarlog

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

const (
	info  = "2026-01-02T10:00:00.123456789Z I0102 10:00:00.123456       1 main.go:1] "
	fault = "2026-01-02T10:05:00.000000000Z E0102 10:05:00.000000       1 main.go:1] "
)

var logs = map[string]struct {
	lines []string
	// want is the driver, whether it is registered, the rejection and the codes.
	want string
}{
	"ours, the last cause first": {[]string{
		info + `"State changed" driver="d.example.com" from="WaitingForDriver" to="Registered"`,
		info + `"Problem pending" code="DriverSocketRefused" message="m" fix="f" since="2026-01-02T09:00:00Z"`,
		fault + `"Problem found" code="PortInUse" message="m" fix="f" since="2026-01-02T09:00:00Z"`,
		fault + `"Problem found" code="DriverSocketMissing" message="m" fix="f" since="2026-01-02T09:00:00Z"`,
		fault + `"Problem persists" code="PortInUse" message="m" fix="f" since="2026-01-02T09:00:00Z"`,
		info + `"Problem cleared" code="DriverSocketRefused" duration="1s"`,
	}, `d.example.com true "" PortInUse DriverSocketMissing`},
	"ours in JSON, recovered": {[]string{
		`{"ts":1,"msg":"The kubelet rejected the plugin","v":0,"kubeletError":"no"}`,
		`{"ts":1,"msg":"Problem found","code":"KubeletRejected","message":"m","fix":"f"}`,
		`{"ts":1,"msg":"State changed","v":0,"driver":"d","to":"Registered"}`,
		`{"ts":1,"msg":"Problem cleared","v":0,"code":"KubeletRejected"}`,
	}, `d true ""`},
	"ours, retrying": {[]string{
		info + `"The kubelet rejected the plugin" kubeletError="no"`,
		fault + `"Problem found" code="TopologyCollision" message="m" fix="f"`,
		info + `"Published" message="published /registration/d-reg.sock again"`,
		info + `"State changed" driver="d" from="Rejected" to="Registering"`,
		info + `"State changed" driver="d" from="Registering" to="Rejected"`,
	}, `d false "no" TopologyCollision`},
	"a value cannot pass for a line or a key": {[]string{
		fault + `"Problem found" code="NodeInfoFailed" message="x\" code=\"Other\" \"Problem cleared\"" fix="f"`,
		fault + `"Problem found" code="rm -rf" message="m"`,
	}, ` false "" NodeInfoFailed`},
	"upstream 2.17, registered": {[]string{
		info + `"Still connecting" address="unix:///csi/csi.sock"`,
		info + `"Registration Server started" socketPath="/registration/d.example.com-reg.sock"`,
		info + `"Received NotifyRegistrationStatus call" status="plugin_registered:true"`,
	}, `d.example.com true ""`},
	"upstream in JSON, registered": {[]string{
		`{"ts":1,"msg":"Received NotifyRegistrationStatus call","v":0,"status":{"plugin_registered":true}}`,
	}, ` true ""`},
	"upstream 2.10 on Windows, registered": {[]string{
		info + `Registration Server started at: C:\\var\\lib\\kubelet\\plugins_registry\\/d.example.com-reg.sock` + "\r",
		info + `Received NotifyRegistrationStatus call: &RegistrationStatus{PluginRegistered:true,Error:,}` + "\r",
	}, `d.example.com true ""`},
	"upstream 2.10, rejected": {[]string{
		info + `Received NotifyRegistrationStatus call: &RegistrationStatus{PluginRegistered:false,Error:PluginRegistered:true,}`,
		fault + `Registration process failed with error: RegisterPlugin error -- no, restarting registration container.`,
	}, ` false "RegisterPlugin error -- no"`},
	"upstream, rejected on two lines": {[]string{
		fault + `"Registration process failed with error, restarting registration container" err=<`,
		"2026-01-02T10:05:00Z \tfirst", "2026-01-02T10:05:00Z \tsecond", "2026-01-02T10:05:00Z  >",
	}, ` false "first\nsecond"`},
	"upstream, no driver": {[]string{
		info + `Still connecting to unix:///csi/csi.sock`,
		fault + `error connecting to CSI driver: context deadline exceeded`,
	}, ` false "" DriverSocketMissing`},
	"upstream, read-only registry": {[]string{
		info + `"Starting Registration Server" socketPath="/registration/d-reg.sock"`,
		fault + `"Failed to listen on socket" err="listen unix /registration/d-reg.sock: bind: read-only file system" socketPath="/registration/d-reg.sock"`,
	}, `d false "" RegistryDirUnwritable`},
	"something else": {[]string{"panic: oops", `{"msg": 1`, `"unterminated`, "\tindented"}, ` false ""`},
}

func TestRead(t *testing.T) {
	for name, test := range logs {
		log := read(t, strings.Join(test.lines, "\n"))
		got := fmt.Sprintf("%s %t %q", log.Driver, log.Registered, log.Rejection)
		for _, p := range log.Problems {
			got += " " + string(p.Code)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestSince(t *testing.T) {
	for line, want := range map[string]string{
		fault + `"Problem persists" code="DriverSlow" since="2026-01-01T09:00:00Z"`: "2026-01-01T09:00:00Z",
		fault + `"Still connecting" address="a"`:                                    "2026-01-02T10:05:00Z",
	} {
		if got := read(t, line).Problems[0].Since.Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range logs {
		f.Add(strings.Join(test.lines, "\n"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		log := read(t, text)
		if log.Registered && log.Rejection != "" {
			t.Errorf("both registered and rejected: %+v", log)
		}
		for _, p := range log.Problems {
			if !codePattern.MatchString(string(p.Code)) {
				t.Errorf("the code %q was accepted", p.Code)
			}
		}
	})
}

// read also checks that the relevant lines alone give the same result, since a saved file has only those.
func read(t *testing.T, log string) Log {
	t.Helper()
	lines := strings.Split(log, "\n")
	var relevant []string
	for _, i := range Relevant(lines) {
		relevant = append(relevant, lines[i])
	}
	whole := Read(lines)
	if part := Read(relevant); !reflect.DeepEqual(part, whole) {
		t.Errorf("the whole log gives %+v, and its relevant lines give %+v", whole, part)
	}
	return whole
}
