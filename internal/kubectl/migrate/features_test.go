package migrate_test

import (
	"slices"
	"strings"
	"testing"
)

const (
	metrics = "--metrics-port=9900"
	taint   = "--startup-taint=disk.example.com/not-ready"
	// noLivenessprobe turns livenessprobe into another program.
	noLivenessprobe = "other:v1"
	ownAccount      = "serviceAccountName: disk"
	accountObject   = "{kind: ServiceAccount, metadata: {name: disk, namespace: storage}}\n---\n"
)

var allFeatures = []string{metrics, "--emit-events", "--watch-csinode", taint, "-n", "storage"}

// roleOfAccount defines the account disk, with one rule for the whole cluster.
func roleOfAccount(rule string) string {
	return accountObject + `{kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: [""], ` + rule + "}]}\n---\n" + binding("r", "disk")
}

func binding(role, account string) string {
	return "{kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {name: " + role + "}, " +
		"subjects: [{kind: ServiceAccount, namespace: storage, name: " + account + "}]}"
}

func TestMetricsPort(t *testing.T) {
	const loopback = "- --http-endpoint=localhost:9808"
	for name, c := range map[string]conversion{
		"no port": {
			edits: []string{"livenessprobe:v2.19.0", noLivenessprobe},
			want: []string{
				`"--http-endpoint=:9900"`, `[{"containerPort":9900,"name":"registrar"}]`, `{"path":"/readyz","port":9900}`, `"port":"healthz"`,
			},
		},
		"a port that is reachable stays": {
			want: []string{`[{"containerPort":9808,"name":"registrar"}]`, "can already reach the port 9808"}, absent: []string{"9900", "warning"},
		},
		"the registrar's own port gets the name": {
			edits: []string{
				"livenessprobe:v2.19.0", noLivenessprobe, "#registrar-flag", registrarPort,
				"#registrar-field", "ports: [{name: own, containerPort: 9809}]\n          livenessProbe: {httpGet: {path: /healthz, port: own}}",
			},
			want: []string{`[{"containerPort":9809,"name":"registrar"}]`, `{"path":"/healthz","port":9809}`}, absent: []string{`"own"`},
		},
		"a name that a Service uses stays": {
			edits: []string{"#object", service("disk", "{port: 80, targetPort: healthz}")},
			want:  []string{`[{"containerPort":9808,"name":"healthz"}]`, "scrape it by that name"},
		},
		"a loopback port moves with its probes": {
			edits: []string{"#probe-flag", loopback, "#pod", "hostNetwork: true", "path: /healthz,", "host: localhost, path: /healthz,"},
			want: []string{
				`"--http-endpoint=:9900"`, `{"host":"localhost","path":"/healthz/driver","port":9900}`,
				`"ports":[{"containerPort":9900,"name":"registrar"}]`,
			},
			absent: []string{`":9808`, `:9808"`},
		},
		"a loopback port opens under its own number": {
			edits: []string{"#probe-flag", loopback, driverProbe, "livenessProbe: {exec: {command: [curl, 'localhost:9808/healthz']}}"},
			flags: []string{"--metrics-port=9808"},
			want:  []string{`"--http-endpoint=:9808"`, `[{"containerPort":9808,"name":"registrar"}]`, "localhost:9808/healthz/driver"},
		},
	} {
		c.flags = append([]string{metrics}, c.flags...)
		c.absent = append(c.absent, "ServiceAccount", "token")
		t.Run(name, c.test)
	}
}

