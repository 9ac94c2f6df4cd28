package mountinfo

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const table = `1500 1400 0:90 / / rw,relatime - overlay overlay rw
1510 1500 8:1 /var/lib/kubelet/plugins/old /csi rw,relatime - ext4 /dev/sda1 rw
1511 1510 8:1 /var/lib/kubelet/plugins/my\040disk /csi rw,relatime master:1 - ext4 /dev/sda1 rw
1512 1500 8:2 /plugins_registry//deleted /registration rw,relatime - xfs /dev/sda2 rw
short line
`

func TestLocate(t *testing.T) {
	got := Locate(strings.NewReader(table), "/csi/csi.sock", "/registration", "/csi2", "relative")
	want := []Source{
		{"8:1", "/var/lib/kubelet/plugins/my disk/csi.sock", "/csi"},
		{"8:2", "/plugins_registry", "/registration"},
		{"0:90", "/csi2", "/"},
		{},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestIncompleteTableProvesNothing(t *testing.T) {
	for name, rest := range map[string]io.Reader{
		"read error": iotest.ErrReader(io.ErrUnexpectedEOF),
		"too long":   strings.NewReader(strings.Repeat(strings.Repeat("x", 1023)+"\n", maxMountinfo>>10)),
	} {
		if got := Locate(io.MultiReader(strings.NewReader(table), rest), "/csi"); got[0] != (Source{}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
