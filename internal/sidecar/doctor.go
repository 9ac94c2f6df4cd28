package sidecar

import "github.com/registrar/registrar/internal/doctor"

func (s *Sidecar) newDoctor() *doctor.Doctor {
	doc := &doctor.Doctor{Registrar: s.Registrar, Driver: s.driver}
	if s.config.WatchCSINode {
		doc.Cluster = s.cluster
	}
	return doc
}
