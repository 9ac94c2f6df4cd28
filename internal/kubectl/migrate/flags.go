package migrate

import (
	"slices"
	"strings"
	"sync"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/config"
)

// A flagSet tells for each flag of a program whether it is a boolean, which takes no separate value.
type flagSet map[string]bool

// klogFlags were accepted by old releases of both upstream sidecars. Ours always logs to standard error.
var klogFlags = flagSet{
	"logtostderr": true, "alsologtostderr": true, "add_dir_header": true, "skip_headers": true,
	"skip_log_headers": true, "one_output": true, "stderrthreshold": false, "log_dir": false,
	"log_file": false, "log_file_max_size": false, "log_backtrace_at": false,
}

var registrarFlags = sync.OnceValue(func() flagSet {
	set := flagSet{}
	for _, group := range config.Groups() {
		for _, f := range group.Flags {
			boolean, ok := f.Value.(interface{ IsBoolFlag() bool })
			set[f.Name] = ok && boolean.IsBoolFlag()
		}
	}
	return set
})

var livenessprobeFlags = flagSet{
	"csi-address": false, "probe-timeout": false, "health-port": false, "http-endpoint": false,
	"metrics-address": false, "metrics-path": false, "connection-timeout": false, "automaxprocs": true,
	"v": false, "vmodule": false, "logging-format": false, "log-flush-frequency": false,
	"log-text-split-stream": true, "log-text-info-buffer-size": false,
	"log-json-split-stream": true, "log-json-info-buffer-size": false,
}

// argument is one item of a container's command or args.
type argument struct {
	manifest.Node
	list string
}

// flag is one flag on a command line. It takes one argument, or two.
type flag struct {
	name, value string
	arguments   []argument
}

// commandLine is a container's flags, read as Go's flag package reads them.
type commandLine struct {
	flags []flag
	// unknown is the first argument that the program would reject or ignore.
	unknown *argument
}

func (c *container) arguments() (arguments []argument) {
	for _, list := range []string{"command", "args"} {
		for i, item := range c.Items(list) {
			if list != "command" || i > 0 {
				arguments = append(arguments, argument{item, list})
			}
		}
	}
	return arguments
}

func (c *container) parse(set flagSet) (line commandLine) {
	arguments := c.arguments()
	var words []string
	for _, argument := range arguments {
		word := argument.Text()
		if strings.HasPrefix(word, "$(") && strings.HasPrefix(c.expand(word), "-") { // the whole flag comes from a variable
			word = c.expand(word)
		}
		words = append(words, word)
	}
	next := 0
	for _, f := range config.ReadFlags(words, func(name string) bool { return !set[name] && !klogFlags[name] }) {
		_, isKnown := set[f.Name]
		if _, isKlog := klogFlags[f.Name]; f.Index != next || !isKnown && !isKlog {
			break
		}
		next += f.Count
		line.flags = append(line.flags, flag{f.Name, f.Value, arguments[f.Index:next]})
	}
	if next < len(arguments) {
		line.unknown = &arguments[next]
	}
	return line
}

// lookup returns the flag that takes effect, which is the last one of its name.
func (l commandLine) lookup(name string) (flag, bool) {
	for _, f := range slices.Backward(l.flags) {
		if f.name == name {
			return f, true
		}
	}
	return flag{}, false
}

func (l commandLine) has(name string) bool {
	_, found := l.lookup(name)
	return found
}

func (l commandLine) value(name string) string {
	f, _ := l.lookup(name)
	return f.value
}

func (s *sidecar) flags() commandLine { return s.parse(registrarFlags()) }

// setFlag changes a flag where it is, or adds it after the other flags.
func (s *sidecar) setFlag(name, value string) {
	text := "--" + name + "=" + value
	switch f, found := s.flags().lookup(name); {
	case found && f.value == value:
		return
	case found && len(f.arguments) == 2:
		f.arguments[1].Replace(manifest.String(value))
	case found:
		f.arguments[0].Replace(manifest.String(text))
	default:
		s.appendArgument(text)
	}
	s.changed("set %s", text)
}

// enableFlag turns a boolean flag on.
func (s *sidecar) enableFlag(name string) {
	if s.flags().has(name) {
		s.setFlag(name, "true")
		return
	}
	s.appendArgument("--" + name)
	s.changed("set --%s", name)
}

func (s *sidecar) appendArgument(text string) {
	arguments := s.arguments()
	s.Append(arguments[len(arguments)-1].list, manifest.String(text))
}

func (s *sidecar) removeFlag(f flag) {
	for _, argument := range f.arguments {
		s.Remove(argument.list, argument.Node)
	}
	s.changed("removed --%s=%s", f.name, f.value)
}

// removeDeadFlags removes the flags that a later one overrides, and those that have no effect here.
func (s *sidecar) removeDeadFlags() {
	line := s.flags()
	last := map[string]int{}
	for i, f := range line.flags {
		last[f.name] = i
	}
	for i, f := range line.flags {
		isOverridden := last[f.name] != i && f.name != "startup-taint" // whose values add up
		if _, isKnown := registrarFlags()[f.name]; !isKnown || f.name == "connection-timeout" || isOverridden {
			s.removeFlag(f)
		}
	}
}
