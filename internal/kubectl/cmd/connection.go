package cmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// connection holds kubectl's flags. They come from clientcmd, because cli-runtime links the client of every API group.
type connection struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	userExtra  []string
}

// addFlags gives every command kubectl's flags, and the command "options" that lists them, as kubectl has.
func (c *connection) addFlags(root *cobra.Command) {
	flags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&c.overrides, flags, names)
	flags.StringVar(&c.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file to use")
	flags.StringArrayVar(&c.userExtra, "as-user-extra", nil, "User extra to impersonate, as key=value; can be repeated")
	flags.String("cache-dir", "", "Has no effect: the plugin keeps no cache")
	var klogFlags flag.FlagSet
	klog.InitFlags(&klogFlags)
	flags.AddGoFlag(klogFlags.Lookup("v"))

	usage := flags.FlagUsages()
	root.AddCommand(&cobra.Command{
		Use:   "options",
		Short: "List kubectl's flags, such as --context, which every command takes",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), usage) },
	})
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Name != "namespace" && f.Name != "context" })
	root.PersistentFlags().AddFlagSet(flags)
	completeFlag(root, "context", c.contexts)
}

func (c *connection) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

// connect returns a client, and the namespace from the flags or the kubeconfig.
func (c *connection) connect(ctx context.Context) (*cluster.Client, string, error) {
	loader := c.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured. Set KUBECONFIG, or give --kubeconfig or --context")
	} else if err != nil {
		return nil, "", fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	for _, pair := range c.userExtra {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, "", fmt.Errorf("--as-user-extra is %q: write key=value", pair)
		}
		if config.Impersonate.Extra == nil {
			config.Impersonate.Extra = map[string][]string{}
		}
		config.Impersonate.Extra[key] = append(config.Impersonate.Extra[key], value)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	client, err := cluster.Connect(ctx, config)
	return client, namespace, err
}

var isPlainWord = regexp.MustCompile(`^[-\w./:@]+$`).MatchString

// clusterFlags returns the user's choice of a cluster, for the commands in a report. It never has credentials.
func (c *connection) clusterFlags() []string {
	flags := []string{"--kubeconfig=" + c.kubeconfig, "--context=" + c.overrides.CurrentContext,
		"--cluster=" + c.overrides.Context.Cluster, "--server=" + c.overrides.ClusterInfo.Server}
	return slices.DeleteFunc(flags, func(flag string) bool { return strings.Index(flag, "=") == len(flag)-1 })
}
