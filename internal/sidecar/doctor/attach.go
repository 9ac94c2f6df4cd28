package doctor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// maxFailures is how many attach errors are shown. More are nearly always the same one.
	maxFailures  = 5
	maxHandleLen = 256
)

// checkAttachments explains why a driver's volumes wait to be attached to this node. It returns
// how many of the node's volumes it could check. It needs get on nodes, volumeattachments and csidrivers.
func checkAttachments(ctx context.Context, client *kube.Client, driverName string) (checked int, problems []api.Problem) {
	check := attachCheck{client: client, driver: driverName}
	if err := check.run(ctx); err != nil {
		check.add(time.Now(), kube.Unavailable(err))
	}
	return check.checked, check.problems
}

type attachedVolume struct {
	Name string `json:"name"`
}

type nodeVolumes struct {
	Status struct {
		VolumesInUse    []string         `json:"volumesInUse"`
		VolumesAttached []attachedVolume `json:"volumesAttached"`
	} `json:"status"`
}

type csiDriver struct {
	Spec struct {
		AttachRequired *bool `json:"attachRequired"`
	} `json:"spec"`
}

type volumeAttachment struct {
	Metadata kube.Metadata `json:"metadata"`
	Status   struct {
		Attached    bool `json:"attached"`
		AttachError *struct {
			Message string `json:"message"`
		} `json:"attachError"`
	} `json:"status"`
}

type attachCheck struct {
	client *kube.Client
	driver string

	checked    int
	problems   []api.Problem
	unanswered int
	oldest     kube.Metadata // of the unanswered attachments
}

func (a *attachCheck) run(ctx context.Context) error {
	var found nodeVolumes
	if err := a.client.GetNode(ctx, &found); err != nil {
		return err
	}
	for _, volume := range found.Status.VolumesInUse {
		handle, ours := strings.CutPrefix(volume, "kubernetes.io/csi/"+a.driver+"^")
		if !ours {
			continue
		}
		if !slices.Contains(found.Status.VolumesAttached, attachedVolume{volume}) {
			if err := a.inspect(ctx, handle); err != nil {
				return err
			}
		}
		a.checked++
	}
	if a.unanswered == 0 {
		return nil
	}
	return a.explainSilence(ctx)
}

func (a *attachCheck) inspect(ctx context.Context, handle string) error {
	var attachment volumeAttachment
	name := attachmentName(handle, a.driver, a.client.Node())
	err := a.client.Get(ctx, kube.VolumeAttachments, name, &attachment)
	meta, status := attachment.Metadata, attachment.Status
	switch {
	case kube.IsNotFound(err), meta.Deleted(), status.Attached:
		// No attach is being asked for.
	case err != nil:
		return err
	case status.AttachError != nil:
		if len(a.problems) < maxFailures {
			a.add(meta.CreationTimestamp, problem.New(api.AttachFailed, "the attacher cannot attach volume %s (VolumeAttachment %s): %s",
				text.Clip(handle, maxHandleLen), name, status.AttachError.Message))
		}
	case len(meta.Finalizers) == 0 && time.Since(meta.CreationTimestamp) >= problem.AttacherTimeout:
		if a.unanswered++; a.unanswered == 1 || meta.CreationTimestamp.Before(a.oldest.CreationTimestamp) {
			a.oldest = meta
		}
	}
	return nil
}

// explainSilence reports all unanswered attachments as one problem, since they have one cause.
func (a *attachCheck) explainSilence(ctx context.Context) error {
	message := fmt.Sprintf("no attacher has touched the VolumeAttachment %s in %s",
		a.oldest.Name, time.Since(a.oldest.CreationTimestamp).Round(time.Second))
	if a.unanswered > 1 {
		message += fmt.Sprintf(", nor %d more of this node", a.unanswered-1)
	}

	var driver csiDriver
	err := a.client.Get(ctx, kube.CSIDrivers, a.driver, &driver)
	silence := problem.New(api.AttachUnanswered, "%s", message)
	switch required := driver.Spec.AttachRequired; {
	case kube.IsNotFound(err):
		err = nil
		silence = problem.New(api.AttachUnanswered, "%s; the CSIDriver object %s is missing, which means that attach is required", message, a.driver).
			WithFix("Run the external-attacher for this driver. If the driver needs no attach, create the CSIDriver %s with attachRequired: false.", a.driver)
	case required != nil && !*required:
		return nil // the attachments are older than attachRequired: false, and hold up no new pod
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
