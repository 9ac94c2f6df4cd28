package diagnose

import (
	"strings"
	"testing"
)

const podUID = "0b0e5c0e-6f0a-4c57-9d0b-0a1b2c3d4e5f"

func linuxPod(hostname, hosts, container string) surroundings {
	mountinfo := "1 0 8:1 /var/lib/kubelet/pods/" + podUID + "/etc-hosts /etc/hosts rw\n"
	if container != "" {
		mountinfo += "2 0 8:1 /var/lib/kubelet/pods/" + podUID + "/containers/" + container + "/1a2b3c4d /dev/termination-log rw\n"
	}
	return surroundings{
		goos: "linux", program: "/registrar", hostname: hostname, hosts: hosts,
		resolvConf: "search storage.svc.cluster.local svc.cluster.local cluster.local\nnameserver 10.96.0.10\n",
		mounts:     readMounts(strings.NewReader(mountinfo), "/", ""),
	}
}

func TestExecCommand(t *testing.T) {
	const ownNetwork, hostNetwork = "# Kubernetes-managed hosts file.\n", "# Kubernetes-managed hosts file (host network).\n"
	const byUID = `kubectl exec $(kubectl get pods -n storage --field-selector spec.nodeName=n1 -o jsonpath='{range .items[?(@.metadata.uid=="` + podUID +
		`")]}-n {.metadata.namespace} {.metadata.name}{end}') -c registrar -- /registrar`
	const byFlag = `"$(kubectl get pod -n storage disk-x7k2p -o jsonpath='{range .spec.containers[*]}{.name} {.command}{.args}{"\n"}{end}'` +
		` | awk '/kubelet-registration-path/ {print $1; exit}')"`
	windows := surroundings{goos: "windows", program: `C:\hpc\registrar.exe`, hostname: "akswin-1"}
	hostProcess := map[string]string{"KUBERNETES_SERVICE_HOST": "10.96.0.1", "CONTAINER_SANDBOX_MOUNT_POINT": `C:\hpc`}
	token := Pod{Namespace: "storage", Name: "disk-x7k2p"}

	for name, test := range map[string]struct {
		surroundings
		env   map[string]string
		token Pod
		want  string
	}{
		"a migrated container": {linuxPod("disk-x7k2p", ownNetwork, "node-driver-registrar"), nil, Pod{},
			"kubectl exec -n storage disk-x7k2p -c node-driver-registrar -- /registrar"},
		"hostNetwork and a token": {linuxPod("ip-10-0-0-1", hostNetwork, "registrar"), nil, token,
			"kubectl exec -n storage disk-x7k2p -c registrar -- /registrar"},
		"hostNetwork and variables": {linuxPod("ip-10-0-0-1", hostNetwork, "registrar"), map[string]string{"POD_NAME": "a", "POD_NAMESPACE": "b"}, Pod{},
			"kubectl exec -n b a -c registrar -- /registrar"},
		"hostNetwork alone":       {linuxPod("ip-10-0-0-1", hostNetwork, "registrar"), nil, Pod{}, byUID},
		"an invalid variable":     {linuxPod("ip-10-0-0-1", hostNetwork, "registrar"), map[string]string{"POD_NAME": "a b"}, Pod{}, byUID},
		"spec.hostname":           {linuxPod("disk-agent", ownNetwork, "registrar"), nil, Pod{}, byUID},
		"a name that was cut":     {linuxPod(strings.Repeat("d", 57)+"-x7k2p", ownNetwork, "registrar"), nil, Pod{}, byUID},
		"no termination log":      {linuxPod("disk-x7k2p", ownNetwork, ""), nil, Pod{}, "kubectl exec -n storage disk-x7k2p -c " + byFlag + " -- /registrar"},
		"HostProcess and a token": {windows, hostProcess, token, "kubectl exec -n storage disk-x7k2p -c " + byFlag + " -- registrar.exe"},
		"HostProcess alone":       {windows, hostProcess, Pod{}, ""},
		"no pod, on Windows":      {windows, nil, Pod{}, `C:\hpc\registrar.exe`},
		"no pod":                  {surroundings{goos: "linux", program: "/opt/ann's tools/registrar"}, nil, Pod{}, `'/opt/ann'\''s tools/registrar'`},
	} {
		test.getenv = func(key string) string { return test.env[key] }
		test.token.Node = "n1"
		if got := findContainer(test.token, test.surroundings).Command(); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestCommandQuotesItsArguments(t *testing.T) {
	if got := (Container{programPath: "registrar"}).Command("doctor", "--admin-socket=/run/my admin"); got != "registrar doctor '--admin-socket=/run/my admin'" {
		t.Errorf("got %s", got)
	}
}
