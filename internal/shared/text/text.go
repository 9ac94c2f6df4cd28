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

// ClipError is Clip for an error that a person reads. A cut one says so, and names whose log to read for the rest.
// The note fits within MaxLen, so it survives when the error is passed on and clipped again.
func ClipError(s, source string) string {
	if len(s) <= MaxLen {
		return Clip(s, MaxLen)
	}
	note := " [cut at 4 KiB: look for the rest in the log of " + source + "]"
	return Clip(s, MaxLen-len("…")-len(note)) + note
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
