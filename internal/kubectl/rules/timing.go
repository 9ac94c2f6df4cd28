package rules

import "time"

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
	// logDelay is how long a mount must have taken before a log is read for it. Most are done by then.
	logDelay = 5 * time.Second
	// clockSlack covers times that are rounded to seconds, and the moment between a driver's start and its registration.
	clockSlack = 3 * time.Second
	// mountRetryInterval is longer than the kubelet waits between two attempts to mount or unmount a volume.
	mountRetryInterval = 3 * time.Minute
	// eventInterval is longer than the time between two Events about a lasting fault, which their recorder limits.
	eventInterval = 10 * time.Minute
)
