//go:build linux

// Package compat tests that the names in the latest release's docs still work, and that the formats of
// the handover and of a saved file can still be read. The expected names and values come from the
// release's own docs and programs.
package compat

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/test/process"
)

// version is a source tree and the programs that were built from it.
type version struct{ name, source, binary, plugin string }

var (
	current = version{name: "current"}
	release = version{name: process.Releases[len(process.Releases)-1]}
	// firstRelease introduced version 1 of the handover. It has no kubectl plugin.
	firstRelease = version{name: process.Releases[0]}
)

// retired are documented names that have been removed on purpose. The changelog gives the upgrade step for each.
var retired = []string{"drop-livenessprobe"}

func TestMain(m *testing.M) {
	process.DisableTestCache()
	dir, err := os.MkdirTemp("", "compat")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := buildVersions(dir); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func buildVersions(dir string) (err error) {
	if current.source, err = process.Repository(); err != nil {
		return err
	}
	if err = current.build(dir); err != nil {
		return err
	}
	for _, v := range []*version{&release, &firstRelease} {
		if v.source, err = process.Checkout(v.name, dir); err != nil {
			return err
		}
		if err = v.build(v.source); err != nil {
			return err
		}
	}
	return nil
}

// build does not use the version's own build script, whose compiler flags may need a build cache of their own.
func (v *version) build(dir string) error {
	build := exec.Command("go", "build", "-C", v.source, "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "./cmd/...")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", v.name, err, output)
	}
	v.binary = filepath.Join(dir, "registrar")
	v.plugin, _ = exec.LookPath(filepath.Join(dir, "kubectl-registrar"))
	return nil
}

// names is a set of things that users rely on, each described by one line of text.
type names map[string]bool

func expectKept(t *testing.T, released, now names) {
	t.Helper()
	if len(released) == 0 {
		t.Error("found nothing to compare in the release")
	}
	for name := range released {
		if !now[name] && !slices.ContainsFunc(retired, func(gone string) bool { return strings.Contains(name, gone) }) {
			t.Errorf("removed or changed since the release: %s", name)
		}
	}
	t.Logf("compared %d names", len(released))
}
