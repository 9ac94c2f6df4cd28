package text

import "testing"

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
