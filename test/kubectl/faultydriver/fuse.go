package main

import (
	"encoding/binary"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// The requests of the kernel's FUSE protocol that an empty directory needs. See fuse(4).
const (
	opLookup      = 1
	opForget      = 2
	opGetattr     = 3
	opSetattr     = 4
	opInit        = 26
	opOpendir     = 27
	opReaddir     = 28
	opReleasedir  = 29
	opInterrupt   = 36
	opBatchForget = 42
)

var order = binary.NativeEndian

// mountFUSE mounts an empty directory that this process serves. Each change of its owner or mode takes chownTime.
func mountFUSE(target string, chownTime time.Duration) error {
	device, err := unix.Open("/dev/fuse", unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other", device)
	if err := unix.Mount("faulty", target, "fuse", 0, options); err != nil {
		return err
	}
	go func() {
		defer unix.Close(device)
		request := make([]byte, 1<<17)
		for {
			if _, err := unix.Read(device, request); err == nil {
				go answer(device, order.Uint32(request[4:]), order.Uint64(request[8:]), chownTime)
			} else if err == unix.ENODEV {
				return // unmounted
			}
		}
	}()
	return nil
}

func answer(device int, opcode uint32, id uint64, chownTime time.Duration) {
	var body []byte
	var failure unix.Errno
	switch opcode {
	case opForget, opBatchForget, opInterrupt:
		return
	case opInit:
		body = make([]byte, 64)
		order.PutUint32(body, 7)         // the major version
		order.PutUint32(body[4:], 31)    // the minor version
		order.PutUint32(body[20:], 4096) // the largest write
	case opSetattr:
		time.Sleep(chownTime)
		fallthrough
	case opGetattr:
		body = make([]byte, 104)
		order.PutUint64(body[16:], 1) // the inode
		order.PutUint32(body[76:], unix.S_IFDIR|0o755)
		order.PutUint32(body[80:], 2) // the links
	case opOpendir:
		body = make([]byte, 16)
	case opReaddir, opReleasedir:
	case opLookup:
		failure = unix.ENOENT
	default:
		failure = unix.ENOSYS
	}
	header := order.AppendUint32(order.AppendUint32(nil, uint32(16+len(body))), uint32(-int32(failure)))
	_, _ = unix.Write(device, append(order.AppendUint64(header, id), body...)) // the caller may have gone
}
