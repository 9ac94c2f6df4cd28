package plugintype

import (
	"errors"
	"fmt"
	"strings"

	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	maxNodeIDLen = 256
	maxQuotedLen = 256
)

// CheckNodeInfo says why an answer cannot be written to the Node and the CSINode.
func CheckNodeInfo(info api.NodeInfo) error {
	switch {
	case info.NodeID == "":
		return errors.New("the node ID is empty")
	case len(info.NodeID) > maxNodeIDLen:
		return fmt.Errorf("the node ID has %d bytes, and the limit is %d", len(info.NodeID), maxNodeIDLen)
	}
	for key, value := range info.Topology {
		if err := CheckLabel(key, value); err != nil {
			return err
		}
	}
	return nil
}

// CheckLabel says whether a topology segment can be a Node's label.
func CheckLabel(key, value string) error {
	if !isLabelKey(key) || value != "" && !isLabelWord(value) {
		return fmt.Errorf("the topology %q=%q is not a valid label", text.Clip(key, maxQuotedLen), text.Clip(value, maxQuotedLen))
	}
	return nil
}

func isLabelKey(key string) bool {
	domain, name, found := strings.Cut(key, "/")
	if !found {
		return isLabelWord(key)
	}
	return isDomain(domain, lowerAlnum) && len(domain) <= maxDomainLen && isLabelWord(name)
}

func isLabelWord(s string) bool { return isWord(s, alnum, "-_.") && len(s) <= maxNameLen }
