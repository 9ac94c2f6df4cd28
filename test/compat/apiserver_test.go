//go:build linux

package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/registrar/registrar/internal/testing/testutil"
)

const clusterFile = "testdata/cluster.yaml"

// rejectedLog is the log of the sidecar on node b.
const rejectedLog = `2026-01-02T10:00:00.000000000Z E0102 10:00:00.000000       1 log.go:39] "Problem found" code="TopologyCollision" ` +
	`message="the driver reports zone=b" fix="Set the label." command="kubectl label node b zone=b --overwrite" since="2026-01-02T10:00:00Z"` + "\n"

// apiServer serves the objects of clusterFile. It knows every built-in resource, so a later version may read more of them.
type apiServer struct {
	objects []unstructured.Unstructured
	denied  []string // resources
}

func startAPIServer(t *testing.T, denied ...string) (url string) {
	file, err := os.Open(clusterFile)
	testutil.Check(t, err)
	defer file.Close()
	api := &apiServer{denied: denied}
	for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			break
		}
		testutil.Check(t, err)
		api.objects = append(api.objects, object)
	}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return server.URL
}

var apiPath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/(v[^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(/log)?$`)

func (a *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	refuse := func(code int) {
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d}`, code)
	}
	match := apiPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		fmt.Fprint(w, `{"major": "1", "minor": "37", "gitVersion": "v1.37.0"}`)
		return
	}
	resource, namespace, name, log := schema.GroupVersionResource{Group: match[1], Version: match[2], Resource: match[4]}, match[3], match[5], match[6]
	kind := kindOf(resource)
	items := slices.DeleteFunc(slices.Clone(a.objects), func(o unstructured.Unstructured) bool {
		return o.GetKind() != kind || namespace != "" && namespace != o.GetNamespace() || name != "" && name != o.GetName() || !selects(r, o)
	})
	switch {
	case slices.Contains(a.denied, resource.Resource):
		refuse(http.StatusForbidden)
	case kind == "", name != "" && len(items) == 0:
		refuse(http.StatusNotFound)
	case log != "":
		if query := r.URL.Query(); name == "disk-b" && query.Get("container") == "sidecar" && query.Get("previous") != "true" {
			fmt.Fprint(w, rejectedLog)
		}
	case name != "":
		_ = json.NewEncoder(w).Encode(&items[0])
	default:
		list := unstructured.UnstructuredList{Items: items}
		list.SetGroupVersionKind(resource.GroupVersion().WithKind(kind + "List"))
		_ = json.NewEncoder(w).Encode(&list)
	}
}

func kindOf(resource schema.GroupVersionResource) string {
	for kind := range scheme.Scheme.KnownTypes(resource.GroupVersion()) {
		if plural, _ := meta.UnsafeGuessKindToResource(resource.GroupVersion().WithKind(kind)); plural == resource {
			return kind
		}
	}
	return ""
}

func selects(r *http.Request, object unstructured.Unstructured) bool {
	query, own := r.URL.Query(), fields.Set{}
	byField := fields.ParseSelectorOrDie(query.Get("fieldSelector"))
	for _, wanted := range byField.Requirements() {
		own[wanted.Field], _, _ = unstructured.NestedString(object.Object, strings.Split(wanted.Field, ".")...)
	}
	byLabel, err := labels.Parse(query.Get("labelSelector"))
	return err == nil && byLabel.Matches(labels.Set(object.GetLabels())) && byField.Matches(own)
}
