package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestCommandFromALogOrAnEvent(t *testing.T) {
	const (
		exec   = "kubectl exec -n kube-system disk-a -c sidecar -- "
		label  = "kubectl label node a example.com/zone=b --overwrite"
		lookUp = `"$(kubectl get pods -A --field-selector metadata.name=disk-a -o jsonpath='{range .items[*]}{.spec.nodeName}{end}')"`
	)
	shown := map[string]string{
		strings.Replace(label, " a ", " "+lookUp+" ", 1):                   label,
		strings.Replace(label, " a ", " other ", 1):                        label,
		"kubectl exec -n " + lookUp + " etcd -c etcd -- /registrar doctor": exec + "/registrar doctor",

		"ls":                      "",
		"kubectl delete node a":   "",
		label + "; ls":            "",
		label + " && ls":          "",
		label + " --server=other": "",
		"kubectl label node a zone=$(ls) --overwrite":  "",
		"kubectl taint node a --all-":                  "",
		"kubectl annotate node a other-":               "",
		exec + "/bin/rm doctor":                        "",
		exec + "/registrar doctor --admin-socket=`ls`": "",
	}
	for _, command := range []string{
		label, label + " && " + exec + "/csi-node-driver-registrar reregister",
		exec + "registrar.exe plugins", exec + "/registrar doctor --admin-socket=/run/admin.sock",
		"kubectl taint node a example.com/agent-not-ready- wait-", "kubectl annotate node a csi.volume.kubernetes.io/nodeid-",
	} {
		shown[command] = command
	}
	s := newAPIServer(t, append(healthy("a"), csiNode("a"))...)
	t.Setenv("KUBECONFIG", s.kubeconfig)
	for command, want := range shown {
		s.logs["disk-a/sidecar"] = fmt.Sprintf("%s command=%q", strings.TrimSpace(problemLine("NodeInfoFailed", "m")), command)
		s.put(event("kube-system/disk-a", "NodeInfoFailed", "m. Fix: Do this. Command: "+command, 0))
		for _, s.denied = range [][]string{nil, {"get pods/log"}} {
			result := run(t, "nodes")
			result.expect(1, "NodeInfoFailed")
			_, rest, _ := strings.Cut(result.output, "Run: ")
			if got, _, _ := strings.Cut(rest, "\n"); got != want {
				t.Errorf("%q is shown as %q, want %q (denied: %v)", command, got, want, s.denied)
			}
		}
	}
}

func TestCommandsSelectTheSameCluster(t *testing.T) {
	const label, exec = "kubectl label node a zone=b --overwrite", "kubectl exec -n kube-system disk-a -c sidecar"
	s := newAPIServer(t, append(healthy("a"), csiNode("a"), appPod("a", usesInline, creating))...)
	s.logs["disk-a/sidecar"] = fmt.Sprintf("%s command=%q", strings.TrimSpace(problemLine("TopologyCollision", "m")), label+" && "+exec+" -- /registrar reregister")
	t.Chdir(filepath.Dir(s.kubeconfig))
	testutil.Check(t, os.Rename(s.kubeconfig, "jane's config"))
	const flags = ` --kubeconfig='jane'\''s config' --context=test`
	for _, command := range []string{"nodes", "why db"} {
		args := append(strings.Fields(command), "--kubeconfig", "jane's config", "--context", "test", "--token", "secret")
		run(t, args...).expect(1, "Run: "+label+flags+" && "+exec+flags+" -- /registrar reregister", "!secret")
		run(t, append(args, "-o", "json")...).expect(1, "--context=test -- /registrar reregister")
	}
}
