package paths

import (
	"runtime"
	"strings"
	"testing"
)

var linux, windows = Rules{}, Rules{Windows: true, Drive: "D:"}

const rejected = ""

func TestAddress(t *testing.T) {
	tests := []struct {
		rules       Rules
		given, want string
		isPath      bool
	}{
		{linux, "/csi/csi.sock", "/csi/csi.sock", true},
		{linux, "unix:///csi/csi.sock", "/csi/csi.sock", true},
		{linux, "UNIX:///csi/csi.sock", "/csi/csi.sock", true},
		{linux, "unix:/csi/csi.sock", "/csi/csi.sock", true},
		{linux, "unix://csi/csi.sock", "csi/csi.sock", true},
		{linux, "csi.sock", "csi.sock", true},
		{linux, "/link/../a:b#c.sock", "/link/../a:b#c.sock", true},
		{linux, "localhost:10000", "localhost:10000", false},
		{linux, "[::1]:10000", "[::1]:10000", false},
		{linux, "tcp://127.0.0.1:10000", "127.0.0.1:10000", false},
		{linux, "dns:///driver:10000", "dns:///driver:10000", false},
		{linux, "unix-abstract:csi", "unix-abstract:csi", false},
		{linux, "unix://", rejected, false},
		{linux, "tcp://", rejected, false},
		{linux, "/csi/", rejected, false},
		{linux, "$(HOST):10000", rejected, false},
		{windows, `unix://C:\\csi\\csi.sock`, `C:\csi\csi.sock`, true},
		{windows, `c:/csi/csi.sock`, `c:\csi\csi.sock`, true},
		{windows, `/csi/csi.sock`, `D:\csi\csi.sock`, true},
		{Rules{Windows: true}, `/csi/csi.sock`, `c:\csi\csi.sock`, true},
		{windows, "127.0.0.1:10000", "127.0.0.1:10000", false},
		{windows, `"C:\csi\csi.sock"`, rejected, false},
	}
	for _, test := range tests {
		got, isPath, err := test.rules.Address(test.given)
		if test.want == rejected {
			if err == nil {
				t.Errorf("%+v accepts %q as %q", test.rules, test.given, got)
			}
			continue
		}
		// The library takes the flag's result as its input, so a second pass must change nothing.
		again, _, _ := test.rules.Address(got)
		if got != test.want || again != got || isPath != test.isPath || err != nil {
			t.Errorf("%+v: %q gives %q and then %q, a path: %t, %v; want %q, %t", test.rules, test.given, got, again, isPath, err, test.want, test.isPath)
		}
	}
}

func TestEndpoint(t *testing.T) {
	name := func(bytes int) string { return strings.Repeat("a", bytes) }
	tests := []struct {
		rules       Rules
		given, want string
	}{
		{linux, "unix:///k/csi.sock", "/k/csi.sock"},
		{linux, "/" + name(106), "/" + name(106)},
		{linux, "unix:///" + name(106), "/" + name(106)},
		{linux, "/" + name(107), rejected},
		{linux, "/" + name(105) + "é", rejected},
		{linux, "/k/100%.sock", rejected},
		{linux, "localhost:10000", rejected},
		{windows, "/k/csi.sock", `c:\k\csi.sock`},
		// The limit is on the normalized form, which may be shorter or longer.
		{windows, `C:\\k\\` + name(102), `C:\k\` + name(102)},
		{windows, "/" + name(105), rejected},
	}
	for _, test := range tests {
		if got, err := test.rules.Endpoint(test.given); got != test.want || (err != nil) != (test.want == rejected) {
			t.Errorf("%+v: %q gives %q, %v; want %q", test.rules, test.given, got, err, test.want)
		}
	}
}

func TestIsVisibleIn(t *testing.T) {
	tests := []struct {
		rules       Rules
		dir, socket string
		want        bool
	}{
		{linux, "/reg", "/reg/a.sock", true},
		{linux, "/reg/", "/reg/sub//a.sock", true},
		{linux, "/", "/a.sock", true},
		{linux, "/reg", "/reg/.a.sock", false},
		{linux, "/reg", "/registry/a.sock", false},
		{linux, "/reg", "/REG/a.sock", false},
		{windows, `C:\reg`, `c:\REG\a.sock`, true},
		{windows, `C:\reg`, `D:\reg\a.sock`, false},
	}
	for _, test := range tests {
		if got := test.rules.IsVisibleIn(test.dir, test.socket); got != test.want {
			t.Errorf("%s is visible in %s: %t, want %t", test.socket, test.dir, got, test.want)
		}
	}
}

func TestForTakesTheDriveOfTheWorkingDirectory(t *testing.T) {
	if got := For("linux"); got != linux {
		t.Errorf("the rules for Linux are %+v", got)
	}
	if got := For("windows"); !got.Windows || strings.HasSuffix(got.Drive, ":") != (runtime.GOOS == "windows") {
		t.Errorf("on %s the rules for Windows are %+v", runtime.GOOS, got)
	}
}

func TestSpellingsOfOneEndpoint(t *testing.T) {
	const endpoint = `C:\var\lib\kubelet\plugins\disk\csi.sock`
	for other, same := range map[string]bool{
		`\var\lib\kubelet\plugins\disk\csi.sock`:    true,
		`c:\var\lib\kubelet\plugins\DISK\\csi.sock`: true,
		`/var/lib/kubelet/plugins/disk/csi.sock`:    true,
		`D:\var\lib\kubelet\plugins\disk\csi.sock`:  false,
	} {
		if rules := (Rules{Windows: true}); (rules.Canonical(other) == rules.Canonical(endpoint)) != same {
			t.Errorf("%s is the same endpoint: %t", other, !same)
		}
	}
	if linux := (Rules{}); linux.Canonical("/a//B") != "/a/B" {
		t.Errorf("on Linux, /a//B becomes %s", linux.Canonical("/a//B"))
	}
}
