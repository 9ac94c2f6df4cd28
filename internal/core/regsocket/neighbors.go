package regsocket

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
)

// Advertised returns what each live registration socket in dir says, apart from the one at except.
func (sys System) Advertised(ctx context.Context, dir, except string) (found []Info) {
	for _, path := range visibleFiles(dir) {
		if path == except {
			continue
		}
		if info, ok := sys.ask(ctx, path); ok {
			found = append(found, info)
		}
	}
	return found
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

func (sys System) ask(ctx context.Context, path string) (Info, bool) {
	if sys.Inspect(path).Kind != socket.Live {
		return Info{}, false
	}
	conn, err := socket.Client(path)
	if err != nil {
		return Info{}, false
	}
	defer conn.Close()
	info, _, err := getInfo(ctx, conn, peerTimeout)
	return info, err == nil
}

func isVisible(name string) bool { return !strings.HasPrefix(name, ".") }

func visibleFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // Create reports a directory that cannot be used
	for _, entry := range entries {
		if isVisible(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
