package fakekubelet

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"
	deviceapi "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

var qualifiedName = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)

// deviceHandler registers device plugins. One is usable only while its
// ListAndWatch stream lasts, and nothing reopens that stream.
type deviceHandler struct {
	*Kubelet
	running *sync.WaitGroup

	mu sync.Mutex
	// clients are the connections that can be disconnected. From 1.37, connected is a second
	// record of their keys, which only a disconnect erases.
	clients   map[deviceKey]deviceClient
	connected map[deviceKey]bool
}

type deviceKey struct{ name, endpoint string }

type deviceClient struct {
	plugin Plugin
	cancel context.CancelFunc
}

func (h *deviceHandler) keyOf(plugin Plugin) deviceKey {
	if h.config.Release < From137 {
		return deviceKey{name: plugin.Name}
	}
	return deviceKey{plugin.Name, plugin.Endpoint}
}

func newDeviceHandler(k *Kubelet, running *sync.WaitGroup) *deviceHandler {
	return &deviceHandler{Kubelet: k, running: running, clients: map[deviceKey]deviceClient{}, connected: map[deviceKey]bool{}}
}

func (*deviceHandler) Validate(plugin Plugin) error {
	if !slices.Contains(plugin.Versions, deviceapi.Version) {
		return fmt.Errorf("manager version, %s, is not among plugin supported versions %v", deviceapi.Version, plugin.Versions)
	}
	if !isExtendedResource(plugin.Name) {
		return fmt.Errorf("invalid name of device plugin socket: the ResourceName %q is invalid", plugin.Name)
	}
	return nil
}

func isExtendedResource(resource string) bool {
	domain, name, _ := strings.Cut(resource, "/")
	return subdomain.MatchString(domain) && qualifiedName.MatchString(name) &&
		!strings.HasSuffix(domain, "kubernetes.io") && !strings.HasPrefix(domain, "requests.")
}

func (h *deviceHandler) Register(ctx context.Context, plugin Plugin) error {
	conn, err := connect(ctx, h.clock, plugin.Endpoint)
	if err != nil {
		return fmt.Errorf("failed to dial device plugin: %w", err)
	}
	if _, err := deviceapi.NewDevicePluginClient(conn).GetDevicePluginOptions(ctx, &deviceapi.Empty{}); err != nil {
		conn.Close()
		return fmt.Errorf("failed to get device plugin options: %w", err)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	key := h.keyOf(plugin)
	if h.connected[key] {
		// The kubelet cleans up by key, so it also forgets the first client, and can never disconnect that.
		delete(h.clients, key)
		conn.Close()
		return fmt.Errorf("device plugin already connected: %s", plugin.Endpoint)
	}
	if older, found := h.clients[key]; found && !older.plugin.sameInstance(plugin) {
		h.remove(older.plugin)
	}
	ctx, cancel := context.WithCancel(ctx)
	h.clients[key], h.connected[key] = deviceClient{plugin, cancel}, h.config.Release >= From137
	h.add(plugin)
	h.running.Go(func() {
		defer conn.Close()
		h.listAndWatch(ctx, conn, plugin)
		if ctx.Err() == nil {
			h.Deregister(plugin)
		}
	})
	return nil
}

func (h *deviceHandler) listAndWatch(ctx context.Context, conn *grpc.ClientConn, plugin Plugin) {
	stream, err := deviceapi.NewDevicePluginClient(conn).ListAndWatch(ctx, &deviceapi.Empty{})
	if err != nil {
		return
	}
	for list, err := stream.Recv(); err == nil; list, err = stream.Recv() {
		plugin.Devices = len(list.Devices)
		h.update(plugin)
	}
}

// Deregister disconnects whichever client has the plugin's key now.
func (h *deviceHandler) Deregister(plugin Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := h.keyOf(plugin)
	if client, found := h.clients[key]; found {
		client.cancel()
		delete(h.clients, key)
		delete(h.connected, key)
		h.remove(client.plugin)
	}
}
