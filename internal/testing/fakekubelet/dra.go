package fakekubelet

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

var draServices = []string{"v1.DRAPlugin", "v1beta1.DRAPlugin"}

// draHandler registers DRA drivers, several instances to a name. It never dials,
// because the kubelet accepts a driver whether or not its endpoint works.
type draHandler struct {
	node *Node
}

func (draHandler) Validate(driver Plugin) error {
	var cause error
	switch {
	case len(driver.Versions) == 0:
		cause = errors.New("empty list of supported gRPC services (aka supported versions)")
	case !slices.ContainsFunc(driver.Versions, func(service string) bool { return slices.Contains(draServices, service) }):
		cause = fmt.Errorf("none of services supported by the plugin (%q) are supported by the kubelet (%q)", driver.Versions, draServices)
	default:
		return nil
	}
	return fmt.Errorf("invalid supported gRPC versions of DRA driver plugin %s at endpoint %s: %w", driver.Name, driver.Endpoint, cause)
}

func (h draHandler) Register(_ context.Context, driver Plugin) error {
	if h.node.has(driver) {
		return fmt.Errorf("endpoint %s already registered for DRA driver plugin %s", driver.Endpoint, driver.Name)
	}
	h.node.add(driver)
	return nil
}

func (h draHandler) Deregister(driver Plugin) {
	h.node.remove(driver)
}
