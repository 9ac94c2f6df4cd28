package problem

// Problems of the driver.
const (
	DriverSocketMissing Code = "DriverSocketMissing"
	DriverSocketRefused Code = "DriverSocketRefused"
	DriverSocketDenied  Code = "DriverSocketDenied"
	DriverSlow          Code = "DriverSlow"
	DriverNotReady      Code = "DriverNotReady"
	DriverNameInvalid   Code = "DriverNameInvalid"
	NodeInfoFailed      Code = "NodeInfoFailed"
	TopologyChanged     Code = "TopologyChanged"
)

// Problems with paths.
const (
	WrongRegistryDir      Code = "WrongRegistryDir"
	WrongEndpointPath     Code = "WrongEndpointPath"
	SocketPathTooLong     Code = "SocketPathTooLong"
	SocketPathOccupied    Code = "SocketPathOccupied"
	RegistryDirGone       Code = "RegistryDirGone"
	RegistryDirUnwritable Code = "RegistryDirUnwritable"
	RegistryDirSymlinked  Code = "RegistryDirSymlinked"
)

// Problems at the kubelet.
const (
	KubeletSilent     Code = "KubeletSilent"
	TopologyCollision Code = "TopologyCollision"
	DuplicateDriver   Code = "DuplicateDriver"
	KubeletRejected   Code = "KubeletRejected"
)

// Problems in the cluster.
const (
	APIUnavailable   Code = "APIUnavailable"
	CSINodeMissing   Code = "CSINodeMissing"
	AttachUnanswered Code = "AttachUnanswered"
	AttachFailed     Code = "AttachFailed"
)

// PortInUse is the sidecar's own problem.
const PortInUse Code = "PortInUse"

var catalogue = [...]struct {
	code Code
	fix  string
}{
	{DriverSocketMissing, "Check that the driver is running, that it listens where --csi-address points, and that both containers mount the same volume there. After an update, check that the old driver does not unlink its successor's socket on exit."},
	{DriverSocketRefused, "The driver has stopped or has not started listening. Read its container's log, with --previous if it restarted."},
	{DriverSocketDenied, "Run this container as the user that owns the socket. Under SELinux, give it the driver's seLinuxOptions or make it privileged."},
	{DriverSlow, "Read the driver's log, and check its CPU limit and this container's. If it is only slow, raise --timeout or --probe-timeout."},
	{DriverNotReady, "Read the driver's log to see what it is waiting for."},
	{DriverNameInvalid, "Give the driver a name of at most 63 letters, digits, dashes and dots, such as disk.example.com."},
	{NodeInfoFailed, "Read the driver's log. NodeGetInfo often needs a metadata service, cloud credentials or the node's name in a variable."},
	{TopologyChanged, "Restore the driver's old value, or change the Node's label and run: registrar reregister"},

	{WrongRegistryDir, "Mount the hostPath <kubelet root>/plugins_registry at --plugin-registration-path. The root is the kubelet's --root-dir, by default /var/lib/kubelet."},
	{WrongEndpointPath, "Set --kubelet-registration-path to the driver's socket as the host sees it: the volume's hostPath plus the socket's name."},
	{SocketPathTooLong, "Give the socket a shorter name with --registration-socket-name."},
	{SocketPathOccupied, "Find out what made that file and remove it, or choose another name with --registration-socket-name."},
	{RegistryDirGone, "Restart the kubelet, which makes the directory again, and then this container, which mounts it afresh."},
	{RegistryDirUnwritable, "Mount the registry volume without readOnly, and run as root or as a user who may write there. Under SELinux, make the container privileged."},
	{RegistryDirSymlinked, "Replace the link with a real directory, or put the socket directly in plugins_registry."},

	{KubeletSilent, "Check that the kubelet is running and that the registry volume is the hostPath <kubelet root>/plugins_registry. To test that, run: registrar doctor"},
	{TopologyCollision, "Remove or correct the Node's label, or make the driver report the label's value."},
	{DuplicateDriver, "Remove the second installation of the driver. To find its socket, run: registrar plugins"},
	{KubeletRejected, "Mend what the kubelet's message names. Registration is retried by itself."},

	{APIUnavailable, "Check that the pod has a service account token, that the account has the opt-in RBAC rules, and that the API server is reachable. Registration does not depend on it."},
	{CSINodeMissing, "Find out what removed the entry. To restore it, run: registrar reregister"},
	{AttachUnanswered, "Run the external-attacher for this driver. If the driver needs no attach, set attachRequired: false in its CSIDriver object."},
	{AttachFailed, "Mend what the attacher's message names, and read the log of the driver's controller."},

	{PortInUse, "Choose a free port with --http-endpoint; with hostNetwork, ports are shared with the whole node. The port is retried by itself."},
}

// Codes lists the catalogue.
func Codes() []Code {
	codes := make([]Code, len(catalogue))
	for i, entry := range catalogue {
		codes[i] = entry.code
	}
	return codes
}

func fixFor(code Code) string {
	for _, entry := range catalogue {
		if entry.code == code {
			return entry.fix
		}
	}
	return ""
}
