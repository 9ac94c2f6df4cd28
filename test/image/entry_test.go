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
	"path/filepath"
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
	id       string // the digest of its configuration, which covers its layers
	platform string // as the list gives it, which is what a node chooses by
	config   struct {
		User       string
		Entrypoint []string
		Labels     map[string]string
	}
	layers []string
	files  map[string]file
}

type descriptor struct {
	Digest   string
	Platform struct {
		OS, Architecture, Variant string
		OSVersion                 string `json:"os.version"`
	}
}

// blobs returns the content that has a digest.
type blobs func(digest string) []byte

func location(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skipf("%s is not set; see CONTRIBUTING.md", variable)
	}
	return os.Getenv(variable)
}

// nativeEntry reads the OCI archive that "make image" built for this machine.
func nativeEntry(t *testing.T) entry {
	t.Helper()
	files := map[string]file{}
	untar(t, bytes.NewReader(read(t, location(t, "REGISTRAR_IMAGE"))), files)
	var index struct{ Manifests []descriptor }
	decode(t, files["index.json"].content, &index)
	blob := func(digest string) []byte { return files["blobs/"+strings.Replace(digest, ":", "/", 1)].content }
	return entries(t, blob, index.Manifests[0].Digest)[0]
}

// pushedEntries reads a tag from the storage of the registry that "make push-image" pushed to.
func pushedEntries(t *testing.T, tag string) []entry {
	t.Helper()
	root := filepath.Join(location(t, "REGISTRAR_REGISTRY"), "docker/registry/v2")
	blob := func(digest string) []byte {
		algorithm, hash, _ := strings.Cut(digest, ":")
		return read(t, root, "blobs", algorithm, hash[:2], hash, "data")
	}
	return entries(t, blob, string(read(t, root, "repositories/registrar/_manifests/tags", tag, "current/link")))
}

// entries reads a manifest list, or one manifest as a list of one.
func entries(t *testing.T, blob blobs, digest string) (all []entry) {
	t.Helper()
	var list struct{ Manifests []descriptor }
	decode(t, blob(digest), &list)
	if list.Manifests == nil {
		return []entry{readEntry(t, blob, descriptor{Digest: digest})}
	}
	for _, d := range list.Manifests {
		all = append(all, readEntry(t, blob, d))
	}
	return all
}

func readEntry(t *testing.T, blob blobs, d descriptor) entry {
	t.Helper()
	p := d.Platform
	e := entry{platform: path.Join(p.OS, p.Architecture, p.Variant, p.OSVersion), files: map[string]file{}}
	var manifest struct {
		Config descriptor
		Layers []descriptor
	}
	decode(t, blob(d.Digest), &manifest)
	e.id = manifest.Config.Digest
	decode(t, blob(e.id), &struct{ Config any }{&e.config})
	for _, layer := range manifest.Layers {
		e.layers = append(e.layers, layer.Digest)
		unzipped, err := gzip.NewReader(bytes.NewReader(blob(layer.Digest)))
		if err != nil {
			t.Fatal(err)
		}
		untar(t, unzipped, e.files)
	}
	return e
}

func read(t *testing.T, elements ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return content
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
