//go:build linux

// Package page tests the built sidecar's status page in Chromium. It needs no root.
package page

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

const (
	driverName = "disk.example.com"
	nodeName   = "node-1"
	zoneLabel  = "topology.example.com/zone"
	markup     = `<img src=x onerror="faults.push('ran')"><em>bold</em></script>&amp;`
)

// TestPage shares one browser, since starting it is the slow part.
func TestPage(t *testing.T) {
	b := startBrowser(t)
	binary, err := process.Build(t.TempDir())
	testutil.Check(t, err)
	for name, test := range map[string]func(*browser, *node){
		"follows the registration":    followsTheRegistration,
		"marks the broken link":       marksTheBrokenLink,
		"says when it is cut off":     saysWhenItIsCutOff,
		"keeps markup as text":        keepsMarkupAsText,
		"works under a prefix":        worksUnderAPrefix,
		"suits the reader":            suitsTheReader,
		"refuses what is not its own": refusesWhatIsNotItsOwn,
	} {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test(b, newNode(t, binary, sampleplugin.Behavior{Name: driverName, NodeID: nodeName, Topology: map[string]string{zoneLabel: "b"}}))
			b.expect("faults", "")
			b.expect(`performance.getEntriesByType("resource").filter(({name}) => !name.startsWith(location.href)).length`, "0")
			b.open("about:blank")
		})
	}
}

func followsTheRegistration(b *browser, n *node) {
	n.kubelet.SetLabel(zoneLabel, "a")
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".to-driver.broken", "✕", "unreachable")
	b.awaitText(".to-kubelet.idle", "not published")
	b.awaitText(".problem", "DriverSocketMissing", n.endpoint(), "Fix: ")
	b.eval("window.sameDocument = true")

	n.startDriver()
	b.awaitText(".to-kubelet.broken", "✕", "rejected")
	b.awaitText(".to-driver.ok", "✓")
	b.awaitText(".problem", "TopologyCollision", zoneLabel)
	b.expect(`document.querySelector(".problem code").textContent`, "kubectl label node "+nodeName+" "+zoneLabel+"=b --overwrite")
	b.awaitText(".event small", "times")
	b.awaitText("pre", "detected topology value collision")

	n.kubelet.DeleteLabel(zoneLabel)
	b.awaitHealthy()
	b.awaitText("dl", n.endpoint(), n.registry(), nodeName, zoneLabel+"=b")
	b.awaitText(".event:nth-child(-n+3)", "Registered")
	b.expect("document.title", "Registered "+driverName+" · registrar")
	b.expect("window.sameDocument", "true")
}

// marksTheBrokenLink draws states that only a real node can bring about.
func marksTheBrokenLink(b *browser, n *node) {
	b.openHealthy(n)
	for _, c := range []struct{ state, code, want string }{
		{"WaitingForKubelet", "WrongRegistryDir", "link to-kubelet broken"},
		{"WaitingForKubelet", "KubeletSilent", "link to-kubelet broken"},
		{"WaitingForKubelet", "SocketPathTooLong", "link to-kubelet broken"},
		{"Registered", "WrongEndpointPath", "link to-kubelet broken"},
		{"Registered", "DriverSocketDenied", "link to-driver broken"},
		{"Registered", "PortInUse", ""},
	} {
		status := fmt.Sprintf("{state: %q, problems: [{code: %q}], driver: {ready: true}, kubelet: {}}", c.state, c.code)
		b.expect("[...chain("+status+`).querySelectorAll(".broken")].map((e) => e.className)`, c.want)
	}
}

func saysWhenItIsCutOff(b *browser, n *node) {
	b.openHealthy(n)
	testutil.Check(b.t, n.sidecar.Stop())
	b.awaitText("#offline", "The sidecar cannot be reached")
	b.awaitText("h1", driverName)
	n.startSidecar()
	b.awaitHealthy()
}

func keepsMarkupAsText(b *browser, n *node) {
	const injected = `document.querySelectorAll("img, em").length`
	n.driver.Set(func(behavior *sampleplugin.Behavior) { behavior.Name, behavior.VendorVersion = markup, markup })
	n.startDriver()
	n.startSidecar()
	b.open(n.url())
	b.awaitText("h1", markup)
	b.awaitText(".chain", markup, "invalid name")
	b.expect(injected, "0")

	n.driverServer.Stop()
	n.driver.Set(func(behavior *sampleplugin.Behavior) {
		behavior.Name, behavior.NodeInfoError = driverName, errors.New(markup)
	})
	n.startDriver()
	b.awaitText("pre", markup)
	b.awaitText(".problem", "NodeInfoFailed", markup)
	b.awaitText("#events", markup)
	b.expect(injected, "0")
}

func worksUnderAPrefix(b *browser, n *node) {
	n.startHealthy()
	proxy := httptest.NewServer(http.StripPrefix("/some/prefix", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.address})))
	b.t.Cleanup(proxy.Close)
	for _, path := range []string{"/some/prefix/", "/some/prefix"} {
		b.open(proxy.URL + path)
		b.expect("location.pathname", path)
		b.awaitHealthy()
	}
}

func suitsTheReader(b *browser, n *node) {
	b.openHealthy(n)
	for scheme, dark := range map[string]string{"light": "false", "dark": "true"} {
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
		b.expect(`getComputedStyle(document.body).backgroundColor.match(/\d+/g).every((channel) => channel < 128)`, dark)
	}
	b.call("Emulation.setDeviceMetricsOverride", object{"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.expect("document.documentElement.scrollWidth <= 360", "true")
	b.call("Emulation.clearDeviceMetricsOverride", nil, nil)
}

// refusesWhatIsNotItsOwn also proves that the other tests would notice a violation.
func refusesWhatIsNotItsOwn(b *browser, n *node) {
	b.openHealthy(n)
	b.eval(`document.body.append(Object.assign(document.createElement("style"), {textContent: "h1 {display: none}"}))`)
	b.eval(`document.body.innerHTML = "<em>replaced</em>"`)
	b.expect("faults", "style-src-elem,require-trusted-types-for")
	b.awaitText("h1", driverName)
	b.eval("faults = []")
}

func (b *browser) openHealthy(n *node) {
	b.t.Helper()
	n.startHealthy()
	b.open(n.url())
	b.awaitHealthy()
}

func (b *browser) awaitHealthy() {
	b.t.Helper()
	b.expect(`document.querySelectorAll(".link.ok").length`, "2")
	b.expect(`document.querySelectorAll(".broken, pre, #offline:not([hidden])").length`, "0")
	b.awaitText(".state.ok", "Registered")
}

// expect waits until a JavaScript expression has a value.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	await(b.t, func() error {
		if got := b.eval(expression); got != want {
			return fmt.Errorf("%s is %q, want %q", expression, got, want)
		}
		return nil
	})
}

// awaitText waits until the visible elements that match a selector hold every part.
func (b *browser) awaitText(selector string, parts ...string) {
	b.t.Helper()
	await(b.t, func() error {
		got := b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent)", selector))
		for _, part := range parts {
			if !strings.Contains(got, part) {
				return fmt.Errorf("%s lacks %q in %q. The page says:\n%s", selector, part, got, b.eval("document.body.innerText"))
			}
		}
		return nil
	})
}
