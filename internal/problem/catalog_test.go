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

func TestEveryCodeHasAFix(t *testing.T) {
	if declared := matchesIn(t, "../../pkg/api/codes.go", `Code = "(\w+)"`); !slices.Equal(declared, Codes()) {
		t.Errorf("declared:\n%v\nin the catalogue:\n%v", declared, Codes())
	}
	for _, code := range Codes() {
		if New(code, "message").Fix == "" {
			t.Errorf("%s has no fix", code)
		}
	}
}

func TestTroubleshootingHasASectionForEachCode(t *testing.T) {
	if documented := matchesIn(t, "../../docs/troubleshooting.md", `(?m)^### (\w+)\r?$`); !slices.Equal(documented, Codes()) {
		t.Errorf("documented:\n%v\nin the catalogue:\n%v", documented, Codes())
	}
}
