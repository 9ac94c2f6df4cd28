package admin_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
)

// expectSeries wants lines that start with each text, in which @ stands for the driver's label.
func expectSeries(t *testing.T, config admin.Config, starts ...string) {
	t.Helper()
	got := get(admin.Handler(config), "/metrics")
	if got.Code != http.StatusOK {
		t.Fatalf("the scrape fails: %s", got.Body)
	}
	for _, start := range starts {
		if start = strings.ReplaceAll(start, "@", `driver_name="`+testnode.DriverName+`"`); !strings.Contains(got.Body.String(), "\n"+start) {
			t.Fatalf("no %q in\n%s", start, got.Body)
		}
	}
	strict := prometheus.NewPedanticRegistry()
	testutil.Check(t, strict.Register(admin.Collector(config)))
	_, err := strict.Gather()
	testutil.Check(t, err)
}

func TestMetricsOfAHealthyDriver(t *testing.T) {
	t.Parallel()
	_, config := settled(t)
	want := []string{
		"registrar_registered{@} 1\n",
		"registrar_driver_up{@} 1\n",
		`registrar_registrations_total{@,result="accepted"} 1` + "\n",
		`registrar_registrations_total{@,result="rejected"} 0` + "\n",
		"registrar_registration_duration_seconds_count{@} 1\n",
		"registrar_last_kubelet_contact_timestamp_seconds{@} 1.",
		`registrar_build_info{commit="`,
		`csi_sidecar_operations_seconds_count{driver_name="unknown-driver",grpc_status_code="OK",method_name="/csi.v1.Identity/GetPluginInfo"} 1` + "\n",
		"go_goroutines ",
	}
	for reason := range strings.FieldsSeq("missing dead rejected silent changed requested") {
		want = append(want, `registrar_socket_repairs_total{@,reason="`+reason+`"} 0`+"\n")
	}
	for bound := range strings.FieldsSeq("0.1 0.25 0.5 1 2.5 5 10 15 25 50 120 300 600 +Inf") {
		want = append(want, `csi_sidecar_operations_seconds_bucket{@,grpc_status_code="OK",method_name="/csi.v1.Identity/Probe",le="`+bound+`"} `)
	}
	expectSeries(t, config, want...)

	testutil.Check(t, config.Registrar.Reregister(t.Context()))
	expectSeries(t, config, `registrar_socket_repairs_total{@,reason="requested"} 1`+"\n", `registrar_registrations_total{@,result="accepted"} 2`+"\n")
}

func TestMetricsOfFaults(t *testing.T) {
	t.Parallel()
	named := func(name string) func(*testnode.Node) {
		return func(n *testnode.Node) { n.Driver.Set(func(b *sampleplugin.Behavior) { b.Name = name }) }
	}
	tests := map[string]struct {
		prepare func(*testnode.Node)
		reached testnode.Condition
		want    []string
	}{
		"no driver": {func(n *testnode.Node) { n.Server.Stop() }, testnode.Has(api.DriverSocketMissing), []string{
			`registrar_driver_up{driver_name=""} 0`, `registrar_problem{code="DriverSocketMissing",driver_name=""} 1`,
			`registrar_last_kubelet_contact_timestamp_seconds{driver_name=""} 0` + "\n",
		}},
		"a rejection": {(*testnode.Node).Collide, testnode.In(api.Rejected), []string{
			"registrar_registered{@} 0", "registrar_driver_up{@} 1", `registrar_problem{code="TopologyCollision",@} 1`,
		}},
		"a name that needs escaping": {named("a\"\nb"), testnode.Has(api.DriverNameInvalid), []string{
			`registrar_problem{code="DriverNameInvalid",driver_name="a\"\nb"} 1`,
		}},
		"the name that stands for none": {named("unknown-driver"), testnode.Settled, []string{
			`registrar_registered{driver_name="unknown-driver"} 1`,
		}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := testnode.New(t)
			test.prepare(node)
			running := node.Start()
			testnode.Await(t, running.Registrar, test.reached)
			expectSeries(t, configOf(running), test.want...)
		})
	}
}
