package text

import (
	"strings"
	"testing"
)

func TestClip(t *testing.T) {
	for given, want := range map[string]string{
		"":       "",
		"abcd":   "abcd",
		"abcde":  "abcd…",
		"abcé":   "abc…",
		"a\xffb": "a\uFFFDb",
	} {
		if got := Clip(given, 4); got != want {
			t.Errorf("Clip(%q, 4) = %q, want %q", given, got, want)
		}
	}
}

func TestACutErrorSaysWhereTheRestIs(t *testing.T) {
	whole := strings.Repeat("é", MaxLen/2)
	if got := ClipError(whole, "the kubelet"); got != whole {
		t.Errorf("an error that fits ends in %q", got[len(got)-100:])
	}
	cut := ClipError(whole+"x", "the kubelet")
	for got, source := range map[string]string{
		cut:               "the kubelet",
		Clip(cut, MaxLen): "the kubelet",
		ClipError("rejected: "+cut, "the kubelet or the driver"): "the kubelet or the driver",
	} {
		if !strings.HasSuffix(got, "é… [cut at 4 KiB: look for the rest in the log of "+source+"]") || len(got) > MaxLen {
			t.Errorf("a cut error has %d bytes, and ends in %q", len(got), got[len(got)-100:])
		}
	}
}

func TestEveryBidirectionalControlIsEscaped(t *testing.T) {
	const controls = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
	const want = `\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069`
	if got, inJSON := Printable(controls), PrintableJSON([]byte(controls)); got != want || inJSON != want {
		t.Errorf("got %q, and %q in JSON", got, inJSON)
	}
}

func TestPrintable(t *testing.T) {
	for given, want := range map[string]string{
		`it's "C:\ü" 磁盘`:     `it's "C:\ü" 磁盘`,
		"a\r\nb\tc":          `a\r\nb\tc`,
		"\x1b[2J\x00\x7f":    `\x1b[2J\x00\x7f`,
		"\u009b\u202e\u2028": `\u009b\u202e\u2028`,
		"\x9b":               "\uFFFD",
	} {
		if got := Printable(given); got != want {
			t.Errorf("Printable(%q) = %q, want %q", given, got, want)
		}
	}
}
