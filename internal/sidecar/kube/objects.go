package kube

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// The paths of the collections. Each caller declares the few fields that it needs of their objects.
const (
	Nodes             = "/api/v1/nodes"
	CSINodes          = "/apis/storage.k8s.io/v1/csinodes"
	CSIDrivers        = "/apis/storage.k8s.io/v1/csidrivers"
	VolumeAttachments = "/apis/storage.k8s.io/v1/volumeattachments"
)

// Metadata is a part of an object's metadata.
type Metadata struct {
	Name              string    `json:"name"`
	UID               string    `json:"uid"`
	CreationTimestamp time.Time `json:"creationTimestamp"`
	DeletionTimestamp time.Time `json:"deletionTimestamp"`
	Finalizers        []string  `json:"finalizers"`
}

// Deleted says whether the object is being deleted.
func (m Metadata) Deleted() bool { return !m.DeletionTimestamp.IsZero() }

// GetNode is Get for this node's Node.
func (c *Client) GetNode(ctx context.Context, node any) error {
	if c.Node() == "" {
		return errNoNodeName
	}
	return c.Get(ctx, Nodes, c.Node(), node)
}

// List returns the object in a collection that has this node's name, or nil if there is none.
func List[T any](ctx context.Context, c *Client, collection string) (*T, error) {
	object, _, err := list[T](ctx, c, collection)
	return object, err
}

// list also returns the version to watch from. Unlike a get, it has one even if the object is missing.
func list[T any](ctx context.Context, c *Client, collection string) (object *T, version string, err error) {
	if c.Node() == "" {
		return nil, "", errNoNodeName
	}
	var result struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Items []T `json:"items"`
	}
	err = c.do(ctx, c.selectOwn(collection), &result)
	if err == nil && len(result.Items) > 0 {
		object = &result.Items[0]
	}
	return object, result.Metadata.ResourceVersion, err
}

func (c *Client) selectOwn(collection string) request {
	return request{method: http.MethodGet, path: collection, query: url.Values{"fieldSelector": {"metadata.name=" + c.Node()}}}
}
