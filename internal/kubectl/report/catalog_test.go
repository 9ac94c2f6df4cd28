package report

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

var update = flag.Bool("update", false, "write the table of codes in the manual")

func TestManualHasTheCatalog(t *testing.T) {
	const file = "../../../docs/kubectl-plugin.md"
	content, err := os.ReadFile(file)
	testutil.Check(t, err)
	manual, want := strings.ReplaceAll(string(content), "\r\n", "\n"), "Code | Cause\n--- | ---\n"
	for _, entry := range Catalog {
		want += fmt.Sprintf("`%s` | %s\n", entry.Code, entry.Meaning)
	}
	got := regexp.MustCompile(`Code \| Cause\n(.+\n)+`).FindString(manual)
	if *update && got != "" {
		testutil.Check(t, os.WriteFile(file, []byte(strings.Replace(manual, got, want, 1)), 0o644))
	} else if got != want {
		t.Errorf("the manual has:\n%s\nwant:\n%s\nRun this test with -update.", got, want)
	}
}
