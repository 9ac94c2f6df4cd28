//go:build !linux

package sampleplugin

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var errNoMounts = status.Error(codes.Unimplemented, "the sample driver mounts on Linux only")

func mountEmpty(string) error     { return errNoMounts }
func mountBind(_, _ string) error { return errNoMounts }
func unmount(string) error        { return nil }
