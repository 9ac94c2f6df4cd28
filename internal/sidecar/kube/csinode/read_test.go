package csinode

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/registrar/registrar/internal/testing/fakeapi"
)

func TestReadNode(t *testing.T) {
	const nodeKey = "nodes/" + fakeapi.Node
	for name, test := range map[string]struct {
		setUp func(*fakeapi.Server)
		want  string
	}{
		"everything":         {func(*fakeapi.Server) {}, "map[zone:a] 25"},
		"no labels":          {func(s *fakeapi.Server) { s.Put(nodeKey, "{}") }, "map[] 25"},
		"no limit":           {func(s *fakeapi.Server) { s.Put(key, `{"spec":{"drivers":[{"name":"`+fakeapi.Driver+`"}]}}`) }, "map[zone:a] 0"},
		"no entry":           {func(s *fakeapi.Server) { s.Put(key, csiNodeJSON("another")) }, "map[zone:a] unknown"},
		"no CSINode":         {func(s *fakeapi.Server) { s.Put(key, "") }, "map[zone:a] unknown"},
		"nodes forbidden":    {func(s *fakeapi.Server) { s.Fail("get nodes", http.StatusForbidden) }, "unknown 25"},
		"csinodes forbidden": {func(s *fakeapi.Server) { s.Fail("list csinodes", http.StatusForbidden) }, "map[zone:a] unknown"},
		"no token":           {func(s *fakeapi.Server) { s.Config.AccountDir = t.TempDir() }, "unknown unknown"},
		"another node": {func(s *fakeapi.Server) {
			s.Config.Node = fakeapi.Node
			s.RotateToken(fakeapi.Token("node-2"))
		}, "unknown unknown"},
		"outage":    {func(s *fakeapi.Server) { s.Fail("get nodes", http.StatusServiceUnavailable) }, "error"},
		"throttled": {func(s *fakeapi.Server) { s.Fail("list csinodes", http.StatusTooManyRequests) }, "error"},
	} {
		t.Run(name, func(t *testing.T) {
			fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
				server.Put(nodeKey, `{"metadata":{"labels":{"zone":"a"}}}`)
				server.Put(key, csiNodeJSON(fakeapi.Driver))
				test.setUp(server)

				node, err := ReadNode(t.Context(), server.Client(), fakeapi.Driver)
				var labels, limit any = "unknown", "unknown"
				if node.Labels != nil {
					labels = node.Labels
				}
				if node.VolumeLimit != nil {
					limit = *node.VolumeLimit
				}
				got := fmt.Sprintf("%v %v", labels, limit)
				if err != nil {
					got = "error"
				}
				if got != test.want {
					t.Errorf("got %s (%v), want %s", got, err, test.want)
				}
			})
		})
	}
}
