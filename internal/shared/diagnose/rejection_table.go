package diagnose

import "github.com/registrar/registrar/pkg/api"

const retried = " Registration is retried automatically."

// pluginErrors end with the plugin's own text, which could contain any fragment. So they are matched first.
var pluginErrors = []rejection{
	{
		prefix: "rpc error: code = Unimplemented",
		code:   api.NodeInfoFailed, summary: "the server at the endpoint does not implement NodeGetInfo",
		fix: "Start the driver in its node mode, and check that Config.Endpoint is the socket of its Node service.",
	},
	{
		prefix: "rpc error: code = DeadlineExceeded",
		code:   api.NodeInfoFailed, summary: "the kubelet's call of NodeGetInfo timed out",
		fix: "Read the driver's log to see what NodeGetInfo waits for, such as a metadata service that the pod cannot reach." + retried,
	},
	{
		prefix: "rpc error: code = Unavailable desc = error reading from server",
		code:   api.NodeInfoFailed, summary: "the driver closed the connection during the kubelet's call of NodeGetInfo",
		fix: "The driver probably crashed. Read its log with --previous, and check its memory limit." + retried,
	},
	{
		prefix: "rpc error:",
		code:   api.NodeInfoFailed, summary: "the kubelet's call of NodeGetInfo failed",
	},
	{
		prefix: "failed to get device plugin options: rpc error: code = Unimplemented",
		code:   api.KubeletRejected, summary: "the server at the endpoint does not implement GetDevicePluginOptions",
		fix: "Check that Config.Endpoint is the socket of a v1beta1 device plugin, and that Config.Type is right.",
	},
	{
		prefix: "failed to get device plugin options",
		code:   api.KubeletRejected, summary: "the kubelet's call of GetDevicePluginOptions failed",
		fix: "Read the device plugin's log." + retried,
	},
}

