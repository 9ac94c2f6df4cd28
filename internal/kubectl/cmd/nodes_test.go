package cmd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestNodes(t *testing.T) {
	const down = `status: {conditions: [{type: Ready, status: Unknown, message: Kubelet stopped posting node status.}]}`
	unregistered := csiNode("b")
	for name, test := range map[string]struct {
		objects []string // added to a cluster where the driver works on a and b
		logs    map[string]string
		denied  []string
		args    []string
		status  int
		texts   []string
	}{
		"healthy":       {texts: []string{"DRIVER READY WORKLOAD disk.example.com 2/2 kube-system/disk"}},
		"windows node":  {objects: []string{nodeObject("c", "windows", "")}, args: []string{"--all"}, texts: []string{"2/2", "c Excluded <none>", "a Ready kube-system/disk-a"}},
		"control plane": {objects: []string{taintedNode("c", "node-role.kubernetes.io/control-plane")}, texts: []string{"2/2"}},
		"cordoned":      {objects: []string{taintedNode("b", "node.kubernetes.io/unschedulable")}, texts: []string{"2/2"}},
		"windows node that needs the driver": {
			objects: []string{nodeObject("c", "windows", ""), appPod("c", usesClaim, creating), boundClaim, diskVolume},
			status:  1, texts: []string{"2/3", "on c: DriverPodMissing", "kubernetes.io/os=linux", "needed by the pod shop/db"},
		},
		"taint": {objects: []string{taintedNode("c", "gpu")}, status: 1, texts: []string{"2/3", "on c: DriverPodMissing", "does not tolerate the taint gpu=true:NoSchedule"}},
		"pod cannot be created": {
			objects: []string{nodeObject("c", "linux", ""), csiNode("c", disk), event("kube-system/disk", "FailedCreate", "violates PodSecurity", 0)},
			status:  1, texts: []string{"on c: DriverPodMissing", "violates PodSecurity"},
		},
		"pod is not scheduled": {
			objects: []string{strings.Replace(diskPod("b", `{phase: Pending, conditions: [{type: PodScheduled, status: "False", message: Insufficient cpu}]}`), "nodeName: b",
				"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [b]}]}]}}}", 1)},
			status: 1, texts: []string{"on b: DriverPodNotRunning", "Insufficient cpu"},
		},
		"node is down": {objects: []string{nodeObject("b", "linux", down)}, status: 1, texts: []string{"on b: KubeletSilent", "stopped posting"}},
		"one cause on two nodes": {
			objects: []string{csiNode("a"), unregistered},
			logs: map[string]string{
				"disk-a/sidecar": problemLine("NodeInfoFailed", "no route from 10.0.0.9 to the metadata"),
				"disk-b/sidecar": problemLine("NodeInfoFailed", "no route from 10.0.0.10 to the metadata"),
			},
			status: 1, texts: []string{"0/2", "disk.example.com on a, b: NodeInfoFailed for 12m No route from 10.0.0.9 to the metadata. Fix: Do this."},
		},
		"two nodes need different labels": {
			objects: []string{csiNode("a"), unregistered},
			logs: map[string]string{
				"disk-a/sidecar": rejectionLine(strings.NewReplacer(`"a"`, `"east-1a"`, `"b"`, `"east-1b"`).Replace(collision)),
				"disk-b/sidecar": rejectionLine(strings.NewReplacer(`"a"`, `"east-1a"`, `"b"`, `"east-1c"`).Replace(collision)),
			},
			status: 1, texts: []string{"kubectl label node a example.com/zone=east-1b", "kubectl label node b example.com/zone=east-1c"},
		},
		"upstream is crashing": {
			objects: []string{unregistered, diskPod("b", crashing("sidecar"))}, logs: map[string]string{"disk-b/sidecar": rejectionLine(collision)},
			status: 1, texts: []string{"on b: TopologyCollision", "kubectl label node b example.com/zone=b"},
		},
		"sidecar does not know its node": {
			objects: []string{unregistered},
			logs:    map[string]string{"disk-b/sidecar": fmt.Sprintf("\"The kubelet rejected the plugin\" kubeletError=%q\n", collision) + problemLine("TopologyCollision", "m")},
			status:  1, texts: []string{"on b: TopologyCollision for 12m", "Run: kubectl label node b example.com/zone=b"},
		},
		"upstream has just restarted": {
			objects: []string{unregistered, diskPod("b", "{phase: Running, containerStatuses: [{name: sidecar, state: {running: {}}, lastState: {terminated: {exitCode: 1}}}]}")},
			logs:    map[string]string{"disk-b/sidecar/previous": rejectionLine(collision)},
			status:  1, texts: []string{"on b: TopologyCollision"},
		},
		"driver and sidecar are crashing": {
			objects: []string{diskPod("b", crashing("sidecar", "driver"))}, logs: map[string]string{"disk-b/driver": "no credentials\n"},
			status: 1, texts: []string{"on b: DriverPodNotRunning", "container driver", "no credentials", "kubectl logs -n kube-system disk-b -c driver"},
		},
		"not ready": {
			objects: []string{diskPod("b", notReady)}, logs: map[string]string{"disk-b/sidecar": problemLine("DriverSocketRefused", "nothing listens")},
			status: 1, texts: []string{"on b: DriverSocketRefused"},
		},
		"port is in use": {
			objects: []string{diskPod("b", notReady)}, logs: map[string]string{"disk-b/sidecar": problemLine("PortInUse", "m") + problemLine("AttachFailed", "m")},
			status: 1, texts: []string{"on b: PortInUse"},
		},
		"sidecar crashes with an unrelated problem": {
			objects: []string{diskPod("b", crashing("sidecar"))}, logs: map[string]string{"disk-b/sidecar": problemLine("StartupTaintStuck", "m")},
			status: 1, texts: []string{"on b: DriverPodNotRunning"},
		},
		"sidecar cannot remove the taint": {
			objects: []string{taintedNode("b", disk+"/agent-not-ready")}, logs: map[string]string{"disk-b/sidecar": problemLine("StartupTaintStuck", "m")},
			status: 1, texts: []string{"on b: StartupTaintStuck"},
		},
		"old pod beside its ready replacement": {objects: []string{strings.Replace(diskPod("b", notReady), "disk-b", "disk-old", 1)}, texts: []string{"2/2"}},
		"another name": {
			objects: []string{unregistered}, logs: map[string]string{"disk-b/sidecar": `"Registration Server started" socketPath="/registration/old.example.com-reg.sock"`},
			status: 1, texts: []string{"registers the name old.example.com, not disk.example.com"},
		},
		"startup taint stays": {objects: []string{taintedNode("b", disk+"/agent-not-ready")}, status: 1, texts: []string{"on b: StartupTaintPresent"}},
		"unused CSIDriver":    {objects: []string{csiDriver("efs.example.com", "")}, texts: []string{"efs.example.com 0/0 <none>", "(warning): DriverNotInstalled"}},
		"unknown driver":      {args: []string{"--driver", "tape.example.com"}, status: 1, texts: []string{"DriverNotInstalled", "!" + disk}},
		"driver outside Kubernetes": {
			objects: []string{csiNode("b", disk, "host.example.com")}, texts: []string{"host.example.com 1/1 <none>"},
		},
		"no logs, but Events": {
			objects: []string{unregistered, event("kube-system/disk-b", "WrongRegistryDir", "it is an emptyDir. Fix: Mount it. Command: ls", time.Minute)}, denied: []string{"get pods/log"},
			status: 1, texts: []string{"on b: WrongRegistryDir", "Fix: Mount it.", "!Run:", "Missing permission: get pods/log in namespace kube-system"},
		},
		"no CSINodes":   {denied: []string{"list csinodes"}, status: 2, texts: []string{"0/2 (2 unknown)", "list csinodes.storage.k8s.io", "!DriverNot"}},
		"no CSIDrivers": {denied: []string{"list csidrivers"}, status: 2, texts: []string{"2/2", "list csidrivers.storage.k8s.io"}},
		"no pods":       {denied: []string{"list pods"}, status: 2, texts: []string{"list pods", "!DriverPodMissing"}},
		"no DaemonSets": {denied: []string{"list daemonsets"}, status: 2, texts: []string{"2/2 kube-system/disk", "list daemonsets.apps"}},
		"no nodes":      {objects: []string{unregistered}, denied: []string{"list nodes"}, status: 1, texts: []string{"1/2", "on b: DriverNotRegistered", "list nodes"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, append(healthy("a", "b"), test.objects...)...)
			s.logs, s.denied = test.logs, test.denied
			s.runAndReplay(append([]string{"nodes"}, test.args...)...).expect(test.status, test.texts...)
			if test.status == 0 && s.count("/log") > 0 {
				t.Error("a log was read although nothing is wrong")
			}
		})
	}
}

