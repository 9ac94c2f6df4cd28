package problem

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

func matchesIn(t *testing.T, file, pattern string) (found []api.ProblemCode) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(content, -1) {
		found = append(found, api.ProblemCode(match[1]))
	}
	return found
}

func TestEveryCodeHasAnEntry(t *testing.T) {
	var cataloged []api.ProblemCode
	for _, entry := range Entries() {
		cataloged = append(cataloged, entry.Code)
		if entry.Fix == "" || entry.Area == "" {
			t.Errorf("%s has no fix or no area", entry.Code)
		}
	}
	if declared := matchesIn(t, "../../pkg/api/codes.go", `Code = "(\w+)"`); !slices.Equal(declared, cataloged) {
		t.Errorf("declared:\n%v\nin the catalog:\n%v", declared, cataloged)
	}
}
