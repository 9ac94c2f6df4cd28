package migrate_test

import (
	"strings"
	"testing"
)

const (
	surge    = "--surge"
	maxSurge = "updateStrategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}"
	uid      = `{"name":"POD_UID","valueFrom":{"fieldRef":{"fieldPath":"metadata.uid"}}}`
	linked   = `"--csi-address=/run/csi/$(POD_UID)-socket","--link-endpoint=/run/csi/socket"`
)

// withSocket returns base with the volumes that a surge update needs, and these edits.
func withSocket(t *testing.T, pairs ...string) string {
	t.Helper()
	const mount = "volumeMounts: [{name: socket, mountPath: /run/csi}]\n          "
	text := edit(t,
		"#pod", "volumes: [{name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk}}, {name: kubelet, hostPath: {path: /var/lib/kubelet}}]\n      #pod",
		"#registrar-field", mount+"#registrar-field", "#probe-field", mount,
		"#driver", `args: ["--endpoint=unix:///csi/socket"]
          volumeMounts: [{name: socket, mountPath: /csi}, {name: kubelet, mountPath: /k, mountPropagation: Bidirectional}]
          #driver`)
	for i := 0; i < len(pairs); i += 2 {
		expectContains(t, text, pairs[i])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func TestSurge(t *testing.T) {
	const endpoint, hostNetwork = "--endpoint=unix:///csi/socket", "hostNetwork: true"
	for name, c := range map[string]conversion{
		"an argument": {
			want: []string{
				`"updateStrategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}}`, `["--endpoint=unix:///csi/$(POD_UID)-socket"],"env":[` + uid,
				`"--kubelet-registration-path=/var/lib/kubelet/plugins/disk/socket"`, `"--driver-in-pod",` + linked + `],"env":[` + uid,
			},
			absent: []string{"warning"},
		},
		"a maxSurge that is there stays": {edits: []string{"#spec", maxSurge}, want: []string{`"maxSurge":"10%"`, linked}},
		"a variable comes after the UID": {
			edits: []string{endpoint, "--endpoint=$(E)", "#driver", "env: [{name: D, value: /csi}, {name: E, value: 'unix:/$(D)/socket'}]"},
			want:  []string{`"env":[` + uid + `,{"name":"D","value":"/csi"},{"name":"E","value":"unix:/$(D)/$(POD_UID)-socket"}]`},
		},
		"a UID that comes too late moves": {
			edits: []string{endpoint, "$(E)", "#driver", "env: [{name: E, value: /csi/socket}, " + uid + "]"},
			want:  []string{`"env":[` + uid + `,{"name":"E","value":"/csi/$(POD_UID)-socket"}]`},
		},
		"a script, through the kubelet's root": {
			edits: []string{endpoint, "rm -f /k/plugins/disk/socket; exec driver -e '/k/plugins/disk/socket'"},
			want:  []string{"rm -f /k/plugins/disk/$(POD_UID)-socket; exec driver -e '/k/plugins/disk/$(POD_UID)-socket'"},
		},
		"a proxy and a client": {
			edits: []string{endpoint, "/csi/socket.internal", "#container", `- {name: proxy, args: [/p/socket, /p/socket.internal], volumeMounts: [{name: socket, mountPath: /p}]}
        - {name: provisioner, args: [--csi-address=/c/socket], volumeMounts: [{name: socket, mountPath: /c}]}`},
			want: []string{`["/csi/$(POD_UID)-socket.internal"]`, `["/p/$(POD_UID)-socket","/p/$(POD_UID)-socket.internal"]`, "=/c/$(POD_UID)-socket"},
		},
		"a client that relies on the default address": {
			edits: []string{"#container", "- {name: provisioner, volumeMounts: [{name: socket, mountPath: /run/csi}]}"},
			want:  []string{`{"name":"provisioner","volumeMounts"`},
		},
		"other files stay": {
			edits: []string{"#driver", "env: [{name: A, value: '/csi/sockets /csi/socket-2 /tmp/socket /k/plugins/other/socket socket'}]"},
			want:  []string{`"/csi/sockets /csi/socket-2 /tmp/socket /k/plugins/other/socket socket"`},
		},
		"a shell expands the UID in a hook": {
			edits: []string{"#driver", "lifecycle: {preStop: {exec: {command: [/bin/sh, -c, rm -f /csi/socket]}}}"},
			want:  []string{`"rm -f /csi/${POD_UID}-socket"`},
		},
		"a read-only mount": {
			edits: []string{"mountPath: /run/csi}", "mountPath: /run/csi, readOnly: true}"}, want: []string{"writable"}, absent: []string{"readOnly"},
		},
		"a driver outside the pod keeps its socket": {
			edits: []string{"volumeMounts: [{name: socket, mountPath: /csi}, {name: kubelet, mountPath: /k, mountPropagation: Bidirectional}]", ""},
			want:  []string{`"maxSurge":1`, "--shutdown-timeout=0s"}, absent: []string{"POD_UID", "driver-in-pod"},
		},
		"Windows stays as it is": {
			edits: []string{"#pod", "os: {name: windows}"}, want: []string{"--surge needs Linux"}, absent: []string{"maxSurge", "POD_UID"},
		},
		"the host's network": {
			edits: []string{"#pod", hostNetwork, "#driver", "readinessProbe: {httpGet: {path: /healthz, port: healthz}}"},
			want: []string{
				`"livenessProbe":{"httpGet":{"path":"/healthz/driver","port":9808}},"name":"driver","volumeMounts"`,
				`"--http-endpoint=:9808"`, `["/registrar","check","live"]`, `["/registrar","check","ready"]`,
			},
			absent: []string{"containerPort", "/readyz"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.flags = []string{surge}
			c.check(t, withSocket(t, c.edits...))
		})
	}
}

func TestMaxSurgeNeedsNoFlag(t *testing.T) {
	for _, pod := range []string{"", "hostNetwork: true"} {
		plain, _ := convert(t, withSocket(t, "#pod", pod))
		output, _ := convert(t, strings.Replace(plain, "#spec", maxSurge, 1))
		expectContains(t, asKubernetesReads(t, output), linked)

		direct, _ := convert(t, withSocket(t, "#pod", pod, "#spec", maxSurge))
		if got, want := asKubernetesReads(t, output), asKubernetesReads(t, direct); got != want {
			t.Errorf("a DaemonSet that was migrated before gives:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestWhatCannotSurgeIsRejected(t *testing.T) {
	const endpoint, hostNetwork = "--endpoint=unix:///csi/socket", "hostNetwork: true"
	for _, c := range []struct {
		want  string
		edits []string
	}{
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "9808}]", "9808}, {containerPort: 9100}]"}},
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "#driver", "env: [{name: METRICS, value: '0.0.0.0:9100'}]"}},
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "#driver", "readinessProbe: {grpc: {port: 9100}}"}},
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "#driver", "command: [driver, --metrics-port, '9100']"}},
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "#driver", "command: [driver, '--http-endpoint=localhost:9100']"}},
		{"driver uses the host port 9100", []string{"#pod", hostNetwork, "#driver", "command: [driver, '--metrics-address=$(POD_IP):9100']"}},
		{"registrar uses the host port 19808", []string{"9808}]", "9808, hostPort: 19808}]"}},
		{"startupProbe of driver needs the host port", []string{"#pod", hostNetwork, "#driver", "startupProbe: {tcpSocket: {port: 9808}}"}},
		{`uses its name "healthz"`, []string{"#pod", hostNetwork, "#object", service("disk", "{port: 80, targetPort: healthz}")}},
		{"runs FUSE", []string{"#driver", "env: [{name: DEVICE, value: /dev/fuse}]"}},
		{"cannot find where the driver", []string{endpoint, "--v=2"}},
		{"cannot find where the driver", []string{endpoint, "/csi/$(F)", "#driver", "env: [{name: F, value: socket}]"}},
		{"cannot find where the driver", []string{endpoint, "--v=2", "#container", "- {name: client, args: [/c/socket], volumeMounts: [{name: socket, mountPath: /c}]}"}},
		{"no volume holds that directory", []string{"plugins/disk}}", "plugins/disk/socket}}", "/run/csi}", "/run/csi/socket}"}},
		{"would have 108 bytes", []string{"///csi/", "///" + strings.Repeat("d", 63) + "/", "mountPath: /csi}", "mountPath: /" + strings.Repeat("d", 63) + "}"}},
		{"POD_UID that is not the pod's UID", []string{"#driver", "env: [{name: POD_UID, value: '1000'}]"}},
		{"startupProbe of driver has the socket's path", []string{"#driver", "startupProbe: {exec: {command: [check, /csi/socket]}}"}},
		{"startupProbe of driver has the socket's path", []string{
			"#driver", "startupProbe: {exec: {command: [sh, -c, check $(E)]}}\n          env: [{name: E, value: /csi/socket}]",
		}},
		{"without that command first", []string{"#driver", "lifecycle: {preStop: {exec: {command: [sh, -c, rm -rf /k/plugins/disk]}}}"}},
		{"driver removes /csi/*ket", []string{"#driver", "lifecycle: {preStop: {exec: {command: [sh, -c, rm -f /csi/*ket]}}}"}},
		{"driver removes /csi/*", []string{"#driver", `command: [sh, -c, 'rm -rf /csi/*; exec driver "$@"', driver]`}},
	} {
		t.Run(c.want, func(t *testing.T) {
			expectError(t, withSocket(t, c.edits...), []string{"--image", image, surge, "--allow-fuse-restart"}, c.want, "neither --surge nor maxSurge")
			expectError(t, withSocket(t, append(c.edits, "#spec", maxSurge)...), []string{"--image", image}, c.want)
		})
	}
	expectError(t, withSocket(t, "#spec", maxSurge, "#pod", "os: {name: windows}"), []string{"--image", image}, "on Windows")
	expectError(t, withSocket(t, "#spec", "updateStrategy: {type: OnDelete}"), []string{"--image", image, surge}, "OnDelete")
	expectError(t, withSocket(t, "DaemonSet", "StatefulSet"), []string{"--image", image, surge}, "only a DaemonSet")
}

func TestUIDIsAddedAboveTheFirstVariableAndItsComment(t *testing.T) {
	const env = "env:\n          # The socket.\n          - name: E\n            value: /csi/"
	output, _ := convert(t, withSocket(t, "#driver", env+"socket"), surge)
	expectContains(t, output, "#object", strings.Replace(env, "\n", `
          - name: POD_UID
            valueFrom:
              fieldRef:
                fieldPath: metadata.uid
`, 1)+"$(POD_UID)-socket\n")
}

// A Deployment's new pod may start on the old pod's node, and must not wait there for the old one to stop.
func TestOnlyARecreatedDeploymentWaitsForItsOwnDriver(t *testing.T) {
	conversion{absent: []string{"driver-in-pod"}}.check(t, withSocket(t, "DaemonSet", "Deployment"))
	conversion{want: []string{"driver-in-pod"}}.check(t, withSocket(t, "DaemonSet", "Deployment", "#spec", "strategy: {type: Recreate}"))
}
