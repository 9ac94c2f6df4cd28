package sidecar

import (
	"runtime"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/sidecar/kube"
)

// describeSidecar returns where this sidecar runs, and what fixes need to name its flags and commands.
func describeSidecar(c config.Config) *problem.Sidecar {
	process := diagnose.Process{Node: c.NodeName, NoCommands: c.AdminSocket == "", ReadToken: func() diagnose.Pod {
		claims, _ := kube.PodClaims() // most pods work without a token
		return diagnose.Pod{Namespace: claims.Namespace, Name: claims.Pod.Name, Node: claims.Node.Name}
	}}
	if c.AdminSocket != config.AutomaticSocket {
		process.AdminSocket = c.AdminSocket
	}
	return process.Sidecar()
}

func (s *Sidecar) newDoctor() *doctor.Doctor {
	doc := &doctor.Doctor{Registrar: s.Registrar, Driver: s.driver, Sidecar: s.self, KubeletMissesRemovals: runtime.GOOS == "windows"}
	if s.config.WatchCSINode {
		doc.Cluster = s.cluster
	}
	return doc
}
