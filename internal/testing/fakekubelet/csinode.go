package fakekubelet

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	maxDriverName = 63
	maxNodeID     = 256
)

var subdomain = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// install writes a CSI driver's labels to the Node, and then its entry to the CSINode.
func (n *Node) install(driver Plugin, release Release) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if driver.NodeID == "" {
		return errors.New("error adding CSI driver node info: driverNodeID must not be empty")
	}

	for _, key := range topologyKeys(driver) {
		if label, set := n.labels[key]; set && label != driver.Topology[key] {
			cause := fmt.Errorf("detected topology value collision: driver reported %q:%q but existing label is %q:%q", key, driver.Topology[key], key, label)
			return updateError("Node", "node", cause)
		}
	}
	maps.Copy(n.labels, driver.Topology)

	if err := n.validateEntry(driver, release); err != nil {
		return updateError("CSINode", "CSINode", fmt.Errorf(`CSINode.storage.k8s.io "node" is invalid: %w`, err))
	}
	n.csiNode[driver.Name] = driver
	return nil
}

// uninstall removes a driver's CSINode entry. Its labels stay.
func (n *Node) uninstall(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.csiNode, name)
}

// validateEntry applies the validation of the API server. The caller holds mu.
func (n *Node) validateEntry(driver Plugin, release Release) error {
	switch old, exists := n.csiNode[driver.Name]; {
	case len(driver.Name) > maxDriverName:
		return fmt.Errorf("spec.drivers[0].name: Too long: may not be more than %d bytes", maxDriverName)
	case !subdomain.MatchString(strings.ToLower(driver.Name)):
		return fmt.Errorf("spec.drivers[0].name: Invalid value: %q: a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.'", driver.Name)
	case len(driver.NodeID) > maxNodeID:
		return fmt.Errorf("spec.drivers[0].nodeID: Invalid value: %q: must be %d characters or less", driver.NodeID, maxNodeID)
	case exists && !mayReplace(old, driver, release):
		return fmt.Errorf(`spec.drivers: Invalid value: {"Name":%q,"NodeID":%q}: field is immutable`, driver.Name, driver.NodeID)
	}
	return nil
}

// mayReplace reports whether an entry can be changed in place. The volume limit
// is fixed by default only up to 1.34; UpTo135 stands for the stricter releases.
func mayReplace(old, driver Plugin, release Release) bool {
	return old.NodeID == driver.NodeID &&
		slices.Equal(topologyKeys(old), topologyKeys(driver)) &&
		(old.MaxVolumes == driver.MaxVolumes || release >= From136)
}

func topologyKeys(driver Plugin) []string {
	return slices.Sorted(maps.Keys(driver.Topology))
}

// updateError reports a timeout whatever the cause, as the kubelet's does.
func updateError(kind, noun string, cause error) error {
	return fmt.Errorf("error updating %s object with CSI driver node info: error updating %s: timed out waiting for the condition; caused by: %w", kind, noun, cause)
}
