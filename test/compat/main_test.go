//go:build linux

// Package compat tests that the working tree can replace each of process.Releases. The expected
// names and values come from the release's own source and binary, so no list is kept here.
package compat

import (
	"log"
	"os"
	"testing"

	"github.com/registrar/registrar/test/process"
)

// version is a source tree and the binary that was built from it.
type version struct{ name, source, binary string }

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
	if current.binary, err = process.Build(dir); err != nil {
		return err
	}
	for _, commit := range process.Releases {
		release := version{name: commit}
		if release.source, err = process.Checkout(commit, dir); err != nil {
			return err
		}
		if release.binary, err = process.BuildFrom(release.source, release.source); err != nil {
			return err
		}
		releases = append(releases, release)
	}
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
