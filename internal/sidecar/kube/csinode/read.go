package csinode

import (
	"context"

	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
)

type csiNode struct {
	Metadata struct {
		OwnerReferences []kube.Reference `json:"ownerReferences"`
	} `json:"metadata"`
	Spec struct {
		Drivers []entry `json:"drivers"`
	} `json:"spec"`
}

type entry struct {
	Name        string `json:"name"`
	Allocatable struct {
		Count int64 `json:"count"`
	} `json:"allocatable"`
}

// find returns the driver's entry, or nil. A nil CSINode has no entries.
func (n *csiNode) find(driver string) *entry {
	if n != nil {
		for i := range n.Spec.Drivers {
			if n.Spec.Drivers[i].Name == driver {
				return &n.Spec.Drivers[i]
			}
		}
	}
	return nil
}

// owner returns the UID of the Node that the kubelet made this CSINode for, or "".
func (n *csiNode) owner() string {
	if len(n.Metadata.OwnerReferences) == 0 {
		return ""
	}
	return n.Metadata.OwnerReferences[0].UID
}

// ReadNode reads what the kubelet last wrote about a driver, for registration.Config.ReadNode.
// It leaves out whatever this container cannot read, and fails only during an outage of the API server.
func ReadNode(ctx context.Context, client *kube.Client, driver string) (api.Node, error) {
	var found api.Node
	if actual := client.TokenNode(); actual != "" && actual != client.Node() {
		return found, nil // the objects of another node say nothing about this one
	}

	var node struct {
		Metadata struct {
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
	}
	node.Metadata.Labels = map[string]string{}
	if err := client.GetNode(ctx, &node); kube.IsOutage(err) {
		return api.Node{}, err
	} else if err == nil {
		found.Labels = node.Metadata.Labels
	}

	current, err := kube.List[csiNode](ctx, client, kube.CSINodes)
	if kube.IsOutage(err) {
		return api.Node{}, err
	}
	if entry := current.find(driver); entry != nil {
		found.VolumeLimit = &entry.Allocatable.Count
	}
	return found, nil
}
