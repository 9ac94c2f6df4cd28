package migrate_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// base is the manifest that the cases edit. Each marker is a place to add text.
const base = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node, namespace: storage}
spec:
  #spec
  template:
    metadata: {labels: {app: disk}}
    spec:
      #pod
      containers:
        - name: driver
          image: registry.example/disk:v1
          ports: [{name: healthz, containerPort: 9808}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz}}
          #driver
        - name: registrar
          image: registry.example/csi-node-driver-registrar:v2.17.0
          args:
            - --kubelet-registration-path=/var/lib/kubelet/plugins/disk/socket
            #registrar-flag
          #registrar-field
        - name: probe
          image: registry.example/livenessprobe:v2.19.0
          args:
            - --v=2
            #probe-flag
          #probe-field
        #container
---
#object
`

// edit takes pairs of old and new text.
func edit(t *testing.T, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		expectContains(t, base, pairs[i])
	}
	return strings.NewReplacer(pairs...).Replace(base)
}

// asKubernetesReads returns each document as JSON with sorted keys, through the parser of kubectl.
func asKubernetesReads(t *testing.T, manifests string) string {
	t.Helper()
	var all strings.Builder
	for document := range strings.SplitSeq(strings.ReplaceAll(manifests, "\r", ""), "\n---\n") {
		text, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		if string(text) != "null" {
			all.Write(text)
		}
	}
	return all.String()
}

const (
	driverProbe   = "livenessProbe: {httpGet: {path: /healthz, port: healthz}}"
	registrarPort = "- --http-endpoint=:9809"
	limitDriver   = "{kind: CSIDriver, metadata: {name: disk.example.com}, spec: {nodeAllocatableUpdatePeriodSeconds: 10}}"
	controller    = "{kind: Deployment, spec: {template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: a}]}}}}"
)

func service(selector, port string) string {
	return "{kind: Service, metadata: {name: health}, spec: {selector: {app: " + selector + "}, ports: [" + port + "]}}"
}

func podMonitor(endpoint string) string {
	return "{kind: PodMonitor, metadata: {name: scrape}, spec: {podMetricsEndpoints: [{" + endpoint + "}]}}"
}

// A conversion is a run on an edited base.
type conversion struct {
	edits, flags []string
	// want and absent are looked for in the result as JSON, followed by the report.
	want, absent []string
}

func (c conversion) test(t *testing.T) { c.check(t, edit(t, c.edits...)) }

func (c conversion) check(t *testing.T, input string) {
	t.Helper()
	output, report := convert(t, input, c.flags...)
	got := asKubernetesReads(t, output) + "\n" + report
	expectContains(t, got, c.want...)
	for _, text := range c.absent {
		if strings.Contains(got, text) {
			t.Errorf("%q is in:\n%s", text, got)
		}
	}
}

func TestConversions(t *testing.T) {
	for name, c := range map[string]conversion{
		"defaults": {
			want:   []string{`"--http-endpoint=:9808"]`, `{"path":"/healthz/driver","port":9808}`, `[{"containerPort":9808,"name":"registrar"}]`, `"path":"/readyz"`},
			absent: []string{"livenessprobe", `"name":"healthz"`, "probe-timeout", "probe-driver", "warning"},
		},
		"the last of two flags counts": {
			edits: []string{"#probe-flag", "- --health-port=1\n            - -health-port\n            - '9808'"},
			want:  []string{"--http-endpoint=:9808"},
		},
		"a variable means what it did in livenessprobe": {
			edits: []string{
				"#probe-flag", "- $(FLAG)", "#probe-field", "env: [{name: T, value: 7s}, {name: FLAG, value: --probe-timeout=$(T)}]",
				"#registrar-field", "env: [{name: T, value: 1s}]",
			},
			want: []string{`"--probe-timeout=7s"`},
		},
		"IPv6 loopback": {
			edits:  []string{"#probe-flag", "- --http-endpoint=[::1]:9808", "#pod", "hostNetwork: yes"},
			want:   []string{`{"host":"::1","path":"/readyz","port":9808}`},
			absent: []string{`9808,"name":"registrar"`},
		},
		"the kubelet cannot reach loopback in the pod's own network": {
			edits: []string{"#probe-flag", "- --http-endpoint=127.0.0.1:9808", "#registrar-flag", registrarPort, "#registrar-field", "livenessProbe: {httpGet: {path: /healthz, port: 9809}}"},
			want:  []string{`["/registrar","check","live"]`, `["/registrar","check","ready"]`},
		},
		"another container's probe of the registrar's port": {
			edits: []string{"#registrar-flag", registrarPort, "#driver", "readinessProbe: {httpGet: {path: /healthz, port: 9809}}"},
			want:  []string{`"readinessProbe":{"httpGet":{"path":"/healthz","port":9808}}`},
		},
		"the registrar's readiness probe": {
			edits: []string{"#registrar-flag", registrarPort, "#registrar-field", "readinessProbe: {httpGet: {path: /healthz, port: 9809}}"},
			want:  []string{`"readinessProbe":{"httpGet":{"path":"/readyz","port":9808}`},
		},
		"a script may call livenessprobe": {
			edits: []string{driverProbe, "livenessProbe: {exec: {command: [/check.sh]}}"},
			want:  []string{"found no probe that uses probe; a script"},
		},
		"a probe of the driver's own port": {
			edits: []string{"#driver", "readinessProbe: {httpGet: {path: /healthz, port: 8080}}"},
			want:  []string{`{"path":"/healthz","port":8080}`},
		},
		"a probe of livenessprobe's metrics": {
			edits: []string{"path: /healthz", "path: /metrics"},
			want:  []string{`{"path":"/metrics","port":9808}`},
		},
		"a path with no slash and a query": {
			edits: []string{"path: /healthz", "path: 'healthz?verbose'"},
			want:  []string{`{"path":"/healthz/driver","port":9808}`},
		},
		"a UDP port with the same number": {
			edits: []string{"9808}]", "9808}, {containerPort: 9808, protocol: UDP}]"},
			want:  []string{`"ports":[{"containerPort":9808,"protocol":"UDP"}]`},
		},
		"a port that two containers declare": {
			edits:  []string{"#probe-field", "ports: [{containerPort: 9808, hostPort: 19808}]"},
			want:   []string{`"ports":[{"containerPort":9808,"hostPort":19808,"name":"registrar"}]`},
			absent: []string{`"name":"healthz"`},
		},
		"a registrar with a port and no livenessprobe": {
			edits: []string{"livenessprobe:v2.19.0", "other:v1", "#registrar-flag", "- --health-port=9809"},
			want:  []string{`{"path":"/readyz","port":9809}`, `{"path":"/healthz","port":"healthz"}`, "other:v1"},
		},
		"nothing has called the driver's Probe": {
			edits: []string{"livenessprobe:v2.19.0", "other:v1", "#registrar-flag", "- --timeout=10s"},
			want:  []string{`"--probe-timeout=2m"`}, absent: []string{"probe-driver"},
		},
		"the user has turned the Probe off": {
			edits: []string{"livenessprobe:v2.19.0", "other:v1", "#registrar-flag", "- --probe-driver=false"},
			want:  []string{`"--probe-driver=false"`}, absent: []string{"probe-timeout"},
		},
		"a late readiness probe of the open port": {
			edits: []string{
				"livenessprobe:v2.19.0", "other:v1", "#registrar-flag", registrarPort, "#registrar-field",
				"readinessProbe: {tcpSocket: {port: 9809}, initialDelaySeconds: 30}\n          startupProbe: {tcpSocket: {port: 9809}}",
			},
			want:   []string{`"readinessProbe":{"httpGet":{"path":"/readyz","port":9809},"periodSeconds":5,"timeoutSeconds":5}`},
			absent: []string{`"startupProbe"`, "shutdown-timeout"},
		},
		"a sidecar that nothing asks for readiness gets its timeout in writing": {
			edits: []string{"#registrar-field", "readinessProbe: {tcpSocket: {port: 8080}}"},
			want:  []string{`"--shutdown-timeout=25s"`},
		},
		"the token has the Node's name": {
			edits: []string{"#registrar-flag", "- --watch-csinode"}, absent: []string{"NODE_NAME"},
		},
		"the driver's own probe calls it through the sidecar": {
			edits:  []string{"livenessprobe:v2.19.0", "other:v1", "path: /healthz", "path: /healthz/driver"},
			absent: []string{"probe-timeout"},
		},
		"after the two Helm values": {
			edits:  []string{"csi-node-driver-registrar:v2.17.0", "registrar:v1", "livenessprobe:v2.19.0", "registrar:v1-livenessprobe"},
			want:   []string{"/healthz/driver"},
			absent: []string{"v1-livenessprobe"},
		},
		"a driver that registers itself": {
			edits: []string{"csi-node-driver-registrar:v2.17.0", "disk:v1", "#registrar-flag", "- --node-id=a"},
			want:  []string{"livenessprobe:v2.19.0", "is not node-driver-registrar"}, absent: []string{image},
		},
		"a sleep hook needs no program": {
			edits: []string{"#registrar-field", "lifecycle: {preStop: {sleep: {seconds: 2}}}"},
			want:  []string{`{"preStop":{"sleep":{"seconds":2}}}`},
		},
		"a low memory limit": {
			edits: []string{"#registrar-field", "resources: {limits: {memory: 20M}}"},
			want:  []string{"memory limit of 20M; raise it to 30Mi"},
		},
		"a NetworkPolicy names the port": {
			edits: []string{"#object", "{kind: NetworkPolicy, spec: {ingress: [{ports: [{port: healthz}]}]}}"},
			want:  []string{`[{"containerPort":9808,"name":"healthz"}],"readinessProbe"`},
		},
		"a NetworkPolicy has the number of the registrar's port": {
			edits: []string{"#object", "{kind: NetworkPolicy, metadata: {name: in}, spec: {ingress: [{ports: [{port: 9809}]}]}}", "#registrar-flag", registrarPort},
			want:  []string{"NetworkPolicy in names the port 9809, which was removed", "change it to 9808"},
		},
		"a PodMonitor names the registrar's port": {
			edits: []string{"#object", podMonitor("port: old"), "#registrar-flag", registrarPort, "#registrar-field", "ports: [{name: old, containerPort: 9809}]"},
			want:  []string{"PodMonitor scrape names the port old, which was removed"},
		},
		"a PodMonitor has the number of the registrar's port": {
			edits: []string{"#object", podMonitor("portNumber: 9809"), "#registrar-flag", registrarPort},
			want:  []string{"PodMonitor scrape names the port 9809, which was removed"},
		},
		"a PodMonitor uses a name that the new port has": {
			edits:  []string{"#object", podMonitor("port: registrar"), "#registrar-flag", registrarPort, "#registrar-field", "ports: [{name: registrar, containerPort: 9809}]"},
			absent: []string{"warning"},
		},
		"a Service of other pods": {
			edits: []string{"#object", service("other", "{port: 80, targetPort: healthz}")},
			want:  []string{`9808,"name":"registrar"`, `"targetPort":"healthz"`}, absent: []string{"warning"},
		},
		"a Service names the registrar's port": {
			edits: []string{"#object", service("disk", "{port: 80, targetPort: old}"), "#registrar-flag", registrarPort, "#registrar-field", "ports: [{name: old, containerPort: 9809}]"},
			want:  []string{`{"port":80,"targetPort":9808}`},
		},
		"the only CSIDriver asks for limit updates": {
			edits: []string{"#object", limitDriver},
			want:  []string{`"--track-volume-limit=false"`},
		},
		"the user has set the limit flag": {
			edits:  []string{"#object", limitDriver, "#registrar-flag", "- --track-volume-limit"},
			absent: []string{"=false"},
		},
		"the CSIDriver is ambiguous": {
			edits: []string{"#object", limitDriver + "\n---\n{kind: CSIDriver, metadata: {name: nas.example.com}}"},
			want:  []string{"cannot tell which CSIDriver"}, absent: []string{`"--track-volume-limit`},
		},
	} {
		t.Run(name, c.test)
	}
}

