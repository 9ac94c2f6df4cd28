//go:build linux

// Package compat tests that the working tree can replace each of process.Releases. The expected
// names and values come from the release's own source and binary, so no list is kept here.
package compat

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/registrar/registrar/test/process"
)

// version is a source tree and the programs that were built from it. The first release has no kubectl plugin.
type version struct{ name, source, binary, plugin string }

var (
	current  = version{name: "current"}
	releases []version
)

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
	for _, commit := range process.Releases {
		release := version{name: commit}
		if release.source, err = process.Checkout(commit, dir); err != nil {
			return err
		}
		if err = release.build(release.source); err != nil {
			return err
		}
		releases = append(releases, release)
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

func forEachRelease(t *testing.T, test func(t *testing.T, release version)) {
	t.Parallel()
	for _, release := range releases {
		t.Run(release.name, func(t *testing.T) { test(t, release) })
	}
}

// names is a set of things that users rely on, each described by one line of text.
type names map[string]bool

func expectKept(t *testing.T, released, now names) {
	t.Helper()
	if len(released) == 0 {
		t.Error("found nothing to compare in the release")
	}
	for name := range released {
		if !now[name] {
			t.Errorf("removed or changed since the release: %s", name)
		}
	}
	t.Logf("compared %d names", len(released))
}