// kubeletErrors come from the plugin manager, its three handlers and the API server. The first match counts.
var kubeletErrors = []rejection{
	// An admission policy's text could contain any fragment too.
	{
		fragments: []string{"denied the request", "denied request"},
		code:      api.KubeletRejected, summary: "an admission policy denied the kubelet's update of the Node or the CSINode",
		fix: "Change the webhook or policy that the error names, so that it allows the kubelet to write the driver's labels, annotation and CSINode entry." + retried,
	},
	{
		fragments: []string{"failed calling webhook"},
		code:      api.KubeletRejected, summary: "the API server cannot call an admission webhook for the kubelet's update of the Node or the CSINode",
		fix: "Restore the webhook that the error names, or exclude Nodes and CSINodes from its rules." + retried,
	},

	// The plugin manager, and the handlers' validation.
	{
		fragments: []string{"no handler registered for plugin type: DRAPlugin"},
		code:      api.KubeletRejected, summary: "Dynamic Resource Allocation is turned off in this kubelet",
		fix: "Turn on the kubelet's DynamicResourceAllocation feature gate, which is on by default from Kubernetes 1.34, or keep the driver off this node.",
	},
	{
		fragments: []string{"no handler registered for plugin type"},
		code:      api.KubeletRejected, summary: "this kubelet does not support the plugin's type",
		fix: "Check Config.Type, and the kubelet's version and feature gates.",
	},
	{
		fragments: []string{"driver with the same name", "plugin with the same name", "already registered", "device plugin already connected"},
		code:      api.DuplicateDriver,
	},
	{
		fragments: []string{"empty list for supported versions", "one of the versions specified"},
		code:      api.KubeletRejected, summary: "the kubelet supports none of the advertised versions",
		fix: "Remove Config.SupportedVersions, or include 1.0.0. A DRA driver needs Kubernetes 1.32 or later.",
	},
	{
		fragments: []string{"empty list of supported gRPC services", "none of services supported by the plugin"},
		code:      api.KubeletRejected, summary: "the kubelet supports none of the advertised DRA services",
		fix: "Remove Config.SupportedVersions. If it is not set, run a version of the driver that serves one of the kubelet's services.",
	},
	{
		fragments: []string{"is not among plugin supported versions"},
		code:      api.KubeletRejected, summary: "the kubelet supports none of the advertised device plugin versions",
		fix: "Remove Config.SupportedVersions, or include v1beta1.",
	},
	{
		fragments: []string{"invalid name of device plugin socket"},
		code:      api.DriverNameInvalid, summary: "the name is not a valid extended resource name",
		fix: "Name the resource with a domain outside kubernetes.io, a slash and a name, such as example.com/card.",
	},
	{
		fragments: []string{"create gRPC connection to DRA driver"},
		code:      api.KubeletRejected, summary: "the kubelet cannot use the endpoint as a gRPC address",
		fix: "Move the driver's socket to a host path that has no %, ? or # in it.",
	},
	{
		fragments: []string{"not found in the list of registered CSI drivers"},
		code:      api.KubeletRejected, summary: "another registration socket with the same driver name was removed during the registration",
		fix: "Nothing, if it happens once." + retried + " If it keeps happening, remove the second installation of the driver.",
	},

	// The driver's name and its answer to NodeGetInfo.
	{
		fragments: []string{"driverNodeID must not be empty"},
		code:      api.NodeInfoFailed, summary: "NodeGetInfo returned an empty node ID",
		fix: "Give the driver its node ID. Most drivers take it from a flag or a variable that is set from spec.nodeName.",
	},
	{
		fragments: []string{"].nodeID: Invalid value: ", "].nodeID: Too long", "characters or less"},
		code:      api.NodeInfoFailed, summary: "NodeGetInfo returned a node ID that is too long",
		fix: "Make the driver report a node ID of at most 256 bytes.",
	},
	{
		fragments: []string{"detected topology value collision"},
		code:      api.TopologyCollision, summary: "a label of the Node differs from the driver's topology",
	},
	{
		fragments: []string{"is not allowed to modify labels", "is not allowed to set the following labels"},
		code:      api.NodeInfoFailed, summary: "NodeGetInfo returned a topology key that a kubelet may not set",
		fix: "Make the driver use a topology key outside kubernetes.io and k8s.io. Or set the label on the Node yourself, with the value that the driver reports." + retried,
	},
	{
		fragments: []string{"field is immutable"},
		code:      api.KubeletRejected, summary: "the CSINode still had an entry with other node information",
		fix: "Nothing: the kubelet has now removed the old entry." + retried,
	},
	{
		fragments: []string{"metadata.labels: Invalid value", "].topologyKeys"},
		code:      api.NodeInfoFailed, summary: "NodeGetInfo returned a topology that is not a valid label",
		fix: "Make the driver report topology keys and values that are valid labels: a value has at most 63 letters, digits, dashes, underscores and dots.",
	},
	{
		fragments: []string{"].name: Invalid value", "].name: Too long", "].name: Required value", "driver name is empty"},
		code:      api.DriverNameInvalid, summary: "Kubernetes does not accept the driver's name",
	},

	// The Node, the CSINode and the API server.
	{
		fragments: []string{"failed to parse node's"},
		code:      api.KubeletRejected, summary: "the Node's annotation csi.volume.kubernetes.io/nodeid is not valid JSON",
		fix: "Remove the annotation, with kubectl annotate node NODE csi.volume.kubernetes.io/nodeid-. The kubelet writes each driver's part again when that driver registers." + retried,
	},
	{
		fragments: []string{"was owned by different node", "error deleting existing CSINode"},
		code:      api.KubeletRejected, summary: "the CSINode belonged to an earlier Node object with the same name",
		fix: "Nothing, if it happens once: the kubelet replaces the CSINode." + retried + " If it keeps happening, restart the kubelet.",
	},
	{
		fragments: []string{`" not found`},
		code:      api.KubeletRejected, summary: "the Node object does not exist",
		fix: "Restart the kubelet, which creates its Node object only when it starts. If the node was removed on purpose, shut it down.",
	},
	{
		fragments: []string{"Unauthorized", "the server has asked for the client to provide credentials", "x509: ", "tls: "},
		code:      api.KubeletRejected, summary: "the kubelet and the API server cannot authenticate each other",
		fix: "Check the node's clock, and renew the certificates in the kubelet's kubeconfig. Then restart the kubelet.",
	},
	{
		fragments: []string{" is forbidden"},
		code:      api.KubeletRejected, summary: "the kubelet may not update its Node or CSINode",
		fix: "Check that the kubelet's user is system:node: followed by the Node's name, and that the API server uses the Node authorizer." + retried,
	},
	{
		fragments: []string{"the object has been modified", `" already exists`},
		code:      api.KubeletRejected, summary: "another client changed the Node or the CSINode at the same time as the kubelet",
		fix: "Nothing, if it happens once." + retried + " If it keeps happening, find the other client in the object's managedFields.",
	},
	{
		fragments: []string{"error getting kube client", "error getting CSI client"},
		code:      api.KubeletRejected, summary: "the kubelet runs without an API server, which CSI drivers need",
		fix: "Start the kubelet with --kubeconfig.",
	},
	{
		fragments: []string{
			`Get "http`, `Put "http`, `Post "http`, `Patch "http`, "etcdserver: ", "too many requests", "Too many requests", "rate limiter",
			"the server is currently unable", "the server was unable", "an error on the server", "Internal error occurred", "Timeout: ",
		},
		code: api.KubeletRejected, summary: "the API server is unreachable or overloaded, so the kubelet cannot update its Node or CSINode",
		fix: "Check the API server, and the node's connection to it." + retried, isOutage: true,
	},
}