func TestDriverNames(t *testing.T) {
	const registry = "\n  volumes: [{name: dir, hostPath: {path: /var/lib/kubelet/plugins_registry/}}]"
	sidecar := func(dir string) string {
		return "\n  containers: [{name: sidecar, args: [--kubelet-registration-path=/var/lib/kubelet/plugins/" + dir + "/socket]}]"
	}
	for name, test := range map[string]struct {
		spec, log string
		// registered lets the CSINode list the driver.
		registered bool
		want       string
	}{
		"variable": {spec: `
  containers:
    - name: sidecar
      command: [sh, -c, 'exec /registrar -kubelet-registration-path "$(SOCKET)"']
      env: [{name: NAME, value: files.example.com}, {name: SOCKET, value: /var/lib/kubelet/plugins/$(NAME)/csi.sock}]`, want: "files.example.com 0/1"},
		"windows": {spec: `
  containers: [{name: sidecar, args: ['--kubelet-registration-path=C:\\var\\lib\\kubelet\\plugins\\files.example.com\\csi.sock']}]`, want: "files.example.com 0/1"},
		"flag of the driver beats the directory": {spec: `
  containers: [{name: driver, args: [--drivername, files.example.com]}]
  initContainers: [{name: sidecar, restartPolicy: Always, args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]}]`, want: "files.example.com 0/1"},
		"HostProcess pod":               {spec: sidecar("files.example.com") + "\n  securityContext: {windowsOptions: {hostProcess: true}}", want: "files.example.com 0/1"},
		"HostProcess container":         {spec: strings.Replace(sidecar("files.example.com"), "args:", "securityContext: {windowsOptions: {hostProcess: true}}, args:", 1), want: "files.example.com 0/1"},
		"elimination":                   {spec: sidecar("vendor"), registered: true, want: "files.example.com 1/1"},
		"log":                           {spec: sidecar("vendor"), log: "I0102 10:00:00.000000 1 node_register.go:55] Starting Registration Server at: /registration/files.example.com-reg.sock", want: "files.example.com 0/1"},
		"words":                         {spec: sidecar("csi-filesplugin"), want: "files.example.com 0/1"},
		"no object has the name":        {spec: strings.Replace(sidecar("vendor"), "}]", "}, {args: [--driver-name=new.example.com]}]", 1), want: "new.example.com 0/1"},
		"no clue":                       {spec: sidecar("vendor"), want: "<unknown> 0/1 (1 unknown)"},
		"no sidecar":                    {spec: "\n  containers: [{name: driver, env: [{name: DRIVER_NAME, value: files.example.com}], volumeMounts: [{name: dir}]}]" + registry, want: "files.example.com 0/1"},
		"DRA driver":                    {spec: "\n  containers: [{name: driver, args: [--name=gpu.example.com], volumeMounts: [{name: dir}]}]" + registry},
		"DRA driver of the same vendor": {spec: "\n  containers: [{name: driver, image: files-dra-driver, volumeMounts: [{name: dir}]}]" + registry},
		"words, with no sidecar":        {spec: "\n  containers: [{name: driver, image: files-csi, volumeMounts: [{name: dir}]}]" + registry, want: "files.example.com 0/1"},
		"helper":                        {spec: "\n  containers: [{name: helper, args: [--driver=disk.example.com], volumeMounts: [{name: dir}]}]" + registry},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(test.spec, "hostPath") && !strings.Contains(test.spec, "hostProcess") {
				test.spec += "\n  " + socketVolume
			}
			s := newAPIServer(t, append(healthy("a"), csiDriver("files.example.com", ""), daemonSet("second", test.spec, ""), daemonPod("second", "a", test.spec, running))...)
			s.logs["second-a/sidecar"] = test.log
			if test.registered {
				s.put(csiNode("a", disk, "files.example.com"))
			}
			got, text := s.runAndReplay("nodes"), test.want+" kube-system/second"
			if test.want == "" {
				text = "!second"
			}
			got.expect(got.status, text, "disk.example.com 1/1 kube-system/disk files")
		})
	}
}

