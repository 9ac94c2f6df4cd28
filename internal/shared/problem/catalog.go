package problem

import (
	"time"

	"github.com/registrar/registrar/pkg/api"
)

const (
	// startGrace covers a driver that starts or restarts a little after the sidecar.
	startGrace = 15 * time.Second
	// retryGrace covers a fault that the first retry fixes.
	retryGrace = 5 * time.Second
)

// UndoFirst and RelabelLast begin and end each fix for a topology that differs from the Node's label.
const (
	UndoFirst   = "If this began with an update of the driver, undo the update, as with kubectl rollout undo. Otherwise "
	RelabelLast = "Change the label only if it is wrong and no PersistentVolume's nodeAffinity needs it, or that volume's pods could no longer run on this node."
)

// driverDownSymptoms are what the kubelet reports about a driver that is not running.
var driverDownSymptoms = []api.ProblemCode{api.NodeInfoFailed, api.NodeInfoSlow, api.TopologyChanged, api.WrongEndpointPath, api.KubeletRejected}

var catalog = []Entry{
	{
		Code: api.DriverSocketMissing, Area: api.AreaDriver, Grace: startGrace, Hides: driverDownSymptoms,
		Fix: "Check that the driver is running, that it listens where Config.Address points, and that both containers mount the same volume there.",
	},
	{
		Code: api.DriverSocketRefused, Area: api.AreaDriver, Grace: startGrace, Hides: driverDownSymptoms,
		Fix: "The driver has stopped or has not started listening. Read its container's log, with --previous if it restarted.",
	},
	{
		Code: api.DriverSocketDenied, Area: api.AreaDriver, Grace: retryGrace, Hides: driverDownSymptoms,
		Fix: "Run this container as the user that owns the socket. Under SELinux, a privileged driver's socket needs seLinuxOptions with the type spc_t on this container.",
	},
	{
		Code: api.DriverNotStarted, Area: api.AreaDriver, Grace: startGrace, Hides: driverDownSymptoms,
		Fix: "Run kubectl registrar migrate on the manifest again, so that each pod's driver gets a socket of its own. Or update without maxSurge.",
	},
	{
		Code: api.DriverDirGone, Area: api.AreaDriver, FailsLiveness: true,
		Hides: append([]api.ProblemCode{api.DriverSocketMissing, api.DriverSocketRefused}, driverDownSymptoms...),
		Fix:   "Restart this container and the driver's, so that they mount the host's directory again. Their liveness probes do that automatically.",
	},
	{
		Code: api.DriverSlow, Area: api.AreaDriver, Grace: startGrace,
		Fix: "Read the driver's log, and check its CPU limit and this container's. If it is only slow, raise Config.Timeout or Config.ProbeTimeout.",
	},
	{
		Code: api.DriverNotReady, Area: api.AreaDriver, Grace: startGrace,
		Fix: "Read the driver's log to see what it is waiting for.",
	},
	{
		Code: api.DriverNameInvalid, Area: api.AreaDriver,
		Fix: "Give the driver a name of at most 63 letters, digits, dashes and dots, such as disk.example.com.",
	},
	{
		Code: api.NodeInfoFailed, Area: api.AreaDriver, Grace: retryGrace,
		Fix: "Read the driver's log. NodeGetInfo often needs a metadata service, cloud credentials or the node's name in a variable.",
	},
	{
		Code: api.NodeInfoSlow, Area: api.AreaDriver,
		Fix: "Read the driver's log to see what NodeGetInfo is waiting for, such as a metadata service. If the driver has answered, check that the kubelet can reach the API server.",
	},
	{
		Code: api.TopologyChanged, Area: api.AreaDriver,
		Fix: UndoFirst + "restore the driver's old topology. " + RelabelLast,
	},

	{
		Code: api.WrongRegistryDir, Area: api.AreaRegistry,
		Fix: "Mount the hostPath <kubelet root>/plugins_registry at Config.RegistryDir. The root is the kubelet's --root-dir, by default /var/lib/kubelet.",
	},
	{
		Code: api.WrongEndpointPath, Area: api.AreaEndpoint,
		Fix: "Set Config.Endpoint to the driver's socket as the host sees it: the volume's hostPath plus the socket's name.",
	},
	{
		Code: api.EndpointShared, Area: api.AreaPlugins, Grace: startGrace,
		Fix: "Give each installation its own socket directory on the host, such as <kubelet root>/plugins/<driver name>, and then restart the pods of both.",
	},
	{
		Code: api.EndpointLinkFailed, Area: api.AreaEndpoint, Hides: []api.ProblemCode{api.WrongEndpointPath, api.NodeInfoFailed},
		Fix: "Mount the driver's directory without readOnly, and run as a user who may write there. Remove any other file at --link-endpoint.",
	},
	{
		Code: api.EndpointInRegistry, Area: api.AreaEndpoint, Warning: true,
		Fix: "Move the driver's socket out of plugins_registry, for example to <kubelet root>/plugins/<driver name>.",
	},
	{
		Code: api.SocketPathTooLong, Area: api.AreaRegistry,
		Fix: "Give the socket a shorter name with Config.SocketName.",
	},
	{
		Code: api.SocketPathOccupied, Area: api.AreaRegistry,
		Fix: "Find out what created that file and remove it, or choose another name with Config.SocketName.",
	},
	{
		Code: api.RegistryDirGone, Area: api.AreaRegistry, FailsLiveness: true, Hides: []api.ProblemCode{api.KubeletSilent, api.WrongRegistryDir},
		Fix: "Restart the kubelet, which creates the directory again. Then restart this container, so that it mounts the new directory.",
	},
	{
		Code: api.RegistryDirUnwritable, Area: api.AreaRegistry,
		Fix: "Mount the registry volume without readOnly, and run as root or as a user who may write there. Under SELinux, give the container seLinuxOptions with the type spc_t.",
	},
	{
		Code: api.RegistryDirSymlinked, Area: api.AreaPlugins,
		Fix: "Replace the link with a real directory, or put the socket directly in plugins_registry.",
	},

	{
		Code: api.KubeletSilent, Area: api.AreaRegistry,
		Fix: "Check that the kubelet is running, and that the registry volume is the hostPath <kubelet root>/plugins_registry.",
	},
	{
		Code: api.TopologyCollision, Area: api.AreaRegistration,
		Fix: UndoFirst + "make the driver report the label's value. " + RelabelLast,
	},
	{
		Code: api.DuplicateDriver, Area: api.AreaPlugins, Grace: retryGrace,
		Fix: "Remove the second installation of the driver, and then " + Reregister + " in the remaining one.",
	},
	{
		Code: api.KubeletRejected, Area: api.AreaRegistration, Grace: retryGrace,
		Fix: "Fix the error that the kubelet reported. Registration is retried automatically.",
	},

	{
		Code: api.APIUnavailable, Area: api.AreaCluster, Grace: startGrace,
		Fix: "Check that the container has a service account token, that the account has the optional RBAC rules, and that the API server is reachable.",
	},
	{
		Code: api.CSINodeMissing, Area: api.AreaCluster,
		Fix: "Find out what removed the entry. To restore it, " + Reregister + ".",
	},
	{
		Code: api.AttachUnanswered, Area: api.AreaCluster,
		Fix: "Run the external-attacher for this driver. If the driver needs no attach, set attachRequired: false in its CSIDriver object.",
	},
	{
		Code: api.AttachFailed, Area: api.AreaCluster,
		Fix: "Fix the error that the attacher reported, and read the log of the driver's controller.",
	},
	{
		Code: api.StartupTaintStuck, Area: api.AreaTaint, Grace: retryGrace,
		Fix: "Check that the service account may get, list, watch and patch Nodes, and that no admission policy refuses the change. The removal is retried automatically.",
	},

	{
		Code: api.PortInUse, Area: api.AreaPort, Grace: retryGrace,
		Fix: "Choose a free port with --http-endpoint. With hostNetwork, ports are shared with the whole node. The port is retried automatically.",
	},
	{
		Code: api.PortOnLoopback, Area: api.AreaPort, Warning: true,
		Fix: "Remove the host from --http-endpoint, as in --http-endpoint=:9808, so that the kubelet's probes can connect.",
	},
}
