package admin

import (
	"slices"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

func TestChecksNameTheirProblems(t *testing.T) {
	for _, test := range []struct {
		probe  probe
		status api.Status
		code   api.ProblemCode
		want   []check
	}{
		{liveness, api.Status{}, api.DriverDirGone, []check{{"driver-dir", "DriverDirGone"}, {"registry-dir", ""}}},
		{liveness, api.Status{Live: true}, api.DriverDirGone, []check{{"driver-dir", ""}, {"registry-dir", ""}}}, // from Registrar.Report
		{readiness, api.Status{Registered: true}, api.DriverDirGone, []check{{"driver", "DriverDirGone"}, {"registration", ""}}},
		{readiness, api.Status{Registered: true}, api.EndpointShared, []check{{"driver", "EndpointShared"}, {"registration", ""}}},
		{readiness, api.Status{Driver: api.DriverStatus{Ready: true}}, api.NodeInfoFailed, []check{{"driver", ""}, {"registration", "NodeInfoFailed"}}},
		{readiness, api.Status{State: api.Registering}, api.PortOnLoopback, []check{{"driver", "no answer yet"}, {"registration", "Registering"}}},
	} {
		test.status.Problems = []api.Problem{problem.New(test.code, "message")}
		if got := test.probe.checks(test.status); !slices.Equal(got, test.want) {
			t.Errorf("%s gives %v, want %v", test.code, got, test.want)
		}
	}
}
