package fakekubelet

import (
	"context"
	"fmt"
	"sync"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
)

// CSIHandler registers CSI drivers on a Node. It is exported so that tests can
// also put it under the real plugin manager.
type CSIHandler struct {
	node    *Node
	release Release

	mu sync.Mutex
	// claims holds a driver's name from before its NodeGetInfo is called.
	claims map[string]version
}

// NewCSIHandler returns a handler that knows no driver yet.
func NewCSIHandler(node *Node, release Release) *CSIHandler {
	return &CSIHandler{node: node, release: release, claims: map[string]version{}}
}

// Validate checks versions only. A name that is taken needs a strictly higher one.
func (h *CSIHandler) Validate(driver Plugin) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, err := h.checkVersions("ValidatePlugin", driver); err != nil {
		return fmt.Errorf("validation failed for CSI Driver %s at endpoint %s: %w", driver.Name, driver.Endpoint, err)
	}
	return nil
}

// Register calls NodeGetInfo and records the response. If that fails, it also
// removes any earlier driver of the same name.
func (h *CSIHandler) Register(ctx context.Context, driver Plugin) error {
	if err := h.claim(driver); err != nil {
		return err
	}
	driver, err := withNodeInfo(ctx, driver)
	if ctx.Err() != nil {
		return ctx.Err() // A kubelet that is stopped cleans nothing up.
	}
	if err == nil {
		err = h.node.install(driver, h.release)
	}
	if err != nil {
		h.Deregister(driver)
		return err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	// Another socket's removal may have deregistered the name meanwhile. The
	// kubelet reports success anyway.
	if _, claimed := h.claims[driver.Name]; claimed {
		h.node.add(driver)
	}
	return nil
}

// Deregister removes the driver of that name, whatever its endpoint.
func (h *CSIHandler) Deregister(driver Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.claims, driver.Name)
	h.node.remove(driver)
	h.node.uninstall(driver.Name)
}

func (h *CSIHandler) claim(driver Plugin) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	highest, err := h.checkVersions("RegisterPlugin", driver)
	if err == nil {
		h.claims[driver.Name] = highest
	}
	return err
}

// checkVersions returns the version that driver would register with. The caller holds mu.
func (h *CSIHandler) checkVersions(step string, driver Plugin) (version, error) {
	failed := fmt.Sprintf("kubernetes.io/csi: %s for CSI driver %q failed", step, driver.Name)
	if len(driver.Versions) == 0 {
		return nil, fmt.Errorf("%s. Plugin returned an empty list for supported versions", failed)
	}
	highest, err := highestVersion(driver.Versions)
	if err != nil {
		return nil, fmt.Errorf("%s. None of the versions specified %q are supported. err=%w", failed, driver.Versions, err)
	}
	if existing, taken := h.claims[driver.Name]; taken && !existing.less(highest) {
		return nil, fmt.Errorf("%s. Another driver with the same name is already registered with a higher supported version: %q", failed, existing)
	}
	return highest, nil
}

// withNodeInfo calls NodeGetInfo over a new connection, which fails at once if nobody listens.
func withNodeInfo(ctx context.Context, driver Plugin) (Plugin, error) {
	conn, err := newClient(driver.Endpoint, grpc.WithAuthority("localhost"))
	if err != nil {
		return driver, err
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(ctx, nodeGetInfoTimeout)
	defer cancel()
	info, err := csi.NewNodeClient(conn).NodeGetInfo(ctx, &csi.NodeGetInfoRequest{})
	driver.NodeID = info.GetNodeId()
	driver.MaxVolumes = max(info.GetMaxVolumesPerNode(), 0)
	driver.Topology = info.GetAccessibleTopology().GetSegments()
	return driver, err
}
