//go:build linux

// Package page tests the built sidecar's status page in Chromium. It needs no root.
package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/test/process"
)

const markup = `<img src=x onerror="faults.push('ran')"><em>bold</em></script>&amp;`

var longError = strings.Repeat("the request to the instance metadata service timed out; ", 40) + "the last words"

// TestPage shares one browser, since starting it is the slow part.
func TestPage(t *testing.T) {
	b := startBrowser(t)
	binary, err := process.Build(t.TempDir())
	testutil.Check(t, err)
	for name, test := range map[string]func(*browser, *node){
		"follows the registration":                  followsTheRegistration,
		"copies a command":                          copiesACommand,
		"shortens a long error":                     shortensALongError,
		"reads the area and the severity":           readsTheAreaAndTheSeverity,
		"says when the driver or it is down":        saysWhenSomethingIsDown,
		"adds the date after midnight":              addsTheDateAfterMidnight,
		"gives an outage one start":                 givesAnOutageOneStart,
		"names the pod that has the registration":   namesTheOwner,
		"ends its history with the present state":   endsItsHistoryWithThePresentState,
		"keeps a silent kubelet through a takeover": keepsASilentKubeletThroughATakeover,
		"says where the rest of a cut error is":     saysWhereTheRestIs,
		"escapes bidirectional controls":            escapesBidirectionalControls,
		"links to headings that the guide has":      linksToHeadingsOfTheGuide,
		"says that it is stopping":                  saysThatItIsStopping,
		"names the pod that was rejected":           namesThePodThatWasRejected,
		"keeps the selection through retries":       keepsTheSelectionThroughRetries,
		"names the flag that it was given":          namesTheFlagThatItWasGiven,
		"keeps markup as text":                      keepsMarkupAsText,
		"works under a prefix":                      worksUnderAPrefix,
		"enforces its content security rules":       enforcesItsPolicy,
	} {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.resize(1000, 800, 1)
			test(b, newNode(t, binary))
			b.expect("faults", "")
			b.expect(`performance.getEntriesByType("resource").filter(({name}) => !name.startsWith(location.href)).length`, "0")
			b.open("about:blank")
		})
	}
}

func followsTheRegistration(b *browser, n *node) {
	n.Collide()
	n.Server.Stop()
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".to-driver.broken", "✕", "unreachable")
	b.awaitText(".to-kubelet.idle", "no socket yet")
	b.awaitText(".problem", "DriverSocketMissing", n.Endpoint, "Fix: ")
	b.eval("window.sameDocument = true")

	n.restartDriver()
	b.awaitText(".to-kubelet.broken", "✕", "rejected")
	b.awaitText(".to-driver.ok", "✓")
	b.awaitText(".problem", "TopologyCollision", "zone")
	b.expect(`document.querySelector(".problem a").hash`, "#topologycollision")
	b.awaitText(".event small", "ongoing")
	b.click(".kubelet-error button")
	b.awaitText("pre", "detected topology value collision")

	n.Kubelet.DeleteLabel("zone")
	b.awaitHealthy()
	b.awaitText("dl", n.Endpoint, n.Registry, "zone=b")
	b.awaitText(".event", "Rejected -> Registered", "TopologyCollision: ", "until ")
	b.expect("document.title", "Registered · "+testnode.DriverName+" · registrar")
	b.expect("window.sameDocument", "true")
}

func keepsTheSelectionThroughRetries(b *browser, n *node) {
	b.call("Emulation.setTimezoneOverride", object{"timezoneId": "Asia/Tokyo"}, nil)
	defer b.call("Emulation.setTimezoneOverride", object{"timezoneId": ""}, nil)
	n = newNode(b.t, n.binary, func(c *fakekubelet.Config) { c.Release = fakekubelet.From137 })
	n.Collide()
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".attempt", "The kubelet will try again at about ")
	b.eval(`getSelection().selectAllChildren(document.querySelector(".fix"))`)
	const texts = `[getSelection(), document.querySelector(".since").textContent]`
	before := b.eval(texts)
	b.eval(`window.attempts = model.registrations[0].attempts`)
	b.expect(`model.registrations[0].attempts >= attempts + 2`, "true")
	if after := b.eval(texts); after != before || !strings.HasPrefix(before, "Fix: If this began with an update") {
		b.t.Errorf("two retries changed the selection or the start time from %q to %q", before, after)
	}
	b.expect(`document.querySelector(".attempt").innerText.includes(new Date(model.registrations[0].kubelet.nextAttempt).toLocaleTimeString())`, "true")
	b.expect(`document.body.innerText.includes("UTC")`, "false")
}

func namesTheFlagThatItWasGiven(b *browser, n *node) {
	n.Server.Stop()
	n.addressFlag = "--plugin-address"
	n.startSidecar("--plugin-type=DevicePlugin", "--plugin-name=example.com/card")
	b.open(n.url())
	b.awaitText(".fix", "--plugin-address")
}