func TestPermissions(t *testing.T) {
	const policy, toleration = "ValidatingAdmissionPolicyBinding", `{"key":"disk.example.com/not-ready","operator":"Exists"}`
	for name, c := range map[string]conversion{
		"Events need no namespace, and nothing cluster-wide": {
			edits: []string{", namespace: storage", ""}, flags: []string{"--emit-events"},
			want: []string{
				`"--emit-events"`, `"rules":[{"apiGroups":[""],"resources":["events"],"verbs":["create","patch"]}]`,
				`"subjects":[{"kind":"ServiceAccount","name":"node-registrar"}]`, `"automountServiceAccountToken":false`,
			},
			absent: []string{"Cluster", "namespace", "NODE_NAME", "warning"},
		},
		"the default account is named": {
			edits: []string{"#pod", "serviceAccount: default"}, flags: allFeatures,
			want: []string{`"serviceAccount":"node-registrar","serviceAccountName":"node-registrar"`}, absent: []string{`"default"`, "warning"},
		},
		"-n is for a workload with no namespace": {
			edits: []string{", namespace: storage", ""}, flags: []string{"--watch-csinode", "-n", "given"},
			want: []string{`"name":"node-registrar","namespace":"given"}]`, `"fieldPath":"spec.nodeName"`}, absent: []string{"patch"},
		},
		"and for no other": {
			flags: []string{"--watch-csinode", "-n", "given"},
			want:  []string{`"name":"node-registrar","namespace":"storage"}]`}, absent: []string{"given"},
		},
		"the driver keeps its account and its token": {
			edits: []string{"#pod", "serviceAccount: disk", "#object", roleOfAccount("resources: [nodes], verbs: [get]")}, flags: allFeatures,
			want: []string{policy, toleration, `"name":"disk","namespace":"storage"}]`}, absent: []string{"automount", "node-registrar", "warning"},
		},
		"only the driver's CSIDriver may be read": {
			edits: []string{"#object", limitDriver}, flags: []string{"--watch-csinode"}, want: []string{`"resourceNames":["disk.example.com"]`},
		},
		"every taint is tolerated": {
			edits: []string{"#pod", "tolerations: [{operator: Exists}]"}, flags: []string{taint},
			want: []string{`"tolerations":[{"operator":"Exists"}]`},
		},
		"only one effect is": {
			edits: []string{"#pod", "tolerations: [{operator: Exists, effect: NoExecute}]"}, flags: []string{taint}, want: []string{toleration},
		},
		"keys add up": {
			edits: []string{"#registrar-flag", "- --startup-taint=a\n            - --startup-taint=b"},
			flags: []string{"--startup-taint=c,a", "--startup-taint=d"},
			want:  []string{`"--startup-taint=a","--startup-taint=b,c,d"`, `"resourceNames":["a","b","c","d"]`},
		},
		"a driver that patches Nodes": {
			edits: []string{"#pod", ownAccount, "#object", roleOfAccount("resources: [nodes], verbs: [get, patch]")}, flags: []string{taint},
			want: []string{`"verbs":["list","watch"]`, "may already change every Node", toleration}, absent: []string{policy, "only-remove-taints"},
		},
		"a driver that may do anything": {
			edits: []string{"#pod", ownAccount, "#object", binding("cluster-admin", "disk")}, flags: []string{taint},
			want: []string{"may already change every Node"}, absent: []string{policy, `"rules"`},
		},
		"a driver that patches only the status": {
			edits: []string{"#pod", ownAccount, "#object", roleOfAccount("resources: [nodes/status], verbs: ['*']")}, flags: []string{taint},
			want: []string{policy}, absent: []string{"warning"},
		},
		"another account patches Nodes": {
			edits: []string{"#object", roleOfAccount("resources: [nodes], verbs: [patch]")}, flags: []string{taint},
			want: []string{policy}, absent: []string{"warning"},
		},
		"the key is there already, and the roles are not": {
			edits: []string{"#pod", ownAccount, "#registrar-flag", "- " + taint}, flags: []string{taint}, want: []string{policy, "kubectl auth can-i"},
		},
		"the default account has permissions through a group": {
			edits: []string{"#object", "{kind: ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: Group, name: 'system:serviceaccounts:storage'}]}"},
			flags: []string{"--emit-events"}, want: []string{"node-registrar"}, absent: []string{"automount"},
		},
		"the account is defined elsewhere": {
			edits: []string{"#pod", ownAccount}, flags: []string{taint},
			want: []string{policy, "kubectl auth can-i patch nodes --as=system:serviceaccount:storage:disk"},
		},
		"its role is": {
			edits: []string{"#pod", ownAccount, "#object", accountObject + binding("absent", "disk")}, flags: []string{taint},
			want: []string{policy, "kubectl auth can-i"},
		},
	} {
		t.Run(name, c.test)
	}
}

func TestFeaturesThatCannotWorkAreRejected(t *testing.T) {
	for _, c := range []struct {
		flag, want string
		edits      []string
	}{
		{taint, "add -n NAMESPACE", []string{", namespace: storage", ""}},
		{"--watch-csinode", "add -n NAMESPACE", []string{", namespace: storage", ""}},
		{"--watch-csinode", "it is for CSI drivers", []string{"#registrar-flag", "- --plugin-type=DRAPlugin\n            - --plugin-name=a.example"}},
		{"--emit-events", "has some from ClusterRoleBinding b", []string{"#object", binding("r", "default")}},
		{"--startup-taint=a,b,c,d,e,f,g", "allows 6", nil},
		{taint, "some Nodes by name", []string{
			"#pod", ownAccount, "#object", roleOfAccount("resources: [nodes], resourceNames: [a], verbs: [patch]"),
		}},
		{taint, "several registrars", []string{"#container", "- {name: second, args: [--kubelet-registration-path=/b, --csi-address=/b]}"}},
		{metrics, "driver of DaemonSet storage/node already uses", []string{"9808}]", "9808}, {containerPort: 9900}]"}},
		{metrics, "already uses", []string{"#driver", "args: ['--metrics-address=0.0.0.0:9900']"}},
		{metrics, "already uses", []string{"#driver", "env: [{name: PORT, value: '9900'}]"}},
		{metrics, "already uses", []string{"#driver", "readinessProbe: {grpc: {port: 9900}}"}},
		{metrics, "a of Deployment already uses", []string{
			"#pod", "hostNetwork: true",
			"#object", strings.Replace(controller, "containers: [{", "hostNetwork: true, containers: [{args: [--port=9900], ", 1),
		}},
		{metrics, "surge update", []string{"#pod", "hostNetwork: true", "#spec", "updateStrategy: {rollingUpdate: {maxSurge: 1}}"}},
		{metrics, "use --metrics-port=9808", []string{
			"#probe-flag", "- --http-endpoint=localhost:9808", driverProbe, "livenessProbe: {exec: {command: [curl, 'localhost:9808/healthz']}}",
		}},
	} {
		t.Run(c.want, func(t *testing.T) { expectError(t, edit(t, c.edits...), []string{"--image", image, c.flag}, c.want) })
	}
}

