package migrate_test

import (
	"strings"
	"testing"
)

func TestWarningsOfWhatARolloutBreaks(t *testing.T) {
	const (
		cleanup = "breaks the unmounts"
		volumes = `volumes:
        - {name: plugins, hostPath: {path: /var/lib/kubelet/plugins}}
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk}}
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}`
	)
	hook := func(script string) []string {
		return []string{"#driver", `lifecycle: {preStop: {exec: {command: [sh, -c, '` + script + `']}}}
          env: [{name: NAME, value: disk}]
          volumeMounts: [{name: plugins, mountPath: /plugins}, {name: registry, mountPath: /r}]`}
	}
	metadata := func(fields string) []string {
		return []string{"namespace: storage}", "namespace: storage, " + fields + "}"}
	}
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"an ordinary driver":        {},
		"FUSE in another process":   {[]string{"#driver", "args: [--enable-blobfuse-proxy=true, --name=gcsfuse.csi.example]"}, ""},
		"the directory and socket":  {hook("rm -rf /plugins/disk /r/disk-reg.sock"), "removes /plugins/disk, which " + cleanup},
		"the registry's files":      {hook("sleep 1; rm -f /r/*"), cleanup},
		"a directory by a variable": {hook(`rm -rf "/plugins/${NAME}/"`), cleanup},
		"the directory's files":     {hook("rm -rf /plugins/disk/*"), cleanup},
		"only the driver's socket":  {hook("rm -f /plugins/disk/socket"), ""},
		"other files":               {hook("rm -rf /plugins/disk2 /tmp/x && ls /plugins/disk"), ""},
		"an operator's object":      {metadata("uid: a, ownerReferences: [{kind: Driver, name: rbd}]"), "operator of Driver rbd"},
		"one with only a label":     {metadata("uid: a, labels: {longhorn.io/managed-by: longhorn-manager}"), "will revert"},
		"an add-on":                 {metadata("uid: a, labels: {addonmanager.kubernetes.io/mode: Reconcile}"), "will revert"},
		"Helm's object":             {metadata("uid: a, annotations: {meta.helm.sh/release-name: nfs}"), "the Helm release nfs"},
		"the output of a chart":     {metadata("labels: {app.kubernetes.io/managed-by: Helm}"), ""},
		"nobody's object":           {metadata("uid: a"), "kubectl replace"},
	} {
		t.Run(name, func(t *testing.T) {
			mounts := "volumeMounts: [{name: socket, mountPath: /run/csi}, {name: registry, mountPath: /registration}]"
			output, report := convert(t, edit(t, append(c.edits, "#pod", volumes, "#registrar-field", mounts, "#probe-field", mounts)...))
			expectContains(t, report, c.want)
			if count := strings.Count(report, "warning"); count != min(len(c.want), 1) {
				t.Errorf("got %d warnings:\n%s", count, report)
			}
			if _, report := convert(t, output); strings.Contains(report, "warning") {
				t.Errorf("with nothing to roll out, the report is:\n%s", report)
			}
		})
	}
}
