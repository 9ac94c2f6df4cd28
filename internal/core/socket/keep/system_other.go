//go:build !linux

package keep

import (
	"errors"
	"os"
	"time"
)

func isSupported() bool { return false }

func openSocket(string) (*held, error)              { return nil, errors.ErrUnsupported }
func linkSocket(*held, string) error                { return errors.ErrUnsupported }
func exchange(_, _ string) error                    { return errors.ErrUnsupported }
func isWritable(string) bool                        { return false }
func setLock(*os.File, int64, bool)                 {}
func findLock(*os.File, int64, int64) (int64, bool) { return 0, false }
func birthTime(string) time.Time                    { return time.Time{} }
