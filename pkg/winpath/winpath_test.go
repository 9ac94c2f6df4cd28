package winpath_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/registrar/registrar/pkg/winpath"
)

// accepted lists, for each clean path, other spellings of it.
var accepted = map[string][]string{
	`C:\var\lib\kubelet\plugins\a.example.com\csi.sock`: {
		`C:\\var\\lib\\kubelet\\plugins\\a.example.com\\csi.sock`,
		`C:\\\\var\\\\lib\\\\kubelet\\plugins/a.example.com//csi.sock`,
	},
	`c:\var\lib\kubelet\plugins\a.example.com\csi.sock`: {
		`/var/lib/kubelet/plugins/a.example.com/csi.sock`,
		`\var\lib\kubelet\plugins\a.example.com\csi.sock`,
		`/var/lib/kubelet\plugins\a.example.com\csi.sock`,
		`\\var\\lib\\kubelet\\plugins\\a.example.com\\csi.sock`,
		`//var//lib//kubelet//plugins//a.example.com//csi.sock`,
		`unix://\\var\\lib\\kubelet\\plugins\\a.example.com\\csi.sock`,
	},
	`C:\var\lib\kubelet\plugins_registry`: {`C:\\var\\lib\\kubelet\\plugins_registry\\`, `C:/var/lib/kubelet/plugins_registry/.`},
	`c:\registration`:                     {`/registration`, `\\registration`, `\\registration\`, `/./registration`},
	`C:\csi\csi.sock`: {
		`unix://C:\\csi\\csi.sock`, `unix://C:\csi\csi.sock`, `unix://C:/csi/csi.sock`, `unix:///C:/csi/csi.sock`,
		`unix:C:\csi\csi.sock`, `unix:/C:/csi/csi.sock`, `UNIX://C:\csi\csi.sock`, `unix:\\C:\csi\csi.sock`,
		`/C:/csi/csi.sock`, `C://csi/csi.sock`, `C:\..\..\csi\csi.sock`,
		`\\?\C:\csi\csi.sock`, `\\.\C:\csi\csi.sock`, `\??\C:\csi\csi.sock`, `//?/C:/csi/csi.sock`,
		`\\\\?\\C:\\csi\\csi.sock`, `unix://\\?\C:\csi\csi.sock`,
	},
	`c:\csi\csi.sock`:         {`unix:/csi/csi.sock`, `unix:///csi/csi.sock`, `unix:\csi\csi.sock`, `unix:\\\csi\csi.sock`},
	`D:\k\plugins\a\csi.sock`: {`D:\k\.\plugins\..\plugins\a\csi.sock`},
	`F:\`:                     {`F:`, `F:/`, `F:\\`, `unix://F:`, `\\?\F:`, `F:\a\..`},
	`c:\`:                     {`/`, `\\`, `/..`, `unix:///`},

	// Names that only look like trouble.
	`d:\Program Files (x86)\O'Brien\ CSI.Sock`:      nil,
	`C:\данные\驱动\ドライバー.sock`:                       nil,
	`C:\$Recycle.Bin\100%\a%20%20b\{id}\#1`:         nil,
	`C:\console\com10\com\lpt0\my.nul\.hidden\a..b`: nil,
	`c:\pipe\UNC\unix`:                              {`/pipe/UNC/unix`},
}

