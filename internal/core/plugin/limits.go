package plugin

import "time"

// The kubelet's time limits for registering a plugin.
const (
	// KubeletCallTimeout is how long the kubelet waits for a call on a driver, such as NodeGetInfo.
	KubeletCallTimeout = 2 * time.Minute
	// KubeletAttemptLimit is its longest attempt: NodeGetInfo, and then its writes to the API server.
	KubeletAttemptLimit = KubeletCallTimeout + 30*time.Second
	// KubeletPass is how often it looks for sockets to register.
	KubeletPass = time.Second
	// KubeletMaxBackoff is where the backoff of a path stops doubling.
	KubeletMaxBackoff = 122 * time.Second
	// KubeletBackoffLimit covers its longest pause between attempts: that backoff, and a dial of 10 s.
	KubeletBackoffLimit = 135 * time.Second
)
