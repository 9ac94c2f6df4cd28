package sidecar

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// awaitStatus returns the status once the control socket answers.
func awaitStatus(t *testing.T, node *testnode.Node, query string) api.Status {
	t.Helper()
	var list api.List[api.Status]
	testutil.Eventually(t, "the control socket answers", func() bool {
		return control.Client(node.Control).Call(t.Context(), http.MethodGet, api.PathRegistrations+query, &list) == nil
	})
	return list.Items[0]
}

func TestControlSocketIsKeptUp(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	other, err := socket.Listen(node.Control)
	testutil.Check(t, err)
	r := start(t, node)
	testutil.Eventually(t, "the log says that the path is taken", func() bool { return strings.Contains(r.logged(), "Cannot create the control socket") })
	testutil.Check(t, other.Close())
	awaitStatus(t, node, "")

	testutil.Check(t, os.Remove(node.Control))
	awaitStatus(t, node, "")
	testutil.DeadSocket(t, node.Control)
	awaitStatus(t, node, "")
}
