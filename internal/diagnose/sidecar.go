package diagnose

import "github.com/registrar/registrar/internal/problem"

// OwnSidecar describes the container that this process runs in. node is empty if it is unknown.
func OwnSidecar(node string) *problem.Sidecar {
	return &problem.Sidecar{Node: node, Exec: func() string { return "registrar" }}
}
