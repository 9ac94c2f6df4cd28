package api

// Sidecar describes a container that runs the registrar program, so that fixes can name its flags and commands.
// A program that embeds the library has neither, and does not need this type.
type Sidecar struct {
	// Pod is NAMESPACE/NAME, the name alone if the namespace is unknown, or empty if the name is unknown.
	Pod string
	// Node is the Node's name, or empty if it is unknown.
	Node string
	// Exec returns the start of a shell command that runs the program in its container, such as
	// "kubectl exec -n NAMESPACE POD -c CONTAINER -- /registrar". It is called only when there is a problem.
	// If it is nil or returns "", fixes have no such command.
	Exec func() string
	// Flags follow the subcommand. They are quoted for a shell already.
	Flags string
	// LookUpNode, if set, returns a shell expression that gives the Node's name, for use when Node is empty.
	LookUpNode func() string
}
