package rules

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestManualHasEveryCode(t *testing.T) {
	source, err := os.ReadFile("catalog.go")
	testutil.Check(t, err)
	manual, err := os.ReadFile("../../../docs/kubectl-plugin.md")
	testutil.Check(t, err)
	codes := regexp.MustCompile(`ProblemCode = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(codes) == 0 {
		t.Fatal("catalog.go has no codes")
	}
	for _, code := range codes {
		if !strings.Contains(string(manual), "`"+code[1]+"`") {
			t.Errorf("docs/kubectl-plugin.md does not have the code %s", code[1])
		}
	}
}
