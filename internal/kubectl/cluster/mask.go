package cluster

// Drivers and mount helpers put credentials into their errors. A view masks those as the text comes in: the messages of
// each object when it is trimmed, and each log when it is read. So no rule, report or saved file ever has them.

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	passwordName = `pass(?:word|wd|phrase)(?:2|_in)?|\bpass|[_-]pass|\bpwd`
	// secretName matches the end of a setting's name, so secretName and tokenFile are not among them.
	secretName = `(?i:` + passwordName + `|secret|token|credentials?|\bsig|signature|` + compoundName + `)`
	// compoundName matches the names that no sentence has, so that whatever follows one is its value.
	compoundName = `(?:access|account|admin|api|auth|encryption|private|secret|shared|user)[_-]?key|client[_-]?secret|(?:access|auth|session)[_-]?token`
	// A quote may be escaped, because the error is itself quoted in a log line.
	anyQuote = `\\*["']`
	bareWord = `(?:[^\s,"'\\])(?:[^\s,"\\]|\\[^"n]|,,)*` // CIFS doubles a comma in a password
	assigned = `(?:` + anyQuote + `)?\s*(?:=>?|:)\s*`
)

// credentials are the forms of a credential. The first group of each is the text before it, which stays.
// A pattern runs only on a text that has one of its hints, which spares most of a large cluster's Events.
var credentials = []struct {
	hints   []string
	pattern *regexp.Regexp
}{
	{nameHints, regexp.MustCompile(`(` + secretName + assigned + `")(?:[^"\\]|\\.)+`)},
	{nameHints, regexp.MustCompile(`(` + secretName + assigned + `\\+")(?:[^"\\]|\\+[^"\\])+`)},
	{nameHints, regexp.MustCompile(`(` + secretName + assigned + `')[^']+`)},
	{nameHints, regexp.MustCompile(`(` + secretName + `(?:[=:]| = )|(?:^|[\s\[])--?[\w-]*` + secretName + ` +|auth\.password(?:_in)? -v )` + bareWord)},
	// After a colon and a space, an error usually goes on in words: "failed to fetch token: not found".
	{nameHints, regexp.MustCompile(`(?m)((?i:` + passwordName + `): +)(?:[A-Za-z]*[^A-Za-z\s:,."\\]` + `[^\s,"\\]*|\w+(?P<after>,|$))`)},
	{nameHints, regexp.MustCompile(`((?i:` + compoundName + `): +)` + bareWord)},
	{nameHints, regexp.MustCompile(`(` + secretName + `: +)(?:[\w+/=.~-]*[A-Z][\w+/=.~-]{15,}|\w{16,}[\w+/=.~-]*)`)},
	// The secrets of a CSI request, as JSON, Go and protobuf print them.
	{[]string{"secrets"}, regexp.MustCompile(`((?i:secrets)(?:` + anyQuote + `)?[:=] ?(?:\{|<|map\[(?:string\]string\{)?))[^}>\]]+`)},
	{[]string{"://"}, regexp.MustCompile(`(://[^\s/:@"]*:)(?:[^\s/"]+|\d*[^\d\s/"][^\s"@]*)(?P<after>@)`)}, // digits and a slash are a port
	{[]string{"user"}, regexp.MustCompile(`(\buser(?:name)?=[^\s,%"]+%)` + bareWord)},
	{[]string{"bearer", "basic"}, regexp.MustCompile(`((?i:bearer|authorization\W+basic) )[\w+/=.~-]{16,}`)},
	// A Ceph key, a JSON Web Token and a private key show by their form.
	{[]string{"==", "eyj", "private key"}, regexp.MustCompile(
		`()(?:\bAQ[\w+/]{36}==|\beyJ[\w-]+\.[\w-]+\.[\w-]*|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-"]*(?:-----END [A-Z ]*-----)?)`)},
}

var nameHints = []string{"pass", "pwd", "secret", "token", "credential", "sig", "key"}

// mask replaces each credential in a text with asterisks.
func mask(text string) string {
	lower := strings.ToLower(text)
	for _, c := range credentials {
		if slices.ContainsFunc(c.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = c.pattern.ReplaceAllString(text, "${1}***${after}")
		}
	}
	return text
}

// maskMessages masks an Event's message, and every message in an object's status, whichever of them trimming keeps.
func maskMessages(object Object) {
	if event, isEvent := object.(*corev1.Event); isEvent {
		event.Message = mask(event.Message)
	} else {
		maskFields(reflect.ValueOf(object).Elem().FieldByName("Status"))
	}
}

func maskFields(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		maskFields(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			maskFields(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				maskFields(field)
			}
		}
	case reflect.String:
		// Names, phases and reasons have none of these characters. Only free text has.
		if text := value.String(); strings.ContainsAny(text, " =:") {
			if masked := mask(text); masked != text {
				value.SetString(masked)
			}
		}
	default:
	}
}
