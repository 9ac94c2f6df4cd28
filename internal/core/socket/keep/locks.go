package keep

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
)

// lockRange is how many bytes of the directory each name has to lock, with one byte for each pod.
const lockRange = 1 << 31

// rangeOf returns the first byte of a name's range.
func rangeOf(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint32(sum[:])%lockRange) * lockRange
}

// enter opens the directory, again if it was replaced, and shows the other Keepers that we would clean up after them.
func (d *directory) enter() {
	now, err := os.Stat(d.join("."))
	if err == nil && d.open != nil && os.SameFile(now, d.opened) {
		return
	}
	d.close()
	if open, err := os.Open(d.join(".")); err == nil {
		d.open, d.opened = open, now
		if isWritable(open.Name()) {
			d.lock(d.prefix, true)
		}
	}
}

// leave says whether no other Keeper is left. Of two that leave together, at least one gets true.
func (d *directory) leave() (isLast bool) {
	d.lock(d.prefix, false)
	_, found := findLock(d.open, rangeOf(d.prefix), lockRange)
	return !found
}

func (d *directory) claim(h *held)   { d.lock(d.linkName(h), true) }
func (d *directory) release(h *held) { d.lock(d.linkName(h), false) }

func (d *directory) isClaimedElsewhere(h *held) bool {
	first := rangeOf(d.linkName(h))
	at, found := findLock(d.open, first, lockRange)
	return found && at != first+d.pod
}

func (d *directory) lock(name string, on bool) { setLock(d.open, rangeOf(name)+d.pod, on) }

// close ends every lock.
func (d *directory) close() {
	if d.open != nil {
		_ = d.open.Close()
		d.open = nil
	}
}
