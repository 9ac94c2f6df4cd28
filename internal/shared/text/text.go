// Package text shortens and escapes strings that come from a driver, the kubelet or a user.
package text

import (
	"strconv"
	"strings"
	"unicode"
)

// MaxLen is the most that is kept of such a message, in bytes.
const MaxLen = 4096

// Clip returns s as valid UTF-8, cut after limit bytes with a mark that says so.
// A cut result is a copy, so it does not keep a huge original alive.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return strings.ToValidUTF8(s, "\uFFFD")
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// Printable escapes whatever could move a terminal's cursor, reorder its text or forge a log line.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
