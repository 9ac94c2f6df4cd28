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
	node    *Node
	clock   clock
	running *sync.WaitGroup

	mu    sync.Mutex
	conns map[deviceKey]*grpc.ClientConn
}

type deviceKey struct{ name, endpoint string }

func keyOf(plugin Plugin) deviceKey { return deviceKey{plugin.Name, plugin.Endpoint} }

func newDeviceHandler(node *Node, c clock, running *sync.WaitGroup) *deviceHandler {
	return &deviceHandler{node: node, clock: c, running: running, conns: map[deviceKey]*grpc.ClientConn{}}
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
	if h.conns[keyOf(plugin)] != nil {
		conn.Close()
		return fmt.Errorf("device plugin already connected: %s", plugin.Endpoint)
	}
	h.conns[keyOf(plugin)] = conn
	h.node.add(plugin)
	h.running.Go(func() {
		defer conn.Close()
		h.listAndWatch(ctx, conn, plugin)
		if ctx.Err() == nil {
			h.lost(conn, plugin)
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
		h.node.update(plugin)
	}
}

// lost drops the plugin, unless it has been registered again since conn was made.
func (h *deviceHandler) lost(conn *grpc.ClientConn, plugin Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conns[keyOf(plugin)] == conn {
		h.drop(plugin)
	}
}

func (h *deviceHandler) Deregister(plugin Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if conn := h.conns[keyOf(plugin)]; conn != nil {
		conn.Close()
		h.drop(plugin)
	}
}

// drop forgets a plugin. The caller holds mu.
func (h *deviceHandler) drop(plugin Plugin) {
	delete(h.conns, keyOf(plugin))
	h.node.remove(plugin)
}
