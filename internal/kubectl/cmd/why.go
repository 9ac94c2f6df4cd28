package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
	"github.com/registrar/registrar/internal/shared/problem"
)

// subjectKinds are what why can be asked about, with the short names that kubectl has for them.
var subjectKinds = []struct {
	*cluster.Kind
	usual, short string
}{
	{cluster.Pods.Kind, "pod", "po"},
	{cluster.Claims.Kind, "pvc", "pvc"},
	{cluster.Volumes.Kind, "pv", "pv"},
	{cluster.Nodes.Kind, "node", "no"},
	{cluster.Deployments.Kind, "deployment", "deploy"},
	{cluster.StatefulSets.Kind, "statefulset", "sts"},
	{cluster.DaemonSets.Kind, "daemonset", "ds"},
	{cluster.Jobs.Kind, "job", "job"},
	{cluster.CSIDrivers.Kind, "csidriver", "csidriver"},
	{cluster.Snapshots.Kind, "volumesnapshot", "vs"},
	{cluster.Namespaces.Kind, "namespace", "ns"},
}

// kindNamed also takes what "kubectl get -o name" prints, such as deployment.apps. It returns nil for any other word.
func kindNamed(word string) *cluster.Kind {
	name, group, qualified := strings.Cut(strings.ToLower(word), ".")
	for _, k := range subjectKinds {
		long, gvk := strings.ToLower(k.Name), k.GroupVersionKind()
		if slices.Contains([]string{long, long + "s", k.short}, name) &&
			(!qualified || strings.TrimPrefix(group, gvk.Version+".") == gvk.Group) {
			return k.Kind
		}
	}
	return nil
}

func kindNames() []string {
	var names []string
	for _, k := range subjectKinds {
		names = append(names, k.usual)
	}
	return names
}

type whyCommand struct {
	session
	allNamespaces bool
	drain         bool
	selector      string
}

func (p *plugin) whyCommand() *cobra.Command {
	w := &whyCommand{session: session{plugin: p}}
	cmd := &cobra.Command{
		Use:   "why [POD | KIND/NAME... | KIND NAME...]",
		Short: "Say why something is stuck on storage or on a node plugin",
		Long: `Name the cause and the fix for a pod, a claim or a volume that is stuck: at its start, while it runs, or while it is deleted.
With no name, find everything that is stuck, grouped by cause.

The kinds are ` + strings.Join(kindNames(), ", ") + `.

The exit status is 0 if nothing is stuck, 1 if something is, and 2 if the plugin could not find out.`,
		Example: `  kubectl registrar why -n shop db-0
  kubectl registrar why pvc/data-db-0 deployment/web
  kubectl registrar why node node-17 --drain
  kubectl registrar why -A --save stuck.yaml`,
		RunE:              w.run,
		ValidArgsFunction: w.complete,
	}
	cmd.Flags().BoolVarP(&w.allNamespaces, "all-namespaces", "A", false, "look at the whole cluster")
	cmd.Flags().StringVarP(&w.selector, "selector", "l", "", "look only at objects with these `labels`, such as app=db")
	cmd.Flags().BoolVar(&w.drain, "drain", false, "say what a drain of the nodes would hang on or strand")
	w.addFlags(cmd)
	return cmd
}

func (w *whyCommand) run(cmd *cobra.Command, args []string) error {
	targets, err := w.parse(args)
	if err != nil {
		return err
	}
	if w.drain && (len(targets) == 0 || slices.ContainsFunc(targets, isNoNode)) {
		return errors.New("--drain needs nodes, such as node/NAME or node -l pool=old")
	}
	if _, err := labels.Parse(w.selector); err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	if err := w.open(cmd); err != nil {
		return err
	}
	if w.allNamespaces {
		w.namespace = ""
	}
	for i, t := range targets {
		targets[i].Query.Namespace = w.namespace
		if w.file != nil && t.Query.Name != "" && !cmd.Flags().Changed("namespace") {
			targets[i].Query.Namespace = w.file.NamespaceOf(t.Kind, t.Query.Name)
		}
	}

	var r report.Report
	view := w.newView(cmd.Context())
	switch {
	case w.drain:
		r, err = rules.Drain(view, targets)
	case len(targets) == 0:
		r = rules.Sweep(view, w.namespace, w.selector)
	case len(targets) == 1 && targets[0].Kind == cluster.Pods.Kind && targets[0].Query.Name != "":
		r, err = rules.Pod(view, targets[0].Query.Namespace, targets[0].Query.Name)
	default:
		r, err = rules.Why(view, targets)
	}
	if err != nil {
		w.status.clear()
		return err
	}
	return w.finish(cmd.Context(), view, r, false)
}

func isNoNode(t rules.Target) bool { return t.Kind != cluster.Nodes.Kind || t.Query == cluster.Query{} }

// parse reads the arguments as kubectl does, except that a name with no kind is that of a pod.
func (w *whyCommand) parse(args []string) ([]rules.Target, error) {
	kind, selects := cluster.Pods.Kind, w.selector != "" || w.allNamespaces
	if len(args) > 0 && kindNamed(args[0]) != nil && (len(args) > 1 || selects) {
		if kind, args = kindNamed(args[0]), args[1:]; len(args) == 0 {
			return []rules.Target{{Kind: kind, Query: cluster.Query{Labels: w.selector}}}, nil
		}
	}
	var targets []rules.Target
	for _, arg := range args {
		target := rules.Target{Kind: kind, Query: cluster.Query{Name: arg}}
		if word, name, found := strings.Cut(arg, "/"); found {
			target = rules.Target{Kind: kindNamed(word), Query: cluster.Query{Name: name}}
		}
		switch name := target.Query.Name; {
		case target.Kind == nil:
			return nil, fmt.Errorf("%q does not start with a kind. The kinds are %s. Give the namespace with -n", arg,
				strings.Join(kindNames(), ", "))
		case !problem.IsObjectName(strings.ToLower(name)): // a driver's name may have capitals
			return nil, fmt.Errorf("%q is not the name of a %s", name, strings.ToLower(target.Kind.Name))
		case w.selector != "":
			return nil, errors.New("give names or --selector, not both")
		case w.allNamespaces && target.Kind.Namespaced:
			return nil, errors.New("a name cannot be looked up in all namespaces. Give its namespace with -n")
		}
		targets = append(targets, target)
	}
	return targets, nil
}
