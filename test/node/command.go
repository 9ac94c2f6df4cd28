package node

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a program on the node and returns its standard output. A failure ends the test.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := output(exec.Command(program, args...))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Kubectl is Run for kubectl, as the cluster's administrator.
func Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, "kubectl", args...)
}

// Apply creates or updates the objects in manifest, and starts their deletion when the test ends.
func Apply(t testing.TB, manifest string) {
	t.Helper()
	kubectl := func(args ...string) error {
		cmd := exec.Command("kubectl", append(args, "-f", "-")...)
		cmd.Stdin = strings.NewReader("---\n" + manifest) // older versions of kubectl take a leading brace for JSON
		_, err := output(cmd)
		return err
	}
	t.Cleanup(func() {
		if err := kubectl("delete", "--ignore-not-found", "--wait=false"); err != nil {
			t.Error(err)
		}
	})
	// A server-side apply rejects unknown fields, so kubectl need not fetch the schema.
	if err := kubectl("apply", "--server-side", "--validate=false"); err != nil {
		t.Fatalf("%v\n%s", err, manifest)
	}
}

// output returns what cmd printed even if it failed. The error then holds its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}
