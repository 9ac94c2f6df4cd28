package kube

import (
	"context"
	"net/url"
	"time"
)

// These types hold the few fields that we read of each object.

type metadata struct {
	Name              string    `json:"name"`
	ResourceVersion   string    `json:"resourceVersion"`
	CreationTimestamp time.Time `json:"creationTimestamp"`
	DeletionTimestamp time.Time `json:"deletionTimestamp"`
	Finalizers        []string  `json:"finalizers"`
}

func (m metadata) deleted() bool { return !m.DeletionTimestamp.IsZero() }

type named struct {
	Name string `json:"name"`
}

type node struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		VolumesInUse    []string `json:"volumesInUse"`
		VolumesAttached []named  `json:"volumesAttached"`
	} `json:"status"`
}

type csiNode struct {
	Spec struct {
		Drivers []named `json:"drivers"`
	} `json:"spec"`
}

type csiDriver struct {
	Spec struct {
		AttachRequired *bool `json:"attachRequired"`
	} `json:"spec"`
}

type volumeAttachment struct {
	Metadata metadata `json:"metadata"`
	Status   struct {
		Attached    bool `json:"attached"`
		AttachError *struct {
			Message string `json:"message"`
		} `json:"attachError"`
	} `json:"status"`
}

func (s *session) node(ctx context.Context, name string) (found node, err error) {
	err = s.get(ctx, "/api/v1/nodes/"+name, nil, &found)
	return found, err
}

// csiNode lists by name, since a list gives a version to watch from even when the object is missing.
// A missing object reads as one with no drivers.
func (s *session) csiNode(ctx context.Context, name string) (found csiNode, version string, err error) {
	var list struct {
		Metadata metadata  `json:"metadata"`
		Items    []csiNode `json:"items"`
	}
	err = s.get(ctx, storageAPI+"csinodes", only(name), &list)
	if len(list.Items) > 0 {
		found = list.Items[0]
	}
	return found, list.Metadata.ResourceVersion, err
}

func only(name string) url.Values {
	return url.Values{"fieldSelector": {"metadata.name=" + name}}
}
