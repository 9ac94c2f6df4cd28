//go:build linux

package page

import (
	"fmt"
	"syscall"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const readySince = "model.registrations[0].readySince"

func givesAnOutageOneStart(b *browser, n *node) {
	const shown = `document.querySelector(".since").textContent`
	b.call("Emulation.setTimezoneOverride", object{"timezoneId": "Asia/Tokyo"}, nil)
	defer b.call("Emulation.setTimezoneOverride", object{"timezoneId": ""}, nil)
	b.openHealthy(n)
	n.Restart(func(behavior *sampleplugin.Behavior) { behavior.NotReady = true })
	b.awaitText(".state", "Driver not ready")
	b.awaitText(".since", "Not ready, first noticed at ", "GMT+9")
	start, text := b.eval(readySince), b.eval(shown)

	n.Server.Kill()
	b.awaitText(".state", "Driver down")
	b.expect(shown, text)
	n.Serve(n.Driver)
	b.awaitText(".state", "Driver not ready")
	b.expect(shown, text)
	b.expect(readySince, start)
	b.keep("outage")

	recovery := time.Now()
	n.Driver.Set(func(behavior *sampleplugin.Behavior) { behavior.NotReady = false })
	b.awaitHealthy()
	b.awaitText(".since", "Ready since ", "GMT+9")
	b.expect(fmt.Sprintf("Date.parse(%s) >= %d", readySince, recovery.UnixMilli()), "true")
	b.keep("recovered")

	// The age goes by the node's clock, so a reader's clock that is a day ahead does not change it.
	b.eval("Date.now = () => new Date().getTime() + 24 * 3600e3")
	b.eval("await poll()")
	b.expect(`/^\((\dm )?\d+s\)$/.test(document.querySelector(".age").textContent)`, "true")
	b.expect("[-5, 59, 60, 3725, 90061].map((seconds) => age(new Date(model.nodeTime - 1000 * seconds).toISOString()))", "0s,59s,1m 0s,1h 2m,1d 1h")
}

func namesTheOwner(b *browser, n *node) {
	second := n.secondPod()
	n.startHealthy()
	b.openHealthy(second)
	b.awaitText(".whereabouts", "pod ", "node "+nodeName)
	owner := b.eval("model.registrations[0].pod")
	b.awaitText(".whereabouts", "pod "+owner)

	b.open(n.url())
	b.awaitText(".standby", "The sidecar of the pod "+owner+" has the registration.")
	b.keep("standby")
	testutil.Check(b.t, second.sidecar.Stop())
	b.awaitHealthy()
	b.expect(`document.querySelector(".standby")`, "null")
}

func saysThatItIsStopping(b *browser, n *node) {
	n.startSidecar("--shutdown-timeout=1m")
	b.open(n.url())
	b.awaitHealthy()
	testutil.Check(b.t, syscall.Kill(n.sidecar.PID(), syscall.SIGTERM))
	b.awaitText(".state.waiting", "Stopping")
	b.awaitText(".stopping", "was told to stop at ", "until "+b.eval("clock(model.registrations[0].stopping.until)"))
	b.keep("stopping")
	n.Server.Stop()
	b.awaitText("#offline", "The sidecar was stopping, and no longer answers")
}

func namesThePodThatWasRejected(b *browser, n *node) {
	second := n.secondPod()
	n.startHealthy()
	second.startHealthy()
	b.open(n.url())
	b.awaitText(".standby", second.pod)

	rejection := time.Now()
	n.Kubelet.SetLabel("zone", "a")
	testutil.Check(b.t, n.Kubelet.Restart())
	b.awaitText(".problem", "TopologyCollision")
	n.Server.Stop() // so that the owner withdraws its socket
	b.awaitText(".state", "Rejected")
	b.awaitText(".component.kubelet", "called the pod storage/"+second.pod+" at ")
	b.expect(fmt.Sprintf("Date.parse(model.registrations[0].kubelet.lastContact) >= %d", rejection.UnixMilli()), "true")
	b.keep("rejected")
}

// endsItsHistoryWithThePresentState puts a sidecar in standby twice, so that the second time is counted in an older row.
func endsItsHistoryWithThePresentState(b *browser, n *node) {
	const newestChange = `[...document.querySelectorAll(".event")].find((row) => row.innerText.includes("StateChanged")).querySelector("span").innerText`
	n.Kubelet.Stop()
	n.startSidecar()
	b.open(n.url())
	b.awaitText(".state", "WaitingForKubelet")
	for i := range 2 {
		second := n.secondPod()
		second.startSidecar()
		b.awaitText(".standby", "has the registration socket.")
		b.expect(newestChange, "WaitingForKubelet -> Standby")
		b.awaitText(".history-note", "in that sidecar's history")
		b.keep(fmt.Sprint("history", i))
		testutil.Check(b.t, second.sidecar.Stop())
		b.expect(newestChange, "Standby -> WaitingForKubelet")
	}
	b.awaitText(".event", "WaitingForKubelet -> Standby (2 times")
}

func keepsASilentKubeletThroughATakeover(b *browser, n *node) {
	const stillSilent = `[document.querySelector(".problem h3")?.innerText, document.body.innerText.includes("ProblemCleared")]`
	n.Kubelet.Stop()
	n.startSidecar()
	b.open(n.url())
	b.expect(stillSilent, "KubeletSilent,false")
	second := n.secondPod()
	second.startSidecar()
	b.awaitText(".state", "Standby")
	time.Sleep(3 * time.Second) // a problem counts as cleared after 2 s
	for _, url := range []string{n.url(), second.url()} {
		b.open(url)
		b.expect("location.href", url)
		b.expect(stillSilent, "KubeletSilent,false")
	}
	b.keep("silent")
}
