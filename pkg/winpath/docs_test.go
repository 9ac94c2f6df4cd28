package winpath

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestSpellingsInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/windows.md")
	if err != nil {
		t.Fatal(err)
	}
	// A row's second cell is either the result, as code, or the reason for rejecting.
	rows := regexp.MustCompile("(?m)^\\| `(.+?)` \\| (?:`(.+)`|.+) \\|").FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the page lists no spelling")
	}
	for _, row := range rows {
		for written := range strings.SplitSeq(row[1], "`, `") {
			if got, err := Normalize(written); got != row[2] {
				t.Errorf("Normalize(%s) = %s, %v; the page says %q", written, got, err, row[2])
			}
		}
	}
}