func TestFeaturesCanBeAddedOneByOne(t *testing.T) {
	manifests, _ := convert(t, edit(t, "livenessprobe:v2.19.0", noLivenessprobe))
	for _, flag := range []string{"--emit-events", taint, metrics, "--startup-taint=second", "--watch-csinode"} {
		manifests, _ = convert(t, manifests, flag)
	}
	if again, _ := convert(t, manifests, allFeatures...); again != manifests {
		t.Errorf("all flags together give:\n%s\nwant no change to:\n%s", again, manifests)
	}
	expectContains(t, manifests, "--startup-taint=disk.example.com/not-ready,second", "resourceNames: [second]", "--http-endpoint=:9900")
	for _, once := range []string{"\nkind: ServiceAccount\n", "\nkind: ValidatingAdmissionPolicy\n", "serviceAccountToken:", "name: NODE_NAME"} {
		if count := strings.Count(manifests, once); count != 1 {
			t.Errorf("%q is there %d times", once, count)
		}
	}
}

func TestMetricsPortGivesTheSameResultInASecondRun(t *testing.T) {
	for _, edits := range [][]string{
		{"livenessprobe:v2.19.0", noLivenessprobe},
		{"#probe-flag", "- --http-endpoint=localhost:9808"},
		{"#probe-flag", "- --http-endpoint=localhost:9808", "#pod", "hostNetwork: true"},
	} {
		once, _ := convert(t, edit(t, edits...), metrics)
		plain, _ := convert(t, edit(t, edits...))
		twice, _ := convert(t, plain, metrics)
		if asKubernetesReads(t, twice) != asKubernetesReads(t, once) || strings.Contains(twice, "exec") {
			t.Errorf("two runs give:\n%s\nwant, with no exec probe:\n%s", twice, once)
		}
	}
}

func TestWorkloadsOfOneAccountShareItsObjects(t *testing.T) {
	first := edit(t, "#pod", ownAccount)
	output, _ := convert(t, accountObject+first+strings.Replace(first, "name: node,", "name: twin,", 1), allFeatures...)
	var kinds []string
	for line := range strings.Lines(output) {
		if kind, found := strings.CutPrefix(line, "kind: "); found {
			kinds = append(kinds, strings.TrimSpace(kind))
		}
	}
	// The policy is applied before the permission that it limits, and all of them before the pods that need them.
	if want := strings.Fields(`Role RoleBinding ClusterRole ClusterRoleBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
		ClusterRole ClusterRoleBinding DaemonSet DaemonSet`); !slices.Equal(kinds, want) {
		t.Errorf("got the objects %q, want %q", kinds, want)
	}
}

func TestDriversOnTheHostNetworkCannotShareAPort(t *testing.T) {
	first := edit(t, "#pod", "hostNetwork: true", "livenessprobe:v2.19.0", noLivenessprobe)
	twin := strings.NewReplacer("name: node,", "name: twin,", "/var/lib/kubelet", "/k0s").Replace(first)
	convert(t, first+twin, metrics) // the same driver, for other nodes
	other := strings.Replace(twin, "plugins/disk", "plugins/files", 1)
	expectError(t, first+other, []string{"--image", image, metrics}, "migrate each driver by itself")
}

func TestRolesThatComeLaterRevealABlockingPolicy(t *testing.T) {
	output, _ := convert(t, edit(t, "#pod", ownAccount), taint)
	_, report := convert(t, output+"\n---\n"+roleOfAccount("resources: [nodes], verbs: [patch]"), taint)
	expectContains(t, report, "blocks the driver", "registrar-startup-taint.storage.disk")
}

func TestPatchesMayOnlyAddObjects(t *testing.T) {
	output, _ := convert(t, base, "--emit-events")
	_, workload, _ := strings.Cut(output, "apiVersion: apps/v1\n")
	patches, _, err := execute(strings.NewReader(workload), "--image", image, "--emit-events", "-o", "kustomize")
	if err != nil {
		t.Fatal(err)
	}
	expectContains(t, asKubernetesReads(t, patches), `{"configMapGenerator":[{"name":"role.storage.`, "value: RoleBinding")
}

func TestPolicyIsTheOneInTheManifests(t *testing.T) {
	shipped := read(t, "../../../manifests/components/startup-taint/policy.yaml")
	expectContains(t, strings.ReplaceAll(shipped, "\n  ", "\n"), "\nspec:\n"+read(t, "taintpolicy.yaml")+"---\n")
}
