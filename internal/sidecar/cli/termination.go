package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// terminationLog is the default terminationMessagePath. The kubelet mounts an empty file there.
const terminationLog = "/dev/termination-log"

// explainExit puts the error that ends a container into its status, where kubectl describe and
// the kubectl plugin find it. A problem becomes errShown, because the log ends with it already.
func explainExit(err error) error {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return err
	}
	if environment().InPod() {
		// A pod with another terminationMessagePath has no such file, and its log has the same text.
		if file, openErr := os.OpenFile(terminationLog, os.O_WRONLY|os.O_TRUNC, 0); openErr == nil {
			_, _ = file.WriteString(terminationMessage(err))
			_ = file.Close()
		}
	}
	if _, isProblem := errors.AsType[api.Problem](err); isProblem {
		return errShown
	}
	return err
}

// terminationMessage stays below 4 KiB, because the kubelet would drop the start of a longer one.
func terminationMessage(err error) string {
	line := func(s string) string { return text.Clip(text.Printable(s), 1200) + "\n" }
	p, isProblem := errors.AsType[api.Problem](err)
	if !isProblem {
		return line(err.Error())
	}
	message := line(fmt.Sprintf("%s: %s", p.Code, p.Message)) + line("Fix: "+p.Fix)
	if p.Command != "" {
		message += line("Run: " + p.Command)
	}
	return message
}
