package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/pkg/api"
)

// redirectServices keeps every Service working. It returns the name that livenessprobe's port
// must keep, if another object uses one: that object may also select pods that do not change.
func (s *sidecar) redirectServices(in *input, old, listener endpoint) (keepName string, err error) {
	for _, d := range declarations(s.pod.containers...) {
		if d.number() == listener.port && in.portUsers[d.Text("name")] != nil {
			keepName = d.Text("name")
		}
	}
	for _, service := range in.services {
		if !selects(service, s.pod) {
			continue
		}
		// The original tells where the Service led, even if it was already changed for a Windows twin.
		for i, port := range service.Original.Items("spec", "ports") {
			target := cmp.Or(port.Text("targetPort"), port.Text("port"))
			number := resolvePort(target, s.pod.containers...)
			if number == 0 || cmp.Or(port.Text("protocol"), "TCP") != "TCP" || number != listener.port && number != old.port {
				continue
			}
			if number == listener.port {
				s.pod.warn("%s leads to port %d, where the driver's health moves from %s to %s; update its clients", service, number, api.PathHealthz, api.PathDriverHealthz)
				if isNumber := resolvePort(target) != 0; isNumber || keepName == "" || keepName == target {
					if !isNumber {
						keepName = target
					}
					continue
				}
			}
			if err := in.retarget(service, i, listener.port); err != nil {
				return "", err
			}
			s.pod.changed("%s: changed the target port %s to %d", service, target, listener.port)
		}
	}
	return keepName, nil
}

// retarget changes the target of one of a Service's ports, if that is right for all of its pods.
func (in *input) retarget(service manifest.Object, index, number int) error {
	port := service.Items("spec", "ports")[index]
	wasChanged := !port.Equal(service.Original.Items("spec", "ports")[index])
	if wasChanged && resolvePort(port.Text("targetPort")) == number {
		return nil
	}
	isInUse := slices.ContainsFunc(in.workloads, func(w *workload) bool {
		return selects(service, w) && !slices.ContainsFunc(w.sidecars, func(s *sidecar) bool { return s.livenessprobe != nil })
	})
	if isInUse || wasChanged {
		return fmt.Errorf("%s leads to a port that would be removed, and also selects other pods; give these pods a Service of their own", service)
	}
	port.Set("targetPort", manifest.Int(number))
	return nil
}

// selects reports whether a Service selects a workload's pods. An object with no namespace may be in any.
func selects(service manifest.Object, w *workload) bool {
	a, b := service.Text("metadata", "namespace"), w.Text("metadata", "namespace")
	selector := service.Get("spec", "selector")
	return (a == b || a == "" || b == "") && len(selector.Keys()) > 0 &&
		!slices.ContainsFunc(selector.Keys(), func(key string) bool {
			return selector.Text(key) != w.template.Text("metadata", "labels", key)
		})
}
