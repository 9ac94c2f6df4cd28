package keep

import (
	"testing"
	"time"
)

// Two releases read each other's links and locks during an update, so these values never change.
func TestSharedFormat(t *testing.T) {
	d := newDirectory("/csi/csi.sock", time.UnixMicro(1<<31+7))
	name := d.linkName(&held{inode: 0x81f3})
	if name != ".drv-59d364c5-81f3" || !d.isLink(name) || !d.isLink(name+"-9f8e7d6c") || d.isLink(name+".txt") {
		t.Errorf("the link is %s", name)
	}
	if at := rangeOf(name) + d.pod; at != 0x5ecd12f1<<31+7 {
		t.Errorf("the claim is at byte %#x", at)
	}
}

func TestTemporaryLinkCausesNoLook(t *testing.T) {
	k := Keeper{dir: newDirectory("/csi/csi.sock", time.Time{})}
	if name := k.dir.linkName(&held{inode: 1}); !k.IsLink(name) || k.IsLink(name+"-9f8e7d6c") {
		t.Errorf("IsLink does not tell %s from its temporary form", name)
	}
}
