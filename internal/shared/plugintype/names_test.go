package plugintype

import (
	"strings"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

func TestCheckName(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	for _, test := range []struct {
		check          func(string) error
		valid, invalid []string
	}{
		{
			checkDriverName,
			[]string{"a", "disk.example.com", "Disk-1.Example.com", long(63)},
			[]string{"", long(64), "a_b", "-a", "a-", "a..b", "a.-b", ".a", "../a", "a/b", "a b", "a\n", "dïsk"},
		},
		{
			checkResourceName,
			[]string{"example.com/card", "a/B_c.d-e", long(244) + "/" + long(63)},
			[]string{"", "card", "/card", "a/", "a/b/c", "a/..", "Example.com/card", "kubernetes.io/card", "x.kubernetes.io/card", "requests.a/b", "a/" + long(64), long(245) + "/a"},
		},
	} {
		for _, name := range test.valid {
			if err := test.check(name); err != nil {
				t.Errorf("%q is refused: %v", name, err)
			}
		}
		for _, name := range test.invalid {
			if test.check(name) == nil {
				t.Errorf("%q is accepted", name)
			}
		}
	}
}

func TestSocketName(t *testing.T) {
	for name, want := range map[string]string{"disk.example.com": "disk.example.com-reg.sock", "example.com/card": "example.com_card-reg.sock"} {
		if got := SocketName(name); got != want {
			t.Errorf("SocketName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestCheckNodeInfo(t *testing.T) {
	with := func(key, value string) api.NodeInfo {
		return api.NodeInfo{NodeID: "n1", Topology: map[string]string{key: value}}
	}
	for _, test := range []struct {
		info  api.NodeInfo
		valid bool
	}{
		{api.NodeInfo{NodeID: strings.Repeat("n", 256)}, true},
		{with("topology.example.com/zone", "eu-1_b"), true},
		{with("zone", ""), true},
		{api.NodeInfo{}, false},
		{api.NodeInfo{NodeID: strings.Repeat("n", 257)}, false},
		{with("Example.com/zone", "b"), false},
		{with("a/b/c", "b"), false},
		{with("zone", "b; reboot"), false},
		{with("zone", strings.Repeat("b", 64)), false},
	} {
		if err := CheckNodeInfo(test.info); (err == nil) != test.valid {
			t.Errorf("CheckNodeInfo(%+v) = %v", test.info, err)
		}
	}
}
