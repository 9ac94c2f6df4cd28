package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const shippedManifests = "../../manifests"

// rename turns a shipped manifest into this plugin's own.
func (p *plugin) rename(manifest string) string {
	return strings.NewReplacer("sample-csi", p.ID, "sample.example.com", p.Name, "kube-system", "default").Replace(manifest)
}

// applyShipped applies files from manifests/, so that the tests prove the rules that users get.
func (p *plugin) applyShipped(files ...string) {
	p.t.Helper()
	var documents []string
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(shippedManifests, file))
		testutil.Check(p.t, err)
		documents = append(documents, p.rename(string(text)))
	}
	node.Apply(p.t, strings.Join(documents, "---\n"))
}

// withAccount runs the pod with the service account that applyShipped has created.
func (p *plugin) withAccount(flags ...string) option {
	return func(spec *podSpec) {
		spec.ServiceAccount = p.ID
		spec.SidecarArgs = append(spec.SidecarArgs, flags...)
	}
}

// apiProxy forwards to the API server, so that one sidecar can have an outage while other tests go on.
type apiProxy struct {
	port int

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func startAPIProxy(t *testing.T) *apiProxy {
	listener, err := net.Listen("tcp", node.IP+":0")
	testutil.Check(t, err)
	proxy := &apiProxy{port: listener.Addr().(*net.TCPAddr).Port}
	t.Cleanup(func() {
		listener.Close()
		proxy.setDown(true)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go proxy.forward(conn)
		}
	}()
	return proxy
}

func (a *apiProxy) use(spec *podSpec) { spec.APIPort = a.port }

func (a *apiProxy) setDown(down bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, conn := range a.conns {
		conn.Close()
	}
	a.down, a.conns = down, nil
}

func (a *apiProxy) forward(client net.Conn) {
	defer client.Close()
	a.mu.Lock()
	down := a.down
	a.conns = append(a.conns, client)
	a.mu.Unlock()
	if down {
		return
	}
	server, err := net.Dial("tcp", node.IP+":6443")
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}
