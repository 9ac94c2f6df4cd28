package config

// The kubectl plugin finds a sidecar's settings in a container's spec, both to migrate and to diagnose it.

import (
	"regexp"
	"strings"
)

// Flag is one flag on a command line.
type Flag struct {
	Name, Value string
	// Index is that of the flag's first argument, and Count is 1 or 2.
	Index, Count int
}

// ReadFlags follows Go's syntax: one dash or two, and a value after "=" or, if takesValue says so, in the next argument.
// It skips the arguments that are no flags, and a last flag that lacks its value.
func ReadFlags(args []string, takesValue func(name string) bool) (flags []Flag) {
	for i := 0; i < len(args); i++ {
		text, isFlag := strings.CutPrefix(args[i], "-")
		name, value, hasValue := strings.Cut(strings.TrimPrefix(text, "-"), "=")
		switch {
		case !isFlag:
		case hasValue:
			flags = append(flags, Flag{name, value, i, 1})
		case !takesValue(name):
			flags = append(flags, Flag{name, "true", i, 1})
		case i+1 < len(args):
			flags = append(flags, Flag{name, args[i+1], i, 2})
			i++
		}
	}
	return flags
}

// Variables holds the values of a container's env that are known before the pod starts.
type Variables map[string]string

// VariableReference matches $(NAME), with the name as its group, and the escape $$.
var VariableReference = regexp.MustCompile(`\$\$|\$\(([^)]+)\)`)

// maxExpansion is longer than any path or address. It stops variables that double one another.
const maxExpansion = 4096

// Define adds the next entry of env, whose value can refer to the earlier ones.
func (v Variables) Define(name, value string) { v[name] = v.Expand(value) }

// Expand replaces $(NAME) as the kubelet does. A reference to an unknown value stays as it is.
func (v Variables) Expand(text string) string {
	if !strings.Contains(text, "$(") {
		return text
	}
	room := maxExpansion
	return VariableReference.ReplaceAllStringFunc(text, func(reference string) string {
		value, found := v[strings.Trim(reference, "$()")]
		if room -= len(value); !found || room < 0 {
			return reference
		}
		return value
	})
}

// ImageName returns an image's name without its registry and folders, and its tag.
func ImageName(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return name, tag
}
