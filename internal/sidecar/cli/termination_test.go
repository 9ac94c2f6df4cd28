package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

func TestTerminationMessage(t *testing.T) {
	cause := api.Problem{Code: api.NodeInfoFailed, Message: "no\nFix: forged", Fix: "Read the log.", Command: "kubectl logs x"}
	for err, want := range map[error]string{
		cause:                          "NodeInfoFailed: no\\nFix: forged\nFix: Read the log.\nRun: kubectl logs x\n",
		errors.New("--timeout: wrong"): "--timeout: wrong\n",
	} {
		if got := terminationMessage(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	long := strings.Repeat("\x00", 5000)
	got := terminationMessage(api.Problem{Code: api.NodeInfoFailed, Message: long, Fix: long, Command: long})
	if len(got) > 4096 || !strings.HasPrefix(got, "NodeInfoFailed: ") || !strings.Contains(got, "\nFix: ") {
		t.Errorf("a long problem gives %d bytes: %.100q", len(got), got)
	}
}
