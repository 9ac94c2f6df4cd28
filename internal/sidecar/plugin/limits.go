package plugin

import "time"

// The kubelet's time limits for registering a plugin.
const (
	// KubeletCallTimeout is how long the kubelet waits for a call on a driver, such as NodeGetInfo.
	KubeletCallTimeout = 2 * time.Minute
	// KubeletAttemptLimit is its longest attempt: NodeGetInfo, and then its writes to the API server.
	KubeletAttemptLimit = KubeletCallTimeout + 30*time.Second
	// KubeletBackoffLimit covers its longest pause between attempts: a backoff of 122 s, and a dial of 10 s.
	KubeletBackoffLimit = 135 * time.Second
)
