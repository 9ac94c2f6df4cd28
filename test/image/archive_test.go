package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"testing"
)

// file is a member of a tar archive.
type file struct {
	*tar.Header
	content []byte
}

// entry is one platform's image.
type entry struct {
	digest   string
	platform string // as the list gives it, which is what a node chooses by
	config   struct {
		User       string
		Entrypoint []string
		Labels     map[string]string
	}
	files map[string]file
}

type descriptor struct {
	Digest   string
	Platform struct {
		OS, Architecture, Variant string
		OSVersion                 string `json:"os.version"`
	}
}

// archive is an OCI archive that holds one manifest list.
type archive map[string]file

// entriesIn reads the archive that an environment variable names.
func entriesIn(t *testing.T, variable string) (entries []entry) {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skipf("%s names no archive; see docs/image.md", variable)
	}
	source, err := os.Open(os.Getenv(variable))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	a := archive{}
	untar(t, source, a)

	var index, list struct{ Manifests []descriptor }
	decode(t, a["index.json"].content, &index)
	decode(t, a.blob(index.Manifests[0]), &list)
	for _, d := range list.Manifests {
		entries = append(entries, a.entry(t, d))
	}
	return entries
}

func (a archive) entry(t *testing.T, d descriptor) entry {
	t.Helper()
	p := d.Platform
	e := entry{digest: d.Digest, platform: path.Join(p.OS, p.Architecture, p.Variant, p.OSVersion), files: map[string]file{}}
	var manifest struct {
		Config descriptor
		Layers []descriptor
	}
	decode(t, a.blob(d), &manifest)
	decode(t, a.blob(manifest.Config), &struct{ Config any }{&e.config})
	for _, layer := range manifest.Layers {
		unzipped, err := gzip.NewReader(bytes.NewReader(a.blob(layer)))
		if err != nil {
			t.Fatal(err)
		}
		untar(t, unzipped, e.files)
	}
	return e
}

func (a archive) blob(d descriptor) []byte {
	return a["blobs/"+strings.Replace(d.Digest, ":", "/", 1)].content
}

func untar(t *testing.T, source io.Reader, into map[string]file) {
	t.Helper()
	for members := tar.NewReader(source); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(members)
		if err != nil {
			t.Fatal(err)
		}
		into[path.Clean(header.Name)] = file{header, content}
	}
}

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatal(err)
	}
}
