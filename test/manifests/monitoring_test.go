package manifests

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/test/node"
)

const unreachableSidecar = `
apiVersion: v1
kind: Pod
metadata: {name: unreachable}
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - name: registrar
    image: ` + node.BusyboxImage + `
    command: [sleep, "600"]
    ports: [{name: registrar, containerPort: 9808}]
`

func TestPrometheusSeesRegistrationFailAndRecover(t *testing.T) {
	t.Parallel()
	const (
		set   = daemonSet("monitored")
		zone  = "example.com/zone"
		alert = `ALERTS{alertname="RegistrarDriverNotRegistered", daemonset="monitored"}`
		// This panel is empty while our only node is broken.
		healthyNodes = "Nodes that can mount"
		brokenNodes  = "Which nodes cannot mount, and why"
		// This driver has no --startup-taint.
		taintedNodes = "Nodes with a startup taint"
	)
	startPrometheus(t)
	node.Apply(t, unreachableSidecar)
	node.Kubectl(t, "label", "node", node.Name, zone+"=a")
	set.deploy(t, replace(t, render(t, "csi-driver"), "--node-id=$(NODE_NAME)", "--topology="+zone+"=b"))

	firing := awaitData(t, alert+` and ALERTS{alertstate="firing", code="TopologyCollision"}`)[0]
	if firing["node"] != node.Name || firing["driver_name"] != set.driver() || firing["namespace"] != namespace {
		t.Errorf("the alert has the labels %v", firing)
	}
	awaitData(t, `ALERTS{alertname="RegistrarMissing", alertstate="firing", namespace="default"}`)

	queries := dashboardQueries(t)[""]
	for _, expr := range dashboardQueries(t)[monitorRow] { // these have data only with -long
		if _, err := query(expr); err != nil {
			t.Error(err)
		}
	}
	for title, expr := range queries {
		if title == taintedNodes {
			awaitData(t, "absent("+expr+")")
		} else if title != healthyNodes {
			awaitData(t, expr)
		}
	}
	awaitData(t, "("+queries[brokenNodes]+`) and on (node, code) registrar_problem{code="TopologyCollision"}`)

	pod := set.pod(t)
	if pod.Container(t, "registrar").Ready {
		t.Error("the sidecar is ready, so a rollout would carry the fault to the next node")
	}
	_, metrics, err := node.Fetch(pod.URL(t, 9808, "/metrics"), 10*time.Second)
	if err == nil {
		err = pipe(metrics, installed("promtool"), "check", "metrics")
	}
	if err != nil {
		t.Error(err)
	}

	node.Kubectl(t, "label", "node", node.Name, zone+"-")
	awaitData(t, `registrar_registered{daemonset="monitored"} == 1 and on () absent(`+alert+`)`)
	awaitData(t, queries[healthyNodes])
	awaitData(t, "absent(("+queries[brokenNodes]+`) and on (daemonset) up{daemonset="monitored"})`)
	set.awaitRollout(t)
}

const monitorRow = "Stuck objects, from the monitor"

// dashboardQueries returns each panel's query by the titles of its row and of itself, with Grafana's variables filled in.
func dashboardQueries(t *testing.T) map[string]map[string]string {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
	}
	if err := json.Unmarshal([]byte(read(t, manifests+"/monitoring/dashboard.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	// The fallback to zero would pass for data even if the query were wrong.
	fill := strings.NewReplacer("$daemonset", ".*", "$__rate_interval", "1m", " or vector(0)", "")
	row, queries := "", map[string]map[string]string{"": {}}
	for _, panel := range dashboard.Panels {
		if panel.Type == "row" {
			row, queries[panel.Title] = panel.Title, map[string]string{}
			continue
		}
		if len(panel.Targets) != 1 {
			t.Fatalf("the panel %q has %d queries, and this test expects one", panel.Title, len(panel.Targets))
		}
		queries[row][panel.Title] = fill.Replace(panel.Targets[0].Expr)
	}
	return queries
}

func TestAlertsPassTheirUnitTests(t *testing.T) {
	t.Parallel()
	const dir = manifests + "/monitoring/"
	if err := pipe("", installed("promtool"), "test", "rules", dir+"alerts_test.yaml", dir+"monitor-alerts_test.yaml"); err != nil {
		t.Error(err)
	}
}

// The metric has no label for the severity, so the rules name codes. This keeps them in step with the catalog.
func TestNoAlertSelectsAWarning(t *testing.T) {
	t.Parallel()
	alerts := read(t, manifests+"/monitoring/alerts.yaml")
	selectors := regexp.MustCompile(`registrar_problem\{code(=|=~|!~)"(.+?)"\}`).FindAllStringSubmatch(alerts, -1)
	if want := strings.Count(alerts, "registrar_problem"); len(selectors) != want {
		t.Fatalf("only %d of %d selectors were understood", len(selectors), want)
	}
	for _, code := range problem.Codes() {
		selected := slices.ContainsFunc(selectors, func(selector []string) bool {
			return regexp.MustCompile("^("+selector[2]+")$").MatchString(string(code)) != (selector[1] == "!~")
		})
		if entry := problem.Lookup(code); selected == entry.Warning {
			t.Errorf("%s: is only a warning: %t; an alert selects it: %t", code, entry.Warning, selected)
		}
	}
}

func TestEveryAlertLinksToItsSection(t *testing.T) {
	t.Parallel()
	alerts := read(t, manifests+"/monitoring/alerts.yaml")
	guide := read(t, "../../docs/troubleshooting.md")

	links := regexp.MustCompile(`docs/troubleshooting\.md#(\S+)`).FindAllStringSubmatch(alerts, -1)
	if want := strings.Count(alerts, "- alert:"); len(links) != want {
		t.Errorf("%d alerts have %d links", want, len(links))
	}
	for _, link := range links {
		if link[1] == "{{" {
			continue // a link to the problem code, each of which has a section
		}
		heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(link[1], "-", " ") + `$`)
		if !heading.MatchString(guide) {
			t.Errorf("the guide has no heading for #%s", link[1])
		}
	}
}
