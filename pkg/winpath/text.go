package winpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"

	// maxQuoted keeps an error short, yet shows any real socket path whole,
	// even with its separators doubled.
	maxQuoted = 200
)

var (
	errEncoding   = errors.New("is not valid UTF-8: save the manifest in that encoding")
	errLineBreak  = errors.New("ends in a line break: write the YAML value on one line, or with |- instead of |")
	errQuotes     = errors.New("contains a quotation mark: no shell removes those inside an argument, so quote the whole YAML value or nothing")
	errOuterSpace = errors.New("starts or ends with a space: remove it")
)

// checkText finds the signs of a mistake in the YAML, wherever in the path they are.
func checkText(path string) error {
	switch {
	case !utf8.ValidString(path):
		return errEncoding
	case strings.HasSuffix(path, "\n"):
		return errLineBreak
	}
	for _, r := range path {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return controlError(r)
		}
	}
	if err := checkVariables(path); err != nil {
		return err
	}
	switch {
	case strings.Contains(path, `"`) || strings.IndexAny(path, "'`‘“") == 0:
		return errQuotes
	case strings.HasPrefix(path, " ") || strings.HasSuffix(path, " "):
		return errOuterSpace
	}
	return nil
}

// controlError names the YAML escape that yields r, if there is one: the \t of
// "C:\temp" and the \P of "C:\Program Files" are both escapes.
func controlError(r rune) error {
	yamlEscapes := map[rune]rune{
		0: '0', '\a': 'a', '\b': 'b', '\t': 't', '\n': 'n', '\v': 'v', '\f': 'f', '\r': 'r',
		'\x1b': 'e', '\u0085': 'N', '\u2028': 'L', '\u2029': 'P',
	}
	if letter, ok := yamlEscapes[r]; ok {
		return fmt.Errorf(`contains the control character %U, which is what \%c means in double-quoted YAML: use single quotes, or double the backslashes`, r, letter)
	}
	return fmt.Errorf("contains the control character %U: remove it, and keep backslashes out of double-quoted YAML", r)
}

// checkVariables rejects a reference that something should have replaced. A
// plain dollar or percent sign is legal in a name, as in C:\$Recycle.Bin.
func checkVariables(path string) error {
	switch {
	case encloses(path, "$(", ")"):
		return errors.New("contains a $(VAR) variable that the kubelet left unexpanded: define it in this container's env")
	case encloses(path, "{{", "}}"):
		return errors.New("contains a {{ template }} that was never rendered: render the chart, or write the value out")
	case strings.Contains(strings.ToLower(path), "$env:"):
		return shellVariableError("$env:VAR")
	case encloses(path, "${", "}") || strings.HasPrefix(path, "$"):
		return shellVariableError("$VAR")
	case hasPercentVariable(path):
		return shellVariableError("%VAR%")
	}
	return nil
}

func shellVariableError(form string) error {
	return fmt.Errorf("contains a %s variable, which only a shell expands: write $(VAR) and define it in this container's env", form)
}

func encloses(s, opening, closing string) bool {
	_, rest, found := strings.Cut(s, opening)
	return found && strings.Contains(rest, closing)
}

func hasPercentVariable(path string) bool {
	parts := strings.Split(path, "%")
	for i := 1; i < len(parts)-1; i++ {
		name := parts[i]
		if name != "" && !strings.Contains(digits, name[:1]) && consistsOf(name, letters+digits+"_()") {
			return true
		}
	}
	return false
}

func consistsOf(s, characters string) bool { return strings.Trim(s, characters) == "" }

// quote shows s in an error. It escapes only when it must, because doubling
// the backslashes would hide how many the program received.
func quote(s string) string {
	if len(s) > maxQuoted {
		end := maxQuoted
		for end > maxQuoted-utf8.UTFMax && !utf8.RuneStart(s[end]) {
			end--
		}
		return quote(s[:end]) + "..."
	}
	if strconv.CanBackquote(s) && !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}
