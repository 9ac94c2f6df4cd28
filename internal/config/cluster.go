package config

import (
	"cmp"
	"flag"
)

// Cluster holds the settings of the features that use the API server.
type Cluster struct {
	WatchCSINode bool
	NodeName     string
}

func (r *rawConfig) clusterFlags() *flag.FlagSet {
	f := new(flag.FlagSet)
	f.BoolVar(&r.WatchCSINode, "watch-csinode", false, "check the CSINode and the VolumeAttachments with the pod's service account")
	f.StringVar(&r.NodeName, "node-name", "", "this Node's `name`; by default $NODE_NAME or $KUBE_NODE_NAME")
	return f
}

func (r *rawConfig) checkCluster(env Environment) error {
	r.NodeName = cmp.Or(r.NodeName, env.Getenv("NODE_NAME"), env.Getenv("KUBE_NODE_NAME"))
	if r.WatchCSINode && r.NodeName == "" {
		return refuse("watch-csinode", "it needs the Node's name: set NODE_NAME from spec.nodeName in the container's env, or --node-name")
	}
	return nil
}
