package plugins

import (
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/report"
)

// HasStartupTaint says whether the key is that of the driver's startup taint.
func (d *Driver) HasStartupTaint(key string) bool {
	// Drivers that remove a taint themselves name it after the driver.
	name, conventional := strings.CutSuffix(key, "/agent-not-ready")
	return conventional && name == d.Name || slices.Contains(d.startupTaints, key)
}

// CheckWithTaints is Check, but also reports a working driver whose startup taint keeps pods off the node.
func (inv *Inventory) CheckWithTaints(d *Driver, node *Node) State {
	s := inv.Check(d, node)
	if s.Problem != nil || s.Unknown != nil || node.Object == nil {
		return s
	}
	for _, taint := range UntoleratedTaints(node.Object, nil) {
		if d.HasStartupTaint(taint.Key) {
			p := report.New(report.StartupTaintPresent, "the driver is ready, but the node still has its startup taint %s", taint.ToString()).
				WithFix("Check that the driver or its sidecar is set up to remove this taint key, and that it may patch the Node.")
			return s.with(StageRegistration, p)
		}
	}
	return s
}
