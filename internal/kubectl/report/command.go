package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
)

// Command holds the arguments of one call of kubectl, or of several that run in turn.
type Command [][]string

// Kubectl puts a name in place of each %s among the words. It returns nil if one is no valid name, as in a forged file.
func Kubectl(words string, names ...string) Command {
	args := strings.Fields(words)
	for i := range args {
		if strings.Contains(args[i], "%s") {
			if !problem.IsObjectName(names[0]) {
				return nil
			}
			args[i], names = strings.Replace(args[i], "%s", names[0], 1), names[1:]
		}
	}
	return Command{args}
}

// withFlags adds flags to each call, before the "--" that starts a container's command.
func (c Command) withFlags(flags []string) (completed Command) {
	for _, args := range c {
		end := slices.Index(args, "--")
		if end < 0 {
			end = len(args)
		}
		completed = append(completed, slices.Concat(args[:end], flags, args[end:]))
	}
	return completed
}

// shellWord splits an argument into the name of its flag, if it has one, and a value that needs quotes.
var shellWord = regexp.MustCompile(`(?s)^(--[-\w]+=)?(.*[^-\w./:@=].*)$`)

// String returns the command as a line for a shell.
func (c Command) String() string {
	var calls []string
	for _, args := range c {
		call := "kubectl"
		for _, arg := range args {
			if match := shellWord.FindStringSubmatch(arg); match != nil {
				arg = match[1] + "'" + strings.ReplaceAll(match[2], "'", `'\''`) + "'"
			}
			call += " " + arg
		}
		calls = append(calls, call)
	}
	return strings.Join(calls, " && ")
}

// MarshalText gives JSON the line for a shell.
func (c Command) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
