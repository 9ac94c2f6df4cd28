package kube

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// attacherPatience is far longer than a running attacher takes to put its finalizer on an attachment.
	attacherPatience = time.Minute
	// maxFailures is how many attach errors are shown. More are nearly always the same one.
	maxFailures  = 5
	maxHandleLen = 256
)

// CheckAttachments explains why a driver's volumes wait to be attached to this node. It returns
// how many of the node's volumes it could check, and uses only GETs by name, never a list.
func (c *Client) CheckAttachments(ctx context.Context, driverName string) (checked int, problems []api.Problem) {
	check := attachCheck{node: c.node, driver: driverName}
	s, err := c.connect()
	if err == nil {
		defer s.close()
		err = check.run(ctx, s)
	}
	if err != nil {
		check.add(time.Now(), unavailable(err))
	}
	return check.checked, check.problems
}

type attachCheck struct {
	node, driver string

	checked    int
	problems   []api.Problem
	unanswered int
	oldest     metadata // of the unanswered attachments
}

func (a *attachCheck) run(ctx context.Context, s *session) error {
	found, err := s.node(ctx, a.node)
	if err != nil {
		return err
	}
	for _, volume := range found.Status.VolumesInUse {
		handle, ours := strings.CutPrefix(volume, "kubernetes.io/csi/"+a.driver+"^")
		if !ours {
			continue
		}
		if !slices.Contains(found.Status.VolumesAttached, named{volume}) {
			if err := a.inspect(ctx, s, handle); err != nil {
				return err
			}
		}
		a.checked++
	}
	if a.unanswered == 0 {
		return nil
	}
	return a.explainSilence(ctx, s)
}

func (a *attachCheck) inspect(ctx context.Context, s *session, handle string) error {
	var attachment volumeAttachment
	name := attachmentName(handle, a.driver, a.node)
	err := s.get(ctx, storageAPI+"volumeattachments/"+name, nil, &attachment)
	meta, status := attachment.Metadata, attachment.Status
	switch {
	case isNotFound(err), meta.deleted(), status.Attached:
		// No attach is being asked for.
	case err != nil:
		return err
	case status.AttachError != nil:
		if len(a.problems) < maxFailures {
			a.add(meta.CreationTimestamp, problem.New(api.AttachFailed, "the attacher cannot attach volume %s (VolumeAttachment %s): %s",
				text.Clip(handle, maxHandleLen), name, status.AttachError.Message))
		}
	case len(meta.Finalizers) == 0 && time.Since(meta.CreationTimestamp) >= attacherPatience:
		if a.unanswered++; a.unanswered == 1 || meta.CreationTimestamp.Before(a.oldest.CreationTimestamp) {
			a.oldest = meta
		}
	}
	return nil
}

// explainSilence reports all unanswered attachments as one problem, since they have one cause.
func (a *attachCheck) explainSilence(ctx context.Context, s *session) error {
	message := fmt.Sprintf("no attacher has touched the VolumeAttachment %s in %s",
		a.oldest.Name, time.Since(a.oldest.CreationTimestamp).Round(time.Second))
	if a.unanswered > 1 {
		message += fmt.Sprintf(", nor %d more of this node", a.unanswered-1)
	}

	var driver csiDriver
	err := s.get(ctx, storageAPI+"csidrivers/"+a.driver, nil, &driver)
	silence := problem.New(api.AttachUnanswered, "%s", message)
	switch required := driver.Spec.AttachRequired; {
	case isNotFound(err):
		err = nil
		silence = problem.New(api.AttachUnanswered, "%s; the CSIDriver object %s is missing, which means that attach is required", message, a.driver).
			WithFix("Run the external-attacher for this driver. If the driver needs no attach, create the CSIDriver %s with attachRequired: false.", a.driver)
	case required != nil && !*required:
		return nil // they date from before that setting, and hold up no new pod
	}
	a.add(a.oldest.CreationTimestamp, silence)
	return err
}

func (a *attachCheck) add(since time.Time, p api.Problem) {
	p.Since = since
	a.problems = append(a.problems, p)
}

// attachmentName is how Kubernetes names the VolumeAttachment of a volume on a node.
func attachmentName(handle, driver, node string) string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(handle+driver+node)))
}