// rejected lists paths by a fragment of the error that they get.
var rejected = map[string][]string{
	"is empty":                {``, `unix:`, `unix://`},
	"is relative: start":      {`csi.sock`, `csi\csi.sock`, `.\csi.sock`, `..`, `~/csi.sock`, `@csi`, `unix:csi.sock`, `1:\csi`, `Ç:\csi`, "\uFEFFC:\\csi"},
	"a third slash":           {`unix://csi/csi.sock`, `unix://unix://C:\csi`},
	"a drive's current":       {`C:csi.sock`, `C:varlibkubelet`, `unix://C:csi.sock`, `\\?\C:csi.sock`},
	"network share":           {`\\server\share\csi.sock`, `//server/share`, `\\\\server\\share\\csi.sock`, `\\server\\share\csi.sock`, `\\?\UNC\server\share`, `unix:////server/share`},
	"named pipe":              {`\\.\pipe\csi`, `npipe:////./pipe/csi`, `NPIPE://./pipe/csi`, `//./PIPE/csi`, `\\\\.\\pipe\\csi`, `\\?\pipe\csi`, `unix://\\.\pipe\csi`},
	"a device or a volume":    {`\\.\PhysicalDrive0`, `\\?\Volume{1234}\csi.sock`, `\\?\`, `\\.`},
	"the only scheme":         {`tcp://127.0.0.1:10000`, `file:///C:/csi.sock`, `unix-abstract:csi`, `localhost:10000`},
	"kubelet left unexpanded": {`C:\var\lib\$(DRIVER)\csi.sock`, `$(ADDRESS)`, `unix://$(ADDRESS)`},
	"a $env:VAR variable":     {`$env:CONTAINER_SANDBOX_MOUNT_POINT\csi.sock`, `C:\$Env:DRIVER\csi.sock`},
	"a $VAR variable":         {`$ROOT/csi.sock`, `C:\${DRIVER}\csi.sock`},
	"a %VAR% variable":        {`%SystemDrive%\csi.sock`, `C:\100%\%ProgramFiles(x86)%\csi.sock`},
	"never rendered":          {`{{ .Values.kubelet }}\csi.sock`},
	`what \t means`:           {"C:\\var\\lib\\kubelet\\plugins\topo\\csi.sock"},
	`what \v means`:           {"C:\var"},
	`what \P means`:           {"C:\u2029rogram Files"},
	`what \0 means`:           {"C:\\csi\x00"},
	"U+007F: remove":          {"C:\\csi\x7f"},
	"line break":              {"C:\\csi.sock\n", "C:\\csi.sock\r\n"},
	"not valid UTF-8":         {"C:\\caf\xe9", "C:\\\xed\xa0\x80"},
	"quotation mark":          {`"C:\csi.sock"`, `'C:\csi.sock'`, `C:\csi.sock"`, `unix://"C:\csi.sock"`, `“C:\csi.sock”`},
	"with a space":            {` C:\csi.sock`, `C:\csi.sock `, ` `},
	"Windows forbids":         {`C:\<no value>\csi.sock`, `C:\*.sock`, `C:\a|b`, `unix:///csi.sock?x=1`, `C:\a?\..\csi.sock`},
	"in its middle":           {`C:\var\lib\C:\csi.sock`, `/var/unix:///csi.sock`},
	"alternate data stream":   {`C:\csi.sock:ro`, `C:\csi.sock::$DATA`},
	"final dot or space":      {`C:\csi.`, `C:\csi \csi.sock`, `C:\...\csi.sock`, `\\?\C:\csi.\csi.sock`},
	"reserves for a device":   {`C:\NUL`, `C:\con\csi.sock`, `C:\aux.sock`, `C:\Com1 .tar.gz`, `C:\LPT²`, `/conin$`},
}

func TestSpellings(t *testing.T) {
	for want, spellings := range accepted {
		for _, path := range append(spellings, want) {
			if got, err := winpath.Normalize(path); got != want || err != nil {
				t.Errorf("Normalize(%#q) = %#q, %v; want %#q", path, got, err, want)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for cause, paths := range rejected {
		for _, path := range paths {
			if got, err := winpath.Normalize(path); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("Normalize(%#q) = %#q, %v; want an error with %#q", path, got, err, cause)
			}
		}
	}
}

func TestErrorsQuoteThePath(t *testing.T) {
	for path, want := range map[string]string{
		`a\\b`:                   "path `a\\\\b` is",
		"a`b":                    "path \"a`b\" is",
		"\x1b[2J":                `path "\x1b[2J" contains`,
		"a\u202eb":               `path "a\u202eb" is`,
		strings.Repeat("驱", 999): "path `" + strings.Repeat("驱", 66) + "`... is",
	} {
		if _, err := winpath.Normalize(path); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Normalize(%q) fails with %v; want a start of %q", path, err, want)
		}
	}
}

func TestNormalizeOn(t *testing.T) {
	for _, tc := range []struct{ drive, path, want string }{
		{"D:", `/registration`, `D:\registration`},
		{"d:", `unix:///csi/csi.sock`, `d:\csi\csi.sock`},
		{"D:", `\\var\\lib`, `D:\var\lib`},
		{"D:", `C:\csi`, `C:\csi`},
		{`\\server\share`, `C:\csi`, `C:\csi`},
		{"D:", `csi.sock`, ""},
		{`\\server\share`, `/csi`, ""},
		{`D:\`, `/csi`, ""},
		{"D", `/csi`, ""},
		{"", `/csi`, ""},
	} {
		if got, err := winpath.NormalizeOn(tc.drive, tc.path); got != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("NormalizeOn(%#q, %#q) = %#q, %v; want %#q", tc.drive, tc.path, got, err, tc.want)
		}
	}
}

func ExampleNormalize() {
	fmt.Println(winpath.Normalize(`unix://C:\\csi\\csi.sock`))
	fmt.Println(winpath.Normalize(`/var/lib/kubelet\plugins_registry\`))
	// Output:
	// C:\csi\csi.sock <nil>
	// c:\var\lib\kubelet\plugins_registry <nil>
}
