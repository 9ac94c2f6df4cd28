package config

import (
	"cmp"
	"flag"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/shared/plugintype"
)

// Cluster holds the settings of the features that use the API server.
type Cluster struct {
	WatchCSINode bool
	EmitEvents   bool
	// StartupTaints are the keys to remove, each listed once.
	StartupTaints []string
	// NodeName is empty if it is left to the service account token.
	NodeName string
}

// reservedTaintPrefixes are Kubernetes' own. Removing such a taint would undo a cordon or an eviction.
var reservedTaintPrefixes = []string{"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node-role.kubernetes.io/"}

func (r *rawConfig) clusterFlags() *flag.FlagSet {
	f := new(flag.FlagSet)
	f.BoolVar(&r.EmitEvents, "emit-events", false, "record problems and recoveries as Events on this pod")
	f.Var((*keyList)(&r.StartupTaints), "startup-taint", "remove the taints with this `key` from the Node while the plugin is registered and ready; separate several with commas")
	f.BoolVar(&r.WatchCSINode, "watch-csinode", false, "restore a lost CSINode entry, and let doctor check the VolumeAttachments")
	f.StringVar(&r.NodeName, "node-name", "", "this Node's `name`; by default $NODE_NAME, $KUBE_NODE_NAME or the one in the service account token")
	return f
}

func (r *rawConfig) checkCluster(env Environment) error {
	for _, key := range r.StartupTaints {
		if err := checkTaintKey(key); err != nil {
			return err
		}
	}

	r.NodeName = cmp.Or(r.NodeName, env.Getenv("NODE_NAME"), env.Getenv("KUBE_NODE_NAME"))
	// In a pod the token has the name. A missing token is reported as a problem, and does not stop registration.
	if r.NodeName != "" || env.InPod() {
		return nil
	}
	const needsName = "it needs the Node's name: set NODE_NAME from spec.nodeName in the container's env, or --node-name"
	switch {
	case r.WatchCSINode:
		return flagError("watch-csinode", needsName)
	case len(r.StartupTaints) > 0:
		return flagError("startup-taint", needsName)
	}
	return nil
}

func checkTaintKey(key string) error {
	const name = "startup-taint"
	switch {
	case key == "":
		return flagError(name, "a key is empty: give one such as disk.example.com/agent-not-ready, or remove the flag or the extra comma")
	case strings.ContainsAny(key, "=:"):
		return flagError(name, "%q has a value or an effect: give only the key, which is removed whatever its value and effect", key)
	case plugintype.CheckLabel(key, "") != nil:
		return flagError(name, "%q is not a taint key: write an optional lowercase domain and a slash, and then at most 63 letters, digits, dashes, underscores and dots, as in disk.example.com/agent-not-ready", key)
	case slices.ContainsFunc(reservedTaintPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }):
		return flagError(name, "%q is managed by Kubernetes: choose a key of your own, such as disk.example.com/agent-not-ready", key)
	}
	return nil
}

// keyList is a comma-separated list. A repeated flag adds to it, since a dropped key would leave nodes tainted.
type keyList []string

func (l *keyList) String() string { return strings.Join(*l, ",") }

func (l *keyList) Get() any { return []string(*l) }

func (l *keyList) Set(value string) error {
	for key := range strings.SplitSeq(value, ",") {
		if key = strings.TrimSpace(key); !slices.Contains(*l, key) {
			*l = append(*l, key)
		}
	}
	return nil
}
