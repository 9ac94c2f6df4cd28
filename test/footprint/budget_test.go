//go:build linux

package main

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/registrar/registrar/test/process"
)

func TestMain(m *testing.M) {
	process.DisableTestCache()
	m.Run()
}

func TestReleaseBuildIsWithinBudget(t *testing.T) {
	binary, err := process.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	got, err := measureBinaries(t.Context(), nil, &side{binaries: []string{binary}})
	if err != nil {
		t.Fatal(err)
	}
	for row, budget := range (readings{"size": 15_000_000, "modules": 22}) {
		if got[row] <= 0 || got[row] > budget {
			t.Errorf("%s is %.0f; the budget is %.0f", row, got[row], budget)
		}
	}
}

// The lint rules see only direct imports.
func TestProgramsLinkNothingOfEachOther(t *testing.T) {
	repository, err := process.Repository()
	if err != nil {
		t.Fatal(err)
	}
	for program, foreign := range map[string]string{
		"kubectl-registrar": `/registrar/(internal/sidecar|pkg/(admin|health|registration))|google.golang.org/grpc`,
		"registrar":         `/registrar/internal/kubectl|k8s.io/client-go|yaml`,
	} {
		packages, err := exec.Command("go", "list", "-C", repository, "-deps", "./cmd/"+program).Output()
		if err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`.*(`+foreign+`).*`).FindAll(packages, -1); len(found) > 0 {
			t.Errorf("%s links %q", program, found)
		}
	}
}
