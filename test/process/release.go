package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Releases are the commit that fixed version 1 of the handover, and then the releases, oldest first. To add one,
// append its commit or tag. The compatibility tests read everything else from the Git history.
var Releases = []string{"36f2848", "f339013"}

// Repository returns the top directory of the working tree.
func Repository() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/registrar/registrar").Output()
	if err != nil {
		return "", fmt.Errorf("find the repository: %w", err)
	}
	return strings.TrimSpace(string(dir)), nil
}

// Checkout writes the files of a commit to a new directory in dir, and returns its path.
func Checkout(commit, dir string) (string, error) {
	repository, err := Repository()
	if err != nil {
		return "", err
	}
	source, err := os.MkdirTemp(dir, "source")
	if err != nil {
		return "", err
	}
	archive := filepath.Join(source, "source.tar")
	// The tests may run as root in another user's clone, which Git otherwise refuses to read.
	if output, err := exec.Command("git", "-c", "safe.directory="+repository, "-C", repository, "archive", "-o", archive, commit).CombinedOutput(); err != nil {
		return "", fmt.Errorf("read commit %s (in a shallow clone, run git fetch --unshallow): %w\n%s", commit, err, output)
	}
	if output, err := exec.Command("tar", "-x", "-f", archive, "-C", source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("unpack commit %s: %w\n%s", commit, err, output)
	}
	return source, os.Remove(archive)
}