func TestPodWithSeveralDrivers(t *testing.T) {
	spec := diskContainers + "\n    - {name: second, args: [--kubelet-registration-path=/var/lib/kubelet/csi-plugins/nas.example.com/csi.sock]}"
	s := newAPIServer(t, nodeObject("a", "linux", ""), csiNode("a", disk), daemonSet("all", spec, ""), daemonPod("all", "a", spec, running))
	s.logs["all-a/second"] = problemLine("DriverSocketMissing", "no socket")
	s.run("nodes").expect(1, "disk.example.com 1/1 kube-system/all", "nas.example.com on a: DriverSocketMissing")
}

func TestLargeCluster(t *testing.T) {
	t.Parallel()
	const total, broken = 520, 100
	var names []string
	for i := range total {
		names = append(names, fmt.Sprintf("node-%03d", i))
	}
	s := newAPIServer(t, healthy(names...)...)
	for _, name := range names[total-broken:] {
		s.put(csiNode(name))
		s.logs["disk-"+name+"/sidecar"] = problemLine("NodeInfoFailed", "no credentials on "+name)
	}

	got := s.run("nodes", "-o", "json")
	var report struct {
		Drivers  []report.Driver
		Findings []struct{ Nodes []string }
	}
	testutil.Check(t, json.Unmarshal([]byte(got.output), &report))
	if d := report.Drivers[0]; d.Ready != total-broken || d.Desired != total || len(report.Findings) != 2 || !slices.Equal(report.Findings[0].Nodes, names[total-broken:][:rules.MaxExplained]) {
		t.Errorf("the report is wrong: %s", got.output)
	}
	if reads := s.count("/log"); reads != rules.MaxExplained {
		t.Errorf("%d logs were read, want %d", reads, rules.MaxExplained)
	}
	if s.count("/api/v1/pods?limit") > 0 {
		t.Error("every pod of the cluster was listed")
	}
	s.run("nodes").expect(1, "node-424 and 55 more: NodeInfoFailed", "only 60 of the 100 failing pods")

	// A driver that no DaemonSet explains is looked for among all pods.
	s.put(csiNode(names[0], disk, "solo.example.com"), `
kind: Pod
metadata: {name: solo, namespace: storage}
spec: {nodeName: node-000, `+socketVolume+`, containers: [{name: sidecar, args: [--kubelet-registration-path=/plugins/solo.example.com/csi.sock]}]}
status: `+running)
	s.run("nodes", "--driver", "solo.example.com").expect(0, "solo.example.com 1/1 storage/solo")
}

func TestWait(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, append(healthy("a"), daemonSet("disk", diskContainers, "status: {observedGeneration: 1}"))...)
	s.run("nodes").expect(0, "(updating)")
	s.run("nodes", "--wait", "50ms").expect(1, "1/1 kube-system/disk (updating)")

	s.put(csiNode("a"))
	polls, done := s.count("/version"), make(chan outcome)
	go func() { done <- s.run("nodes", "--wait", "5m") }()
	testutil.Eventually(t, "the plugin has read the broken state", func() bool { return s.count("/api/v1/pods?limit") > polls+1 })
	s.put(healthy("a")...)
	(<-done).expect(0, "1/1", "!updating")

	// Waiting cannot help with a missing permission.
	s = newAPIServer(t, healthy("a")...)
	s.denied = []string{"list csinodes"}
	s.run("nodes", "--wait", "1h").expect(2, "Missing permission")
}
