package report

import (
	"slices"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// Code names a cause. Scripts depend on it. The sidecar's codes are in pkg/api, and the plugin passes them on.
type Code = api.ProblemCode

// Entry describes one of the plugin's own codes.
type Entry struct {
	Code Code
	// Meaning is the code's row in the manual.
	Meaning string
	// Fix is for the findings that have no more exact one.
	Fix string
}

// Catalog has every code of the plugin. "go test ./internal/kubectl/report -update" writes the manual's table from it.
var Catalog []Entry

func define(code Code, meaning, fix string) Code {
	Catalog = append(Catalog, Entry{code, meaning, fix})
	return code
}

// The codes, in the order in which a volume meets them.
var (
	ClaimMissing           = define("ClaimMissing", "No usable claim", "Create the PersistentVolumeClaim in the pod's namespace, or correct claimName in the pod.")
	ClaimUnbound           = define("ClaimUnbound", "No volume yet", "Read the claim's Events. Check that its StorageClass exists, and that the driver's controller runs with the external-provisioner.")
	ControllerMissing      = define("ControllerMissing", "No controller", "")
	ControllerNotRunning   = define("ControllerNotRunning", "The controller fails", "")
	VolumeAffinityConflict = define("VolumeAffinityConflict", "No node has the topology", "The volume can be used only on some nodes. Let the pod run on one of them, or add such a node, and check that the driver is registered there.")
	VolumeLimitReached     = define("VolumeLimitReached", "The node's volume limit", "Add a node, or move pods that use this driver's volumes to other nodes.")
	DriverResourceMissing  = define("DriverResourceMissing", "Nodes lack the driver's resource", "Check that the part of the driver that publishes this resource on the Nodes runs, and that the scheduler is set up as the driver needs. Otherwise add capacity.")
	StartupTaintPresent    = define("StartupTaintPresent", "A driver's taint stays", "Make the driver ready on the node, so that the taint is removed. If it is ready, check that something removes this taint key.")
	DriverNotInstalled     = define("DriverNotInstalled", "No such driver", "Install the driver's node plugin, or correct the driver's name in the volume or its StorageClass.")
	DriverPodMissing       = define("DriverPodMissing", "None on this node", "Change the tolerations, nodeSelector or affinity of the driver's workload so that it runs on this node, or keep pods that need the driver off the node.")
	DriverPodNotRunning    = define("DriverPodNotRunning", "The driver's pod fails", "Read the Events of the driver's pod, and the log of its failing container with --previous.")
	DriverNotRegistered    = define("DriverNotRegistered", "The kubelet lacks the driver", "Read the log of the container that registers the driver, and the kubelet's log. Deleting the driver's pod makes it register again.")
	UpdateIncomplete       = define("UpdateIncomplete", "An unfinished update", "Wait longer. If nothing changes, read its Events.")
	AttachedElsewhere      = define("AttachedElsewhere", "Another node holds it", "Stop the pod that uses the volume on the other node, and wait for the detach. If that node is shut down permanently, delete its Node object.")
	RolloutDeadlock        = define("RolloutDeadlock", "The old pod holds it", "Use the strategy Recreate, which stops the old pod first. The application is then down for a moment in each update.")
	MountFailed            = define("MountFailed", "A failed or hung mount", "Fix the error that the driver reported, and read the driver's log on that node. The kubelet retries the mount automatically.")
	RetryPending           = define("RetryPending", "Fixed, not yet retried", "")
	VolumeModeMismatch     = define("VolumeModeMismatch", "Block versus Filesystem", "")
	VolumeListedTwice      = define("VolumeListedTwice", "One volume, two names", "")
	SELinuxConflict        = define("SELinuxConflict", "One volume, two labels", "Give all pods that use the volume on a node the same seLinuxOptions, or set seLinuxChangePolicy: Recursive in each of them.")
	OwnershipChangeSlow    = define("OwnershipChangeSlow", "fsGroup on many files", "Let it finish: a new pod would start over. Set fsGroupChangePolicy: OnRootMismatch in the pod's securityContext, so that later mounts skip it.")
	VolumeSetupFailed      = define("VolumeSetupFailed", "A Secret, hostPath or similar", "Fix the error that the kubelet reported. It mounts this kind of volume itself, without a CSI driver.")
	DeviceNotPrepared      = define("DeviceNotPrepared", "A DRA driver's error", "Check that the DRA driver runs on this node, and read its log. The kubelet retries automatically.")
	VolumeUnusable         = define("VolumeUnusable", "Full, unhealthy or inaccessible", "")
	MountBroken            = define("MountBroken", "A dead mount", "Delete the pod, so that it is created again with a new mount. A restart of its container keeps the old one.")
	DriverRestarted        = define("DriverRestarted", "A possibly dead mount", "")
	ResizeFailed           = define("ResizeFailed", "A refused resize", "The storage administrator has to fix the error that was reported. The resize is retried automatically.")
	ResizePending          = define("ResizePending", "An unanswered resize", "")
	ModifyFailed           = define("ModifyFailed", "An unapplied VolumeAttributesClass", "Fix the error that the driver reported, or set a volumeAttributesClassName that the backend allows.")
	EvictionBlocked        = define("EvictionBlocked", "A PodDisruptionBudget", "")
	UnmountFailed          = define("UnmountFailed", "The driver's error", "Fix the error that the driver reported. If the target is busy, find the process on the node that still has it open. The kubelet retries within about two minutes.")
	UnmountNeedsDriver     = define("UnmountNeedsDriver", "The driver is gone", "")
	DetachFailed           = define("DetachFailed", "A failed or unanswered detach", "")
	AttachmentOrphaned     = define("AttachmentOrphaned", "The Node is gone", "")
	ClaimInUse             = define("ClaimInUse", "A pod holds it", "Stop the other pod that uses the claim.")
	VolumeInUse            = define("VolumeInUse", "Still bound or attached", "Stop the other pod that uses the disk.")
	SnapshotNotReady       = define("SnapshotNotReady", "A snapshot fails or waits", "Fix the error that was reported. If the snapshot is no longer wanted, delete it.")
	SnapshotNotDeleted     = define("SnapshotNotDeleted", "Something holds a snapshot", "Fix the error in the driver's log. Removing the finalizer by hand leaves the snapshot in the backend.")
	FinalizerPresent       = define("FinalizerPresent", "Another controller holds it", "Check that the controller that owns the finalizer is running, and read its log. Removing a finalizer by hand skips its cleanup, which can lose data or leave a disk behind: first find out what it waits for.")
	VolumeNotDeleted       = define("VolumeNotDeleted", "The disk stays", "Fix the error that was reported. Deleting the PersistentVolume or its finalizer by hand leaves the disk in the backend: do that only after you have deleted the disk there.")
	VolumeRetained         = define("VolumeRetained", "The policy Retain", "")
	CauseUnknown           = define("CauseUnknown", "No proven cause", "")
)

func defaultFix(code Code) string {
	if i := slices.IndexFunc(Catalog, func(e Entry) bool { return e.Code == code }); i >= 0 {
		return Catalog[i].Fix
	}
	return problem.Lookup(code).Fix
}
