package migrate_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestLifecycleFlags(t *testing.T) {
	const (
		pod = `kind: Pod
spec:
  #pod
  containers:
    - name: registrar
      image: csi-node-driver-registrar
      args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk/csi.sock, --csi-address=/csi/csi.sock]
      volumeMounts: [{name: socket, mountPath: /csi}]
    #container
  volumes:
    - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk/}}
    - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
`
		socket  = "{name: socket, mountPath: /plugin}"
		kubelet = "{name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}"
		driver  = "args: [--endpoint=unix:///plugin/csi.sock], volumeMounts: [" + socket + "]"
		inPod   = "--driver-in-pod"
		atOnce  = "--shutdown-timeout=0s"
		onHost  = "securityContext: {windowsOptions: {hostProcess: true}}\n  "
	)
	native := func(fields string) string {
		return "initContainers: [{name: d, restartPolicy: Always, " + fields + "}]"
	}
	for name, c := range map[string]struct{ container, pod, want string }{
		"an argument names the socket":   {container: driver, want: inPod},
		"a variable names it":            {container: "env: [{name: E, value: 'unix://plugin/csi.sock'}], volumeMounts: [" + socket + "]", want: inPod},
		"through the kubelet's root":     {container: "args: [/var/lib/kubelet/plugins/disk/csi.sock], volumeMounts: [" + kubelet + "]", want: inPod},
		"the driver has a default":       {container: "volumeMounts: [" + socket + ", " + kubelet + "]", want: inPod},
		"a script waits for it":          {container: "args: ['test -S /plugin/csi.sock'], volumeMounts: [" + socket + "]"},
		"a helper that mounts":           {container: "volumeMounts: [" + kubelet + "]"},
		"no other container":             {want: atOnce},
		"one with no access":             {container: "args: [--endpoint=/plugin/csi.sock]", want: atOnce},
		"one that starts it on the host": {container: "args: [/var/lib/kubelet/plugins/disk/csi.sock]", want: atOnce},
		"only a client":                  {container: "args: [--csi-address=/plugin/csi.sock], volumeMounts: [" + socket + "]", want: atOnce},
		"an installer":                   {pod: "initContainers: [{name: i, " + driver + "}]", want: atOnce},
		"the driver stops after us":      {pod: native(driver), want: inPod + " " + atOnce},
		"and waits for unmounts":         {pod: native(driver + ", lifecycle: {preStop: {sleep: {seconds: 9}}}"), want: inPod},
		"the default grace period":       {container: driver, pod: "terminationGracePeriodSeconds: 30", want: inPod},
		"a longer one":                   {container: driver, pod: "terminationGracePeriodSeconds: 600", want: inPod + " --shutdown-timeout=595s"},
		"a shorter one":                  {container: driver, pod: "terminationGracePeriodSeconds: 5", want: inPod + " --shutdown-timeout=2s"},
		"none":                           {container: driver, pod: "terminationGracePeriodSeconds: 0", want: inPod + " " + atOnce},
		"a longer one, but outside":      {pod: "terminationGracePeriodSeconds: 600", want: atOnce},
		"on Windows":                     {container: driver, pod: "os: {name: windows}"},
		"a longer one, on Windows":       {container: driver, pod: "os: {name: windows}\n  terminationGracePeriodSeconds: 60", want: "--shutdown-timeout=55s"},
		"a longer one, in a HostProcess": {container: driver, pod: onHost + "terminationGracePeriodSeconds: 60"},
		"a short one, in a HostProcess":  {container: driver, pod: onHost + "terminationGracePeriodSeconds: 2", want: "--shutdown-timeout=1s"},
	} {
		t.Run(name, func(t *testing.T) {
			input := strings.Replace(pod, "#pod", c.pod, 1)
			if c.container != "" {
				input = strings.Replace(input, "#container", "- {name: other, "+c.container+"}", 1)
			}
			output, _ := convert(t, input)
			if got := strings.Join(regexp.MustCompile(`--driver-in-pod|--shutdown-timeout=\w+`).FindAllString(output, -1), " "); got != c.want {
				t.Errorf("got the flags %q, want %q", got, c.want)
			}

			const chosen = "--driver-in-pod=false, --shutdown-timeout=7s, --probe-timeout=2s]"
			output, _ = convert(t, strings.Replace(input, "=/csi/csi.sock]", "=/csi/csi.sock, "+chosen, 1))
			expectContains(t, output, chosen)
		})
	}
}
