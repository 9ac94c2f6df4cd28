package e2e

import (
	"encoding/json"
	"strings"
	"testing"
	"text/template"

	"github.com/registrar/registrar/internal/testing/testutil"
)

var manifests = template.Must(template.New("").Funcs(template.FuncMap{"json": toJSON}).ParseGlob("testdata/*.yaml"))

// render fills in one of the manifests in testdata.
func render(t *testing.T, file string, values any) string {
	t.Helper()
	var manifest strings.Builder
	testutil.Check(t, manifests.ExecuteTemplate(&manifest, file, values))
	return manifest.String()
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}
