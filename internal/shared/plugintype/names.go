package plugintype

import (
	"errors"
	"fmt"
	"strings"
)

const (
	maxNameLen   = 63
	maxDomainLen = 253
	lowerAlnum   = "abcdefghijklmnopqrstuvwxyz0123456789"
	alnum        = lowerAlnum + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// SocketName is the registration socket's usual file name. A resource name's slash becomes
// an underscore, which no domain contains, so two valid names never share a socket.
func SocketName(name string) string {
	return strings.ReplaceAll(name, "/", "_") + "-reg.sock"
}

// checkDriverName applies Kubernetes' rule for CSI and DRA drivers.
func checkDriverName(name string) error {
	switch {
	case name == "":
		return errors.New("it is empty")
	case len(name) > maxNameLen:
		return fmt.Errorf("it is longer than %d characters", maxNameLen)
	case !isDomain(name, alnum):
		return errors.New("it must be letters, digits and dashes in parts joined by dots, each part with a letter or digit at both ends")
	}
	return nil
}

// checkResourceName applies Kubernetes' rule for extended resources.
func checkResourceName(name string) error {
	const quotaPrefix = "requests." // a quota puts this in front, and the result must be valid too
	domain, resource, found := strings.Cut(name, "/")
	switch {
	case !found:
		return errors.New("it must be a domain, a slash and a resource, such as example.com/card")
	case strings.HasSuffix(domain, "kubernetes.io"), strings.HasPrefix(domain, quotaPrefix):
		return errors.New("names under kubernetes.io and names that start with \"requests.\" are reserved")
	case !isDomain(domain, lowerAlnum) || len(quotaPrefix+domain) > maxDomainLen:
		return errors.New("the part before the slash must be a lower-case domain of at most 244 characters")
	case !isLabelWord(resource):
		return errors.New("the part after the slash must be at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at both ends")
	}
	return nil
}

func isDomain(s, letters string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !isWord(part, letters, "-") {
			return false
		}
	}
	return true
}

// isWord says whether s consists of letters, with joiners allowed everywhere but at its ends.
func isWord(s, letters, joiners string) bool {
	return s != "" && strings.Trim(s, letters+joiners) == "" && strings.Trim(s, joiners) == s
}
