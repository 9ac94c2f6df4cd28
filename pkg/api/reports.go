package api

// DoctorReport is the result of doctor.
type DoctorReport struct {
	// OK is true if no check failed.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
	// KubeletError is the kubelet's latest rejection, verbatim.
	KubeletError string `json:"kubeletError,omitempty"`
}

// Check is one step of a DoctorReport.
type Check struct {
	Name     string      `json:"name"`
	Result   CheckResult `json:"result"`
	Detail   string      `json:"detail"`
	Problems []Problem   `json:"problems"`
}

// CheckResult is how a check ended.
type CheckResult string

// The results of a check.
const (
	CheckPass CheckResult = "pass"
	CheckWarn CheckResult = "warn"
	CheckFail CheckResult = "fail"
	CheckSkip CheckResult = "skip"
)

// PluginsReport lists the sockets in the kubelet's plugins_registry. Neither slice is nil.
type PluginsReport struct {
	// Items are sorted by path.
	Items    []PluginSocket `json:"items"`
	Problems []Problem      `json:"problems"`
}

// PluginSocket is one registration socket. The plugin's answers are limited in length, but not escaped.
type PluginSocket struct {
	Socket            string      `json:"socket"`
	State             SocketState `json:"state"`
	Type              Type        `json:"type"`
	Name              string      `json:"name"`
	Endpoint          string      `json:"endpoint"`
	SupportedVersions []string    `json:"supportedVersions"`
	// Error says why the four fields above are empty. A live socket has one if its GetInfo failed.
	Error string `json:"error"`
}

// SocketState is how a registration socket answered.
type SocketState string

// The states of a registration socket.
const (
	SocketLive    SocketState = "live"    // a registration service answered
	SocketDead    SocketState = "dead"    // nothing listens, or the path leads nowhere
	SocketHung    SocketState = "hung"    // something listens, and did not answer in time
	SocketForeign SocketState = "foreign" // what answered is not a registration service
	SocketDenied  SocketState = "denied"  // this process may not open it; the kubelet may be able to
)
