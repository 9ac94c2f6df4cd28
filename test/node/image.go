package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/test/process"
)

// The images that every node has.
const (
	RegistrarImage = "localhost/registrar:local"
	SampleImage    = "localhost/sample-plugin:local"
	BusyboxImage   = "localhost/busybox:local"
)

// Image is a container image of one static program. The first of Archive, Binary and Source that
// is set supplies it. Relative paths start at the top of the repository.
type Image struct {
	Name    string
	Archive string   // a finished image, as an OCI archive
	Binary  string   // a finished program
	Source  string   // the folder of a main package
	Commit  string   // builds Source as it was at this commit
	Paths   []string // the program's names in the image's top folder; the first is the entry point
}

// Sample is the image SampleImage.
var Sample = Image{Name: SampleImage, Source: "examples/sample-plugin", Paths: []string{"/sample-plugin"}}

func standardImages() []Image {
	return []Image{
		{
			Name:    RegistrarImage,
			Archive: os.Getenv("REGISTRAR_IMAGE"),
			Binary:  os.Getenv("REGISTRAR_BINARY"),
			Source:  "cmd/registrar",
			Paths:   []string{"/registrar", "/csi-node-driver-registrar", "/livenessprobe"},
		},
		Sample,
	}
}

// location is where build leaves the image: a link to the archive, or a root file system.
func (i Image) location(dir string) string {
	return filepath.Join(dir, strings.ReplaceAll(i.Name, "/", "_"))
}

func (i Image) build(repository, dir string) error {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(repository, path)
	}
	if i.Archive != "" {
		return os.Symlink(resolve(i.Archive), i.location(dir))
	}

	if i.Commit != "" {
		var err error
		if repository, err = process.Checkout(i.Commit, dir); err != nil {
			return err
		}
	}

	program := filepath.Join(i.location(dir), i.Paths[0])
	cmd := exec.Command("install", "-D", resolve(i.Binary), program)
	if i.Binary == "" {
		// The compiler flags are the caller's GOFLAGS, so that this shares the build cache of the tests.
		cmd = exec.Command("go", "build", "-C", resolve(i.Source), "-o", program, "-buildvcs=false", "-ldflags=-s -w")
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if _, err := output(cmd); err != nil {
		return err
	}
	for _, alias := range i.Paths[1:] {
		if err := os.Link(program, filepath.Join(i.location(dir), alias)); err != nil {
			return err
		}
	}
	return nil
}

func loadImages(dir string, images []Image) error {
	for _, image := range images {
		cmd := exec.Command("ctr", "-n", "k8s.io", "images", "import", "--index-name", image.Name, image.location(dir))
		if image.Archive == "" {
			cmd = exec.Command("load-image", image.Name, image.location(dir), image.Paths[0])
		}
		if _, err := output(cmd); err != nil {
			return fmt.Errorf("load %s: %w", image.Name, err)
		}
	}
	return nil
}
