package problem

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func matchesIn(t *testing.T, file, pattern string) (found []Code) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(content, -1) {
		found = append(found, Code(match[1]))
	}
	return found
}

func TestEveryCodeHasAFix(t *testing.T) {
	if declared := matchesIn(t, "catalogue.go", `Code = "(\w+)"`); !slices.Equal(declared, Codes()) {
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