func copiesACommand(b *browser, n *node) {
	n.Kubelet.Stop()
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".command code", "kubectl exec -n storage "+n.pod, " doctor")
	command := b.eval(`document.querySelector(".command code").textContent`)
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true}, nil)
	b.call("Browser.grantPermissions", object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}}, nil)

	for presses := 0; b.eval("document.activeElement.textContent") != "Copy"; presses++ {
		if presses == 10 {
			b.t.Fatal("the Tab key does not reach the copy button")
		}
		b.press("Tab", 9, "")
	}
	b.eval("await poll()") // the focus stays through an update
	b.press("Enter", 13, "\r")
	b.expect("await navigator.clipboard.readText()", command)

	// A page that is not served from localhost has no clipboard API.
	b.eval(`await navigator.clipboard.writeText("something else")`)
	b.eval(`navigator.clipboard.writeText = undefined`)
	b.press("Enter", 13, "\r")
	b.expect("await navigator.clipboard.readText()", command)
}

func shortensALongError(b *browser, n *node) {
	const timesShown = `document.body.innerText.split("the last words").length - 1`
	n.Driver.Set(func(behavior *sampleplugin.Behavior) { behavior.NodeInfoError = errors.New(longError) })
	n.startSidecar()
	b.resize(360, 640, 1)
	b.open(n.url())
	b.awaitText(".problem", "NodeInfoFailed")
	b.awaitText(".attempt", "The registration socket is withdrawn", "or at ")
	b.keep("phone")
	b.expect(`document.querySelector(".whereabouts").getBoundingClientRect().bottom <= document.querySelector(".chain").getBoundingClientRect().top`, "true")
	b.expect(`document.querySelector(".fix").getBoundingClientRect().bottom <= innerHeight`, "true")
	b.expect(timesShown, "0")
	b.click(".message button")
	b.expect(timesShown, "1")
	b.expect("document.documentElement.scrollWidth <= innerWidth", "true")

	n.Driver.Set(func(behavior *sampleplugin.Behavior) { behavior.NodeInfoError = nil })
	b.awaitHealthy()
	b.expect(timesShown, "0")
	b.click(".event button")
	b.expect(timesShown, "1")
}

// readsTheAreaAndTheSeverity draws statuses that only a real node can cause.
func readsTheAreaAndTheSeverity(b *browser, n *node) {
	b.openHealthy(n)
	draw := func(p api.Problem, selector string) string {
		status, err := json.Marshal(api.Status{
			State: api.Registered, Registered: true, Ready: true, Driver: api.DriverStatus{Reachable: true, Ready: true},
			Problems: []api.Problem{p}, StartupTaints: []api.TaintStatus{{Key: "example.com/not-ready", State: api.TaintPresent}},
		})
		testutil.Check(b.t, err)
		return fmt.Sprintf("[...registration(%s).querySelectorAll(%q)]", status, selector)
	}
	for _, c := range []struct {
		problem api.Problem
		broken  string
	}{
		{problem.New(api.WrongEndpointPath, "m"), "state,to-kubelet,problem"},
		{problem.New(api.TopologyChanged, "m"), "state,to-driver,problem"},
		{problem.New(api.StartupTaintStuck, "m"), "state,problem"},
		{problem.New(api.EndpointInRegistry, "m"), ""},
		{api.Problem{Code: "OfALaterRelease", Area: api.AreaRegistry, Severity: api.SeverityError}, "state,to-kubelet,problem"},
		{api.Problem{Code: "OfALibraryUser"}, "state,problem"},
	} {
		b.expect(draw(c.problem, ".broken")+".map((e) => e.className.split(' ').at(-2))", c.broken)
	}
	b.expect(draw(api.Problem{}, "dd")+".at(-1).textContent", "example.com/not-ready: Present")
}

// lowestContrast is the WCAG contrast ratio of the least readable text, and 0 if any text is faded.
const lowestContrast = `Math.min(...[...document.querySelectorAll("body *")].filter((e) => e.checkVisibility() && e.textContent).map((e) => {
	const luminance = (color) => color.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	let back = e;
	while (getComputedStyle(back).backgroundColor === "rgba(0, 0, 0, 0)") back = back.parentElement;
	const ratio = luminance(getComputedStyle(e).color) / luminance(getComputedStyle(back).backgroundColor);
	return getComputedStyle(e).opacity < 1 ? 0 : Math.max(ratio, 1 / ratio);
}))`

func saysWhenSomethingIsDown(b *browser, n *node) {
	expectSummary := func(label string) {
		b.t.Helper()
		b.expect(`document.querySelector(".state").textContent`, label)
		b.expect("document.title", label+" · "+testnode.DriverName+" · registrar")
		for scheme, dark := range map[string]string{"light": "false", "dark": "true"} {
			b.setColorScheme(scheme)
			b.expect(`getComputedStyle(document.body).backgroundColor.match(/\d+/g).every((channel) => channel < 128)`, dark)
			b.expect(lowestContrast+" >= 4.5", "true")
		}
	}
	b.openHealthy(n)
	expectSummary("Registered")
	n.Server.Stop()
	expectSummary("Driver down")
	testutil.Check(b.t, n.sidecar.Stop())
	expectSummary("Sidecar unreachable")
	b.awaitText("#offline", "The sidecar cannot be reached")

	n.restartDriver()
	n.startSidecar()
	b.awaitHealthy()
}

