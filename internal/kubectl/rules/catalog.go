package rules

import (
	"time"

	"github.com/registrar/registrar/pkg/api"
)

// The codes that only the plugin reports, beside those in pkg/api. Scripts depend on them. docs/kubectl-plugin.md lists them.
const (
	attachmentOrphaned     api.ProblemCode = "AttachmentOrphaned"
	causeUnknown           api.ProblemCode = "CauseUnknown"
	claimInUse             api.ProblemCode = "ClaimInUse"
	controllerMissing      api.ProblemCode = "ControllerMissing"
	controllerNotRunning   api.ProblemCode = "ControllerNotRunning"
	detachFailed           api.ProblemCode = "DetachFailed"
	deviceNotPrepared      api.ProblemCode = "DeviceNotPrepared"
	driverRestarted        api.ProblemCode = "DriverRestarted"
	evictionBlocked        api.ProblemCode = "EvictionBlocked"
	finalizerPresent       api.ProblemCode = "FinalizerPresent"
	modifyFailed           api.ProblemCode = "ModifyFailed"
	mountBroken            api.ProblemCode = "MountBroken"
	ownershipChangeSlow    api.ProblemCode = "OwnershipChangeSlow"
	resizeFailed           api.ProblemCode = "ResizeFailed"
	resizePending          api.ProblemCode = "ResizePending"
	retryPending           api.ProblemCode = "RetryPending"
	rolloutDeadlock        api.ProblemCode = "RolloutDeadlock"
	selinuxConflict        api.ProblemCode = "SELinuxConflict"
	unmountFailed          api.ProblemCode = "UnmountFailed"
	unmountNeedsDriver     api.ProblemCode = "UnmountNeedsDriver"
	updateIncomplete       api.ProblemCode = "UpdateIncomplete"
	volumeAffinityConflict api.ProblemCode = "VolumeAffinityConflict"
	volumeInUse            api.ProblemCode = "VolumeInUse"
	volumeLimitReached     api.ProblemCode = "VolumeLimitReached"
	volumeListedTwice      api.ProblemCode = "VolumeListedTwice"
	volumeModeMismatch     api.ProblemCode = "VolumeModeMismatch"
	volumeNotDeleted       api.ProblemCode = "VolumeNotDeleted"
	volumeRetained         api.ProblemCode = "VolumeRetained"
	volumeSetupFailed      api.ProblemCode = "VolumeSetupFailed"
	volumeUnusable         api.ProblemCode = "VolumeUnusable"
)

// How long things take in a healthy cluster. Something that has waited less, with no error, is not stuck.
const (
	// reactTime is for a controller of Kubernetes or the kubelet to act on a change. The slowest of them looks every 15 s.
	reactTime = 20 * time.Second
	// retryTime covers a fault that the next few retries fix. A sweep leaves out anything younger, even with an error.
	retryTime = time.Minute
	// moveTime is for a volume to be unmounted and detached.
	moveTime = 2 * time.Minute
	// backendTime is for a storage backend to create, attach, grow or delete a volume, and so for a pod to get its volumes.
	backendTime = 5 * time.Minute
)

const (
	// clockSlack covers times that are rounded to seconds, and the moment between a driver's start and its registration.
	clockSlack = 3 * time.Second
	// mountRetryInterval is longer than the kubelet waits between two attempts to mount or unmount a volume.
	mountRetryInterval = 3 * time.Minute
	// eventInterval is longer than the time between two Events about a lasting fault, which their recorder limits.
	eventInterval = 10 * time.Minute
)
