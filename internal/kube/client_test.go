package kube

import (
	"context"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestInCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "::1")
	t.Setenv("KUBERNETES_SERVICE_PORT", "6443")
	if c := InCluster(testNode); c.node != testNode || c.host != "::1" || c.port != "6443" {
		t.Errorf("got %+v", c)
	}
}

func TestUnusableAPI(t *testing.T) {
	for want, spoil := range map[string]func(*apiServer){
		"--node-name":                    func(a *apiServer) { a.client.node = "" },
		"KUBERNETES_SERVICE_HOST":        func(a *apiServer) { a.client.host = "" },
		"service account is not mounted": func(a *apiServer) { a.client.accountDir = a.t.TempDir() },
		"holds no certificate":           func(a *apiServer) { a.mount("ca.crt", "") },
		"failed to verify certificate":   func(a *apiServer) { a.client.host = "other.invalid" },
		"401 Unauthorized":               func(a *apiServer) { a.mount("token", "expired") },
		"403 cannot get nodes":           func(a *apiServer) { a.fail("get nodes", http.StatusForbidden) },
		"302 cannot get nodes":           func(a *apiServer) { a.fail("get nodes", http.StatusFound) },
		"nodes/misspelt: 404":            func(a *apiServer) { a.client.node = "misspelt" },
		"unreadable answer":              func(a *apiServer) { a.put("nodes/"+testNode, "<html>") },
		"larger than 2 MiB":              func(a *apiServer) { a.put("nodes/"+testNode, strings.Repeat(" ", maxObject)+"{}") },
		"deadline exceeded": func(a *apiServer) {
			a.client.transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
		},
		testNode + ": read: ": func(a *apiServer) { // with no local port in between
			a.client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
				return nil, &net.OpError{Op: "read", Source: &net.TCPAddr{Port: 40001}, Err: os.NewSyscallError("read", syscall.ECONNRESET)}
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			withAPIServer(t, func(t *testing.T, api *apiServer) {
				spoil(api)
				_, problems := api.client.CheckAttachments(t.Context(), testDriver)
				expectProblems(t, problems, "APIUnavailable "+want)
			})
		})
	}
}