func TestServiceOfTwoWorkloadsNeedsOneTarget(t *testing.T) {
	first := edit(t, "#registrar-flag", registrarPort, "#object", service("disk", "{port: 9809}"))
	output, _ := convert(t, edit(t, "#registrar-flag", registrarPort)+first)
	expectContains(t, asKubernetesReads(t, output), `{"port":9809,"targetPort":9808}`)

	otherPort := edit(t, "#registrar-flag", registrarPort, "#probe-flag", "- --health-port=9900")
	expectError(t, otherPort+first, []string{"--image", image}, "Service health", "also selects other pods")
}

func TestEveryKindOfWorkload(t *testing.T) {
	const pod = "spec: {containers: [{name: r, image: a, args: [--kubelet-registration-path=/a.sock]}]}"
	for _, object := range []string{
		"{kind: Pod, " + pod + "}",
		"{kind: PodTemplate, template: {" + pod + "}}",
		"{kind: CloneSet, spec: {template: {" + pod + "}}}",
		"{kind: CronJob, spec: {jobTemplate: {spec: {template: {" + pod + "}}}}}",
		"{kind: DaemonSetList, items: [{spec: {template: {" + pod + "}}}]}",
	} {
		output, _ := convert(t, object)
		expectContains(t, asKubernetesReads(t, output), `"image":"`+image+`"`)
	}
}

