package fakekubelet

import (
	"maps"
	"slices"
	"sync"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// Plugin is what the kubelet knows of a plugin. Its slice and map are shared, and read-only.
type Plugin struct {
	Type     string
	Name     string
	Endpoint string
	Versions []string

	// From a CSI driver's NodeGetInfo.
	NodeID     string
	MaxVolumes int64
	Topology   map[string]string

	// Devices is how many a device plugin listed last.
	Devices int
}

// sameInstance reports whether the kubelet files p and other under one key.
// For a CSI driver the endpoint is no part of that key.
func (p Plugin) sameInstance(other Plugin) bool {
	return p.Type == other.Type && p.Name == other.Name && (p.Type == registerapi.CSIPlugin || p.Endpoint == other.Endpoint)
}

// Counts is the history of one plugin name.
type Counts struct {
	Registrations int
	// Deregistrations counts each loss of a registered plugin, except by the kubelet's
	// own stop or restart. While it stays the same, there was no gap.
	Deregistrations int
	Rejections      int
}

// Node is the outcome of registration: the plugins that pods can use, and what
// the API server holds about them. Its methods are safe for concurrent use.
type Node struct {
	mu      sync.Mutex
	plugins []Plugin // oldest first
	counts  map[string]Counts
	labels  map[string]string
	csiNode map[string]Plugin
}

// NewNode returns an empty node, for use with another plugin manager. A Kubelet has its own.
func NewNode() *Node {
	return &Node{counts: map[string]Counts{}, labels: map[string]string{}, csiNode: map[string]Plugin{}}
}

// Plugin returns the newest usable plugin of that name.
func (n *Node) Plugin(name string) (plugin Plugin, registered bool) {
	for _, plugin := range slices.Backward(n.Plugins()) {
		if plugin.Name == name {
			return plugin, true
		}
	}
	return Plugin{}, false
}

// Plugins returns every usable plugin, oldest first.
func (n *Node) Plugins() []Plugin {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.plugins)
}

// Counts returns what has happened to plugins of that name so far.
func (n *Node) Counts(name string) Counts {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.counts[name]
}

// Labels returns a copy of the node's labels.
func (n *Node) Labels() map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.labels)
}

// SetLabel labels the node. A CSI driver whose topology has another value for key is then rejected.
func (n *Node) SetLabel(key, value string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.labels[key] = value
}

// DeleteLabel removes a label, which the kubelet itself never does.
func (n *Node) DeleteLabel(key string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.labels, key)
}

func (n *Node) has(plugin Plugin) bool {
	return slices.ContainsFunc(n.Plugins(), plugin.sameInstance)
}

// add makes plugin usable. It takes over from the same instance with no gap.
func (n *Node) add(plugin Plugin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.plugins = append(slices.DeleteFunc(n.plugins, plugin.sameInstance), plugin)
	n.count(plugin.Name, func(c *Counts) { c.Registrations++ })
}

func (n *Node) update(plugin Plugin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if i := slices.IndexFunc(n.plugins, plugin.sameInstance); i >= 0 {
		n.plugins[i] = plugin
	}
}

func (n *Node) remove(plugin Plugin) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if i := slices.IndexFunc(n.plugins, plugin.sameInstance); i >= 0 {
		n.plugins = slices.Delete(n.plugins, i, i+1)
		n.count(plugin.Name, func(c *Counts) { c.Deregistrations++ })
	}
}

func (n *Node) forgetPlugins() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.plugins = nil
}

func (n *Node) countRejection(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.count(name, func(c *Counts) { c.Rejections++ })
}

// count changes the counts of a name. The caller holds mu.
func (n *Node) count(name string, change func(*Counts)) {
	counts := n.counts[name]
	change(&counts)
	n.counts[name] = counts
}
