package mounttest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

const childVariable = "REGISTRAR_TEST_MOUNT_NAMESPACE"

// Run runs the body of a top-level test in a copy of this process that has a mount namespace of its own.
// It skips the test where the system does not allow one.
func Run(t *testing.T, body func(*testing.T)) {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
			t.Skipf("mounting is not allowed here: %v", err)
		}
		body(t)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	switch _, ran := errors.AsType[*exec.ExitError](err); {
	case ran:
		t.Fatalf("%v\n%s", err, output)
	case err != nil:
		t.Skipf("a user namespace is not allowed here: %v", err)
	case !strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Skipf("%s", output)
	}
}

// Bind creates both directories, and mounts source at target until the test ends, as a hostPath volume is mounted.
func Bind(t *testing.T, source, target string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(source, 0o700), os.MkdirAll(target, 0o700), syscall.Mount(source, target, "", syscall.MS_BIND, "")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(target, syscall.MNT_DETACH) })
}
