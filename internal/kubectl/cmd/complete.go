package cmd

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// Args returns the arguments for Run. kubectl completes a plugin's command line by running kubectl_complete-NAME,
// which may be a link to the plugin itself.
func Args(commandLine []string) []string {
	if strings.HasPrefix(filepath.Base(commandLine[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...)
	}
	return commandLine[1:]
}

// complete offers pods and kinds, and then the names of a kind.
func (w *whyCommand) complete(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	switch word, _, hasKind := strings.Cut(typed, "/"); {
	case hasKind:
		for _, name := range w.names(cmd, kindNamed(word)) {
			offers = append(offers, word+"/"+name)
		}
	case len(args) > 0 && kindNamed(args[0]) != nil:
		offers = w.names(cmd, kindNamed(args[0]))
	default:
		offers = w.names(cmd, cluster.Pods.Kind)
		for _, kind := range kindNames() {
			offers = append(offers, kind+"/")
		}
	}
	offers = slices.DeleteFunc(matching(offers, typed), func(offer string) bool { return slices.Contains(args, offer) })
	if len(offers) == 1 && strings.HasSuffix(offers[0], "/") {
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// names returns none after an error, which a shell has no place to show.
func (s *session) names(cmd *cobra.Command, kind *cluster.Kind) []string {
	if kind == nil || s.from == "-" || s.open(cmd) != nil {
		return nil
	}
	s.status.out = nil
	objects, _ := s.newView(cmd.Context()).Objects(kind, cluster.Query{Namespace: s.namespace})
	var names []string
	for _, object := range objects {
		if isPlainWord(object.GetName()) { // a file can hold any name
			names = append(names, object.GetName())
		}
	}
	return names
}

func (c *connection) contexts(*cobra.Command) []string {
	config, _ := c.loader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts))
}

func completeFlag(cmd *cobra.Command, flag string, values func(*cobra.Command) []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return matching(values(cmd), typed), cobra.ShellCompDirectiveNoFileComp
	})
}

func matching(offers []string, typed string) []string {
	return slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) })
}