func TestUnsafeConversionsAreRejected(t *testing.T) {
	const fromConfigMap = "env: [{name: X, valueFrom: {configMapKeyRef: {name: a, key: b}}}]"
	for want, edits := range map[string][]string{
		`it runs "/bin/sh"`:                            {"#registrar-field", "command: [/bin/sh, -c]"},
		`it runs "sh", so its flags`:                   {"#probe-field", "command: [sh, -c]"},
		`does not accept the argument "--mine"`:        {"#registrar-flag", "- --mine"},
		`does not accept the argument "true"`:          {"#registrar-flag", "- --enable-pprof\n            - 'true'"},
		`"--mine" is not one of livenessprobe`:         {"#probe-flag", "- --mine"},
		"it has no --kubelet-registration-path":        {"--kubelet-registration-path=", "--csi-address="},
		"would not start: --kubelet-registration-path": {"=/var/lib/kubelet", "=var/lib/kubelet"},
		"would not start: --probe-timeout":             {"#probe-flag", "- --probe-timeout=3"},
		"$(X), which the container does not":           {"#registrar-flag", "- --v=$(X)"},
		"$(X), which its env does not define":          {"#probe-flag", "- --health-port=$(X)"},
		`":$(X)" has no fixed port`:                    {"#probe-flag", "- --health-port=$(X)", "#probe-field", fromConfigMap},
		"$(X) has another value":                       {"#probe-flag", "- --probe-timeout=$(X)", "#probe-field", fromConfigMap, "#registrar-field", "env: [{name: X, value: a}]"},
		"--metrics-address":                            {"#probe-flag", "- --metrics-address=:8080"},
		"checks the socket /other.sock":                {"#probe-flag", "- --csi-address=/other.sock"},
		"checks the socket volume b/socket": {
			"#registrar-field", "volumeMounts: [{name: a, mountPath: /run/csi}]", "#probe-field", "volumeMounts: [{name: b, mountPath: /run/csi}]",
		},
		"the same socket as probe":               {"#container", "- {name: second, image: livenessprobe, args: [--health-port=1]}"},
		"postStart hook":                         {"#registrar-field", "lifecycle: {postStart: {exec: {command: [chmod, '777', /csi]}}}"},
		"livenessProbe of driver runs a command": {driverProbe, "livenessProbe: {exec: {command: [check, --port, '9808']}}"},
		"startupProbe of driver runs a command": {
			"#driver", "startupProbe: {exec: {command: [sh, -c, 'curl localhost:$PORT/healthz']}}\n          env: [{name: PORT, value: '9808'}]",
		},
		"after the startupProbe of early": {"#pod", "initContainers: [{name: early, restartPolicy: Always, startupProbe: {httpGet: {path: /healthz, port: 9808}}}]"},
		"no restartPolicy: Always":        {"#pod", "initContainers: [{name: early, args: [--kubelet-registration-path=/a.sock]}]"},
		"resourceFieldRef":                {"#driver", "env: [{name: M, valueFrom: {resourceFieldRef: {containerName: probe}}}]"},
		"also selects other pods":         {"#object", service("disk", "{port: 9809}") + "\n---\n" + controller, "#registrar-flag", registrarPort},
		"unrendered template":             {"/var/lib/kubelet", "{{ .Values.kubeletDir }}"},
	} {
		t.Run(want, func(t *testing.T) {
			// A workload that can be converted must not be printed either.
			input := read(t, "testdata/loopback.yaml") + "---\n" + edit(t, edits...)
			for _, output := range []string{"yaml", "kustomize"} {
				expectError(t, input, []string{"--image", image, "-o", output}, "cannot migrate DaemonSet storage/node: container ", want)
			}
		})
	}
}

func TestNamesStayText(t *testing.T) {
	input := edit(t, "name: node,", `name: "node\e[2J\nerror",`)
	_, report := convert(t, input)
	_, _, err := execute(strings.NewReader(strings.Replace(input, "--v=2", "--mine", 1)), "--image", image)
	if got := report + err.Error(); strings.Contains(got, "\x1b") || strings.Contains(got, "\nerror") {
		t.Errorf("control characters reach the terminal: %q", got)
	}
}
