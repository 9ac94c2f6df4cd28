package config

import (
	"slices"
	"strings"
	"testing"
)

func parseInPod(args ...string) (Config, error) {
	inPod := Environment{Getenv: func(name string) string { return map[string]string{"KUBERNETES_SERVICE_HOST": "10.96.0.1"}[name] }}
	return Parse(append(args, "--kubelet-registration-path=/var/lib/kubelet/plugins/disk/csi.sock"), inPod)
}

func TestStartupTaintKeys(t *testing.T) {
	want := []string{"ebs.csi.aws.com/agent-not-ready", "startup-taint.cluster-autoscaler.kubernetes.io/disk", "readiness.k8s.io/disk", "Not_Ready"}
	got, err := parseInPod("--startup-taint="+want[0]+", "+want[1], "--startup-taint", want[2]+","+want[0]+","+want[3])
	if err != nil || !slices.Equal(got.StartupTaints, want) {
		t.Errorf("got %q, %v", got.StartupTaints, err)
	}
}

func TestInvalidStartupTaintIsRefused(t *testing.T) {
	for value, want := range map[string]string{
		"":                                 "a key is empty",
		"a,":                               "a key is empty",
		"a.io/b:NoSchedule":                "give only the key",
		"a.io/b=true":                      "give only the key",
		"a.io/b-":                          "not a taint key",
		"A.io/b":                           "not a taint key",
		"a/b/c":                            "not a taint key",
		"/b":                               "not a taint key",
		"a b":                              "not a taint key",
		strings.Repeat("x", 64):            "not a taint key",
		"$(DRIVER)/agent-not-ready":        "DRIVER",
		"node.kubernetes.io/unschedulable": "managed by Kubernetes",
	} {
		if _, err := parseInPod("--startup-taint=" + value); err == nil || !strings.HasPrefix(err.Error(), "--startup-taint: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", value, err, want)
		}
	}
}

func TestPodNeedsNoNodeName(t *testing.T) {
	for _, args := range [][]string{
		{"--watch-csinode", "--emit-events", "--startup-taint=a"},
		{"--emit-events", "--startup-taint=a", "--plugin-type=DRAPlugin", "--plugin-name=gpu.example.com"},
		{"--emit-events", "--startup-taint=a", "--plugin-type=DevicePlugin", "--plugin-name=example.com/card"},
	} {
		if _, err := parseInPod(args...); err != nil {
			t.Errorf("%q: %v", args, err)
		}
	}
}