func addsTheDateAfterMidnight(b *browser, n *node) {
	const hasDate = `document.querySelector(".since").textContent.includes(new RealDate(model.registrations[0].readySince).toLocaleDateString())`
	b.openHealthy(n)
	b.eval(`(window.RealDate = Date, window.Date = class extends RealDate {
		constructor(time = RealDate.now() + 24 * 3600e3) { super(time); }
	})`)
	b.expect(hasDate, "true")
}

func saysWhereTheRestIs(b *browser, n *node) {
	n.Driver.Set(func(behavior *sampleplugin.Behavior) {
		behavior.NodeInfoError = errors.New(strings.Repeat(longError, 3))
	})
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".problem", "NodeInfoFailed", "withdrawn")
	b.expect(`model.events.some(({reason}) => reason === "ProblemChanged")`, "false")
	b.click(".message button")
	b.awaitText(".message", "… [cut at 4 KiB: look for the rest in the log of the kubelet")
	b.click(".kubelet-error button")
	b.awaitText("pre", "… [cut at 4 KiB: look for the rest in the log of the kubelet]")
	b.keep("cut")
}

func escapesBidirectionalControls(b *browser, n *node) {
	const controls, escaped = "a\u202eb\u2067c\u200fd\u061c", `a\u202eb\u2067c\u200fd\u061c`
	const hasControl = `/\p{Bidi_Control}/u.test(document.title + document.body.innerText)`
	n.Driver.Set(func(behavior *sampleplugin.Behavior) { behavior.Name, behavior.VendorVersion = controls, controls })
	n.startSidecar()
	b.open(n.url())
	b.awaitText("h1", escaped)
	b.expect(hasControl, "false")

	n.Restart(func(behavior *sampleplugin.Behavior) {
		behavior.Name, behavior.NodeInfoError = testnode.DriverName, errors.New(controls)
	})
	b.awaitText(".problem", "NodeInfoFailed", escaped)
	b.click(".kubelet-error button")
	b.awaitText("pre", escaped)
	b.expect(hasControl, "false")
	b.keep("bidi")
}

// linksToHeadingsOfTheGuide draws every problem that a sidecar can have, and follows each link that leaves the page.
func linksToHeadingsOfTheGuide(b *browser, n *node) {
	status := api.Status{State: api.Standby}
	for _, code := range problem.Codes() {
		status.Problems = append(status.Problems, problem.New(code, "m"))
	}
	encoded, err := json.Marshal(status)
	testutil.Check(b.t, err)
	b.openHealthy(n)
	links := strings.Fields(b.eval(fmt.Sprintf(`[...document.links, ...registration(%s).querySelectorAll("a")]
		.filter(({origin}) => origin !== location.origin).map(({href}) => href).join(" ")`, encoded)))
	if len(links) <= len(status.Problems) {
		b.t.Fatalf("%d problems and the header have only these links: %q", len(status.Problems), links)
	}
	for _, link := range links {
		_, target, _ := strings.Cut(link, "/blob/main/")
		file, anchor, _ := strings.Cut(target, "#")
		guide, err := os.ReadFile("../../" + file)
		testutil.Check(b.t, err)
		if anchor != "" && !regexp.MustCompile(`(?im)^#+ `+strings.ReplaceAll(anchor, "-", "[- ]")+`$`).Match(guide) {
			b.t.Errorf("%s has no heading for %s", file, link)
		}
	}
}

func keepsMarkupAsText(b *browser, n *node) {
	const injected = `document.querySelectorAll("img, em").length`
	n.Driver.Set(func(behavior *sampleplugin.Behavior) { behavior.Name, behavior.VendorVersion = markup, markup })
	n.startSidecar()
	b.open(n.url())
	b.awaitText("h1", markup)
	b.awaitText(".chain", markup)
	b.expect(injected, "0")

	n.Driver.Set(func(behavior *sampleplugin.Behavior) {
		behavior.Name, behavior.NodeInfoError = testnode.DriverName, errors.New(markup)
	})
	n.restartDriver()
	b.awaitText(".problem", "NodeInfoFailed", markup)
	b.click(".kubelet-error button")
	b.awaitText("pre", markup)
	b.awaitText(".event", "<img src=x")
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
		b.expect(`[...document.querySelectorAll("nav a[id$=json]")].map((a) => a.pathname)`, "/some/prefix"+api.PathRegistrations+",/some/prefix"+api.PathEvents)
	}
}

// enforcesItsPolicy also proves that the other tests would notice a violation.
func enforcesItsPolicy(b *browser, n *node) {
	b.openHealthy(n)
	b.eval(`document.body.append(Object.assign(document.createElement("style"), {textContent: "h1 {display: none}"}))`)
	b.eval(`document.body.innerHTML = "<em>replaced</em>"`)
	b.expect("faults", "style-src-elem,require-trusted-types-for")
	b.awaitText("h1", testnode.DriverName)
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
	b.expect(`document.querySelectorAll(".broken, .kubelet-error, #offline:not([hidden])").length`, "0")
	b.awaitText(".state.ok", "Registered")
}
