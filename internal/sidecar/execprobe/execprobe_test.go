package execprobe

import (
	"strings"
	"testing"
)

func TestRequested(t *testing.T) {
	for line, want := range map[string]bool{
		"--mode=kubelet-registration-probe":                     true,
		"-mode=kubelet-registration-probe":                      true,
		"--mode kubelet-registration-probe":                     true,
		"--no-such-flag -mode kubelet-registration-probe stray": true,
		"":                                  false,
		"--mode":                            false,
		"--mode=registration":               false,
		"--mode registration":               false,
		"--name kubelet-registration-probe": false,
	} {
		if got := requested(strings.Fields(line)); got != want {
			t.Errorf("requested(%q) = %v", line, got)
		}
	}
}
