package registration

import (
	"github.com/registrar/registrar/internal/core/drivername"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// These let the tests on real sockets use package testnode, which imports this one.

const RepairDelay, RenameDelay, GiveBackDelay = repairDelay, drivername.RenameDelay, giveBackDelay

var ErrNoDriver, ErrStopping, ErrStandby = errNoDriver, errStopping, errStandby

func (r *Registrar) UseSystem(sys regsocket.System) { r.system, r.open = sys, sys.Open }

func CodesOf(status api.Status) (codes []api.ProblemCode) {
	for _, found := range status.Problems {
		codes = append(codes, found.Code)
	}
	return codes
}
