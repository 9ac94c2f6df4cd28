package sidecar

import (
	"cmp"
	"runtime"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/health"
)

// describeSelf tells the overlay where this sidecar runs, and how a fix names its flags and commands.
func (s *Sidecar) describeSelf() {
	claims, _ := kube.PodClaims() // most pods work without a token
	self := diagnose.FindContainer(diagnose.Pod{Namespace: claims.Namespace, Name: claims.Pod.Name, Node: cmp.Or(s.config.NodeName, claims.Node.Name)})
	wording := problem.Wording{AddressFlag: s.config.AddressFlag, Command: func(subcommand string) string {
		switch s.config.AdminSocket {
		case "":
			return ""
		case config.AutomaticSocket:
			return self.Command(subcommand)
		}
		return self.Command(subcommand, "--admin-socket="+s.config.AdminSocket)
	}}
	s.overlay.Pod, s.overlay.Node, s.overlay.Reword = self.Pod.String(), self.Pod.Node, wording.Apply
}

func (s *Sidecar) newDoctor() *doctor.Doctor {
	doc := &doctor.Doctor{Registrar: s.Registrar, Driver: (*health.Monitor)(s.driver), Reword: s.overlay.Reword, Windows: runtime.GOOS == "windows"}
	if s.config.WatchCSINode {
		doc.Cluster = s.cluster
	}
	return doc
}
