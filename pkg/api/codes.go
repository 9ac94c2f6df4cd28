package api

// ProblemCode names a kind of Problem. A released code never changes. The troubleshooting guide explains each.
type ProblemCode string

// Problems of the driver.
const (
	DriverSocketMissing ProblemCode = "DriverSocketMissing"
	DriverSocketRefused ProblemCode = "DriverSocketRefused"
	DriverSocketDenied  ProblemCode = "DriverSocketDenied"
	DriverNotStarted    ProblemCode = "DriverNotStarted"
	DriverDirGone       ProblemCode = "DriverDirGone"
	DriverSlow          ProblemCode = "DriverSlow"
	DriverNotReady      ProblemCode = "DriverNotReady"
	DriverNameInvalid   ProblemCode = "DriverNameInvalid"
	NodeInfoFailed      ProblemCode = "NodeInfoFailed"
	NodeInfoSlow        ProblemCode = "NodeInfoSlow"
	TopologyChanged     ProblemCode = "TopologyChanged"
)

// Problems with paths.
const (
	WrongRegistryDir      ProblemCode = "WrongRegistryDir"
	WrongEndpointPath     ProblemCode = "WrongEndpointPath"
	EndpointShared        ProblemCode = "EndpointShared"
	EndpointLinkFailed    ProblemCode = "EndpointLinkFailed"
	EndpointInRegistry    ProblemCode = "EndpointInRegistry"
	SocketPathTooLong     ProblemCode = "SocketPathTooLong"
	SocketPathOccupied    ProblemCode = "SocketPathOccupied"
	RegistryDirGone       ProblemCode = "RegistryDirGone"
	RegistryDirUnwritable ProblemCode = "RegistryDirUnwritable"
	RegistryDirSymlinked  ProblemCode = "RegistryDirSymlinked"
)

// Problems at the kubelet.
const (
	KubeletSilent     ProblemCode = "KubeletSilent"
	TopologyCollision ProblemCode = "TopologyCollision"
	DuplicateDriver   ProblemCode = "DuplicateDriver"
	KubeletRejected   ProblemCode = "KubeletRejected"
)

// Problems in the cluster.
const (
	APIUnavailable    ProblemCode = "APIUnavailable"
	CSINodeMissing    ProblemCode = "CSINodeMissing"
	AttachUnanswered  ProblemCode = "AttachUnanswered"
	AttachFailed      ProblemCode = "AttachFailed"
	StartupTaintStuck ProblemCode = "StartupTaintStuck"
)

// Problems of the sidecar's HTTP port.
const (
	PortInUse      ProblemCode = "PortInUse"
	PortOnLoopback ProblemCode = "PortOnLoopback"
)
