package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// PrintableJSON escapes the control characters that encoding/json lets through, since JSON is printed to terminals too.
func PrintableJSON(encoded []byte) string {
	var out strings.Builder
	for _, r := range string(encoded) {
		if r == '\n' || unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
