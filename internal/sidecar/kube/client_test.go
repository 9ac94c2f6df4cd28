package kube_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakeapi"
)

const key = "nodes/" + fakeapi.Node

var rules = []string{"get nodes", "list nodes", "watch nodes"}

type node struct {
	Metadata kube.Metadata `json:"metadata"`
}

func TestErrors(t *testing.T) {
	fail := func(code int) func(*fakeapi.Server) { return func(s *fakeapi.Server) { s.Fail("get nodes", code) } }
	for want, test := range map[string]struct {
		outage bool
		setUp  func(*fakeapi.Server)
	}{
		"--node-name":                    {false, func(s *fakeapi.Server) { s.RotateToken(fakeapi.Token("")) }},
		"KUBERNETES_SERVICE_HOST":        {false, func(s *fakeapi.Server) { s.Config.Host = "" }},
		"service account is not mounted": {false, func(s *fakeapi.Server) { s.Config.Node, s.Config.AccountDir = "a", t.TempDir() }},
		"contains no certificate":        {false, func(s *fakeapi.Server) { s.Mount("ca.crt", "") }},
		"failed to verify certificate":   {false, func(s *fakeapi.Server) { s.Config.Host = "127.0.0.2" }},
		"401 Unauthorized":               {false, func(s *fakeapi.Server) { s.Mount("token", fakeapi.Token("other")) }},
		"403 cannot get nodes":           {false, fail(http.StatusForbidden)},
		"302 cannot get nodes":           {false, fail(http.StatusFound)},
		"nodes/misspelled: 404":          {false, func(s *fakeapi.Server) { s.Config.Node = "misspelled" }},
		"429 cannot get nodes":           {true, fail(http.StatusTooManyRequests)},
		"503 cannot get nodes":           {true, fail(http.StatusServiceUnavailable)},
		"invalid response":               {true, func(s *fakeapi.Server) { s.Put(key, "<html>") }},
		"larger than 3 MiB":              {true, func(s *fakeapi.Server) { s.Put(key, `{"metadata":{"name":"`+strings.Repeat("x", 3<<20)+`"}}`) }},
		"deadline exceeded": {true, func(s *fakeapi.Server) {
			ctx, cancel := context.WithCancel(context.Background())
			s.Config.Dial = func(context.Context, string, string) (net.Conn, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			time.AfterFunc(time.Minute, cancel)
		}},
		fakeapi.Node + ": read: ": {true, func(s *fakeapi.Server) { // with no local port in between
			s.Config.Dial = func(context.Context, string, string) (net.Conn, error) {
				return nil, &net.OpError{Op: "read", Source: &net.TCPAddr{Port: 40001}, Err: os.NewSyscallError("read", syscall.ECONNRESET)}
			}
		}},
	} {
		t.Run(want, func(t *testing.T) {
			fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
				test.setUp(server)
				err := server.Client().GetNode(t.Context(), new(node))
				if err == nil || !strings.Contains(err.Error(), want) || kube.IsOutage(err) != test.outage {
					t.Errorf("got %v, outage %t", err, kube.IsOutage(err))
				}
				time.Sleep(time.Minute) // a dial outlives its request
			})
		})
	}
}

func TestNodeName(t *testing.T) {
	fakeapi.Run(t, nil, func(t *testing.T, server *fakeapi.Server) {
		if c := server.Client(); c.Node() != fakeapi.Node {
			t.Errorf("the token gives %q", c.Node())
		}
		server.Config.Node = "given"
		if c := server.Client(); c.Node() != "given" || c.TokenNode() != fakeapi.Node {
			t.Errorf("got %q, and %q from the token", c.Node(), c.TokenNode())
		}
	})
}

func TestClaims(t *testing.T) {
	fakeapi.Run(t, nil, func(t *testing.T, server *fakeapi.Server) {
		want := kube.Claims{Namespace: fakeapi.Namespace, Pod: kube.Reference{Name: fakeapi.Pod, UID: fakeapi.PodUID}, Node: kube.Reference{Name: fakeapi.Node}}
		if got, err := server.Client().Claims(); got != want || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
		for _, token := range []string{"", "secret", "a.!.c", "a.e30.c", "a.bm90IEpTT04.c"} {
			server.Mount("token", token)
			if _, err := server.Client().Claims(); err == nil || !strings.Contains(err.Error(), "does not name a pod") {
				t.Errorf("token %q: %v", token, err)
			}
		}
	})
}

func TestReplacedCAIsUsed(t *testing.T) {
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		client := server.Client()
		before := client.GetNode(t.Context(), new(node))
		server.Mount("ca.crt", "")
		if after := client.GetNode(t.Context(), new(node)); before != nil || after == nil {
			t.Errorf("got %v, and then %v", before, after)
		}
	})
}
