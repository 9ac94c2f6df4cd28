package plugintype

import "time"

// The defaults that the flags, the commands and the library share.
const (
	DefaultAddress      = "/run/csi/socket"
	DefaultRegistryDir  = "/registration"
	DefaultTimeout      = time.Second
	DefaultProbeTimeout = 3 * time.Second
)
