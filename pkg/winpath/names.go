package winpath

import (
	"fmt"
	"slices"
	"strings"
)

// checkName rejects a file or directory name that Windows would reject, or
// would quietly take to mean something else.
func checkName(name string) error {
	if at := strings.IndexAny(name, `<>|?*`); at >= 0 {
		return fmt.Errorf("contains %s, which Windows forbids in a name: is a placeholder or a wildcard left in it?", quote(name[at:at+1]))
	}
	switch {
	case strings.HasSuffix(name, ":"):
		return fmt.Errorf("has the drive or scheme %s in its middle: was a prefix joined to a path that is already absolute?", quote(name))
	case strings.Contains(name, ":"):
		return fmt.Errorf("has a colon in %s, which Windows reads as an alternate data stream: remove it", quote(name))
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return fmt.Errorf("has the name %s, whose final dot or space Windows drops in some calls and keeps in others: remove it, or fill in the value that should follow", quote(name))
	case isReserved(name):
		return fmt.Errorf("has the name %s, which Windows reserves for a device: choose another", quote(name))
	}
	return nil
}

// isReserved reports whether name means a DOS device. Up to Windows Server
// 2022 an extension makes no difference.
func isReserved(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	if strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT") {
		port := []rune(stem[3:])
		return len(port) == 1 && strings.ContainsRune("123456789¹²³", port[0])
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}
