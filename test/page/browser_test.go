//go:build linux

package page

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// timeout is long because Chromium starts slowly beside a compiler.
const timeout = time.Minute

// browser is one tab of a headless Chromium, driven over the DevTools pipe, which needs no library.
type browser struct {
	t       *testing.T
	input   *os.File
	output  *os.File
	replies *bufio.Reader
	lastID  int
	session string
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+testutil.Dir(t),
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // as root it does not start otherwise
	}
	theirInput, input, err := os.Pipe()
	testutil.Check(t, err)
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	testutil.Check(t, err)
	defer theirOutput.Close()
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testutil.Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // with its helpers
		_, _, _ = cmd.Wait(), input.Close(), output.Close()
	})

	b := &browser{t: t, input: input, output: output, replies: bufio.NewReader(output)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Page.enable", nil, nil)
	b.call("Page.addScriptToEvaluateOnNewDocument", object{"source": `
		window.faults = [];
		addEventListener("securitypolicyviolation", (event) => faults.push(event.effectiveDirective));
		addEventListener("error", (event) => faults.push(event.message));
		addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));`}, nil)
	return b
}

// call sends a command and skips events until its reply comes. Messages end with a zero byte.
func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.lastID++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.lastID, method, params, b.session})
	testutil.Check(b.t, err)
	_, err = b.input.Write(append(command, 0))
	testutil.Check(b.t, err)

	testutil.Check(b.t, b.output.SetReadDeadline(time.Now().Add(timeout)))
	var reply struct {
		ID            int
		Result, Error json.RawMessage
	}
	for reply.ID != b.lastID {
		message, err := b.replies.ReadBytes(0)
		testutil.Check(b.t, err)
		testutil.Check(b.t, json.Unmarshal(bytes.TrimSuffix(message, []byte{0}), &reply))
	}
	if reply.Error != nil {
		b.t.Fatalf("%s: %s", method, reply.Error)
	}
	if result != nil {
		testutil.Check(b.t, json.Unmarshal(reply.Result, result))
	}
}

func (b *browser) open(url string) { b.call("Page.navigate", object{"url": url}, nil) }

// eval returns the value of a JavaScript expression as text, or else its exception.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result struct{ Value, Description string }
	}
	b.call("Runtime.evaluate", object{"expression": "(async () => String(" + expression + "))()", "awaitPromise": true}, &reply)
	return reply.Result.Value + reply.Result.Description
}

// expect waits until a JavaScript expression has a value.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	testutil.Await(b.t, timeout, func() error {
		if got := b.eval(expression); got != want {
			return fmt.Errorf("%s is %q, want %q", expression, got, want)
		}
		return nil
	})
}

// awaitText waits until the visible elements that match a selector contain every part.
func (b *browser) awaitText(selector string, parts ...string) {
	b.t.Helper()
	testutil.Await(b.t, timeout, func() error {
		got := b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent)", selector))
		for _, part := range parts {
			if !strings.Contains(got, part) {
				return fmt.Errorf("%s lacks %q in %q. The page says:\n%s", selector, part, got, b.eval("document.body.innerText"))
			}
		}
		return nil
	})
}

// press sends a key as a user would.
func (b *browser) press(key string, code int, text string) {
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text}, nil)
	b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code}, nil)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("document.querySelector(%q).click()", selector), "undefined")
}

func (b *browser) resize(width, height int, scale float64) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": scale, "mobile": false}, nil)
}

func (b *browser) setColorScheme(scheme string) {
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}
