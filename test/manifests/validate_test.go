package manifests

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func validate(manifest string) error {
	return pipe(manifest, "kubectl", "create", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-")
}

// It is not parallel, since a dry run fails on names that other tests have taken.
func TestAPIServerAcceptsEveryKustomization(t *testing.T) {
	err := fs.WalkDir(os.DirFS(manifests), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "kustomization.yaml" {
			return err
		}
		// Components need something to act on. The migration tests give them that.
		if strings.Contains(read(t, filepath.Join(manifests, path)), "kind: Component") {
			return nil
		}
		t.Run(filepath.Dir(path), func(t *testing.T) {
			if filepath.Dir(path) == "dra-driver" {
				node.RequireVersion(t, "1.34", "resource.k8s.io/v1")
			}
			if err := validate(render(t, filepath.Dir(path))); err != nil {
				t.Error(err)
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPIServerAcceptsThePodMonitor(t *testing.T) {
	t.Parallel()
	node.Apply(t, read(t, "testdata/podmonitor-crd.yaml"))
	podMonitor := read(t, manifests+"/monitoring/podmonitor.yaml")
	testutil.Await(t, node.Timeout, func() error { return validate(podMonitor) })

	if validate(replace(t, podMonitor, "targetLabel", "target_label")) == nil {
		t.Error("the validation lets an unknown field pass")
	}
}
