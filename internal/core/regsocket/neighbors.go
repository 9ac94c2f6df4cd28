package regsocket

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/registrar/registrar/internal/core/registry"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/pkg/api"
)

// Advertised returns what each live registration socket below dir says, apart from the one at except. Hung sockets are waited for together.
func (sys System) Advertised(ctx context.Context, dir, except string) (found []Info) {
	// Create reports a directory that cannot be used.
	listing, _ := registry.List(ctx, sys.System, dir, func(path string) bool { return path == except })
	for _, item := range listing.Sockets {
		if item.Error == "" {
			found = append(found, infoOf(item))
		}
	}
	return found
}

func infoOf(item api.PluginSocket) Info {
	return Info{item.Type, item.Name, item.Endpoint, item.SupportedVersions}
}

// FreeSpelling returns a device plugin's endpoint in a spelling that no other socket beside path advertises.
// A kubelet from 1.37 on knows a device plugin by that text, and a second registration of it blocks it until the kubelet restarts.
func (sys System) FreeSpelling(ctx context.Context, path string, plugin Info) string {
	others := sys.Advertised(ctx, filepath.Dir(path), path)
	isTaken := func(other Info) bool { return other.SamePlugin(plugin) && other.Endpoint == plugin.Endpoint }
	for len(plugin.Endpoint) < socket.MaxPath && slices.ContainsFunc(others, isTaken) {
		plugin = plugin.Respelled()
	}
	return plugin.Endpoint
}

// Respelled repeats the last separator in the endpoint, if the path then still fits a socket's address.
func (i Info) Respelled() Info {
	if dir, name := filepath.Split(i.Endpoint); len(i.Endpoint) < socket.MaxPath {
		i.Endpoint = dir + string(filepath.Separator) + name
	}
	return i
}
