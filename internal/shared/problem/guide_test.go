package problem

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

const guidePath = "../../../docs/troubleshooting.md"

var update = flag.Bool("update", false, "write the catalog's fixes into the troubleshooting guide")

var (
	codeHeading = regexp.MustCompile(`^### (\w+)$`)
	// literal is what Markdown must show as code: a path with placeholders, a flag, or a field with its value.
	literal = regexp.MustCompile(`<kubelet root>[\w/]*(<driver name>)?|--[a-z-]+(=:\d+)?|/var/lib/kubelet|attachRequired: false|kubectl rollout undo`)
)

// fixParagraph renders an entry for the guide.
func fixParagraph(entry Entry) string {
	prose := "**Fix:** " + literal.ReplaceAllString(WithFlags(New(entry.Code, "")).Fix, "`$0`")
	if entry.Warning {
		prose += " This is only a warning."
	}
	if entry.FailsLiveness {
		prose += " Liveness fails until then."
	}
	const width = 120
	var lines []string
	for len(prose) > width {
		end := strings.LastIndex(prose[:width], " ")
		lines, prose = append(lines, prose[:end]), prose[end+1:]
	}
	return strings.Join(append(lines, prose), "\n")
}

// withFixes returns the guide with the catalog's fix at the end of each code's section, and the codes that have a section.
func withFixes(guide string) (generated string, codes []api.ProblemCode) {
	var paragraphs, fix []string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(guide), "\n\n") {
		if strings.HasPrefix(paragraph, "#") {
			paragraphs, fix = append(paragraphs, fix...), nil
		}
		if heading := codeHeading.FindStringSubmatch(paragraph); heading != nil {
			code := api.ProblemCode(heading[1])
			codes, fix = append(codes, code), []string{fixParagraph(Lookup(code))}
		}
		if !strings.HasPrefix(paragraph, "**Fix:**") {
			paragraphs = append(paragraphs, paragraph)
		}
	}
	return strings.Join(append(paragraphs, fix...), "\n\n") + "\n", codes
}

func TestGuideHasEachCodeWithItsFix(t *testing.T) {
	content, err := os.ReadFile(guidePath)
	if err != nil {
		t.Fatal(err)
	}
	guide := strings.ReplaceAll(string(content), "\r\n", "\n")
	generated, documented := withFixes(guide)
	if !slices.Equal(documented, Codes()) {
		t.Errorf("the guide has sections for:\n%v\nthe catalog has:\n%v", documented, Codes())
	}
	switch {
	case generated == guide:
	case *update:
		if err := os.WriteFile(guidePath, []byte(generated), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Error("the guide's fixes differ from the catalog's: run go test ./internal/shared/problem -update")
	}
}
