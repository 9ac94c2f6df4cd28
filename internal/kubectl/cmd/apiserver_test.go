package cmd

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// apiServer serves objects and logs as the real one does, with selectors and pages. test/kubectl uses the real one.
type apiServer struct {
	t          *testing.T
	kubeconfig string

	mu      sync.Mutex
	objects map[string][]*unstructured.Unstructured // by resource
	// logs are keyed by pod/container, followed by /previous for the run before.
	logs map[string]string
	// denied are permissions such as "list nodes".
	denied   []string
	requests []string
	// absentGroup is an API group whose CRDs are not installed.
	absentGroup string
	// expirations is how many continue tokens are refused as too old.
	expirations int
}

var kinds = map[string]string{
	"pods": "Pod", "nodes": "Node", "events": "Event", "persistentvolumeclaims": "PersistentVolumeClaim", "persistentvolumes": "PersistentVolume",
	"daemonsets": "DaemonSet", "statefulsets": "StatefulSet", "deployments": "Deployment", "jobs": "Job",
	"resourceclaims": "ResourceClaim", "deviceclasses": "DeviceClass", "poddisruptionbudgets": "PodDisruptionBudget",
	"csidrivers": "CSIDriver", "csinodes": "CSINode", "storageclasses": "StorageClass", "volumeattachments": "VolumeAttachment",
	"namespaces": "Namespace", "volumesnapshots": "VolumeSnapshot", "volumesnapshotcontents": "VolumeSnapshotContent", "volumesnapshotclasses": "VolumeSnapshotClass",
}

func apiVersion(kind string) string {
	switch {
	case strings.HasSuffix(kind, "Set"), kind == "Deployment":
		return "apps/v1"
	case kind == "PodDisruptionBudget":
		return "policy/v1"
	case strings.HasPrefix(kind, "VolumeSnapshot"):
		return "snapshot.storage.k8s.io/v1"
	case kind == "Job":
		return "batch/v1"
	case kind == "ResourceClaim", kind == "DeviceClass":
		return "resource.k8s.io/v1"
	case strings.HasPrefix(kind, "CSI"), kind == "StorageClass", kind == "VolumeAttachment":
		return "storage.k8s.io/v1"
	}
	return "v1"
}

func newAPIServer(t *testing.T, objects ...string) *apiServer {
	s := &apiServer{t: t, objects: map[string][]*unstructured.Unstructured{}, logs: map[string]string{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.kubeconfig = writeKubeconfig(t, server.URL, "{}")
	s.put(objects...)
	return s
}

func writeKubeconfig(t *testing.T, server, user string) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testutil.Check(t, os.WriteFile(path, fmt.Appendf(nil, `
current-context: test
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: test, user: %s}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: shop}}]
`, server, user), 0o600))
	return path
}

// put adds or replaces objects, each in YAML. An object's UID is its name.
func (s *apiServer) put(objects ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, source := range objects {
		object := new(unstructured.Unstructured)
		if err := yaml.Unmarshal([]byte(source), &object.Object); err != nil {
			s.t.Fatalf("%v in %s", err, source)
		}
		object.SetAPIVersion(apiVersion(object.GetKind()))
		object.SetUID(types.UID(object.GetName()))
		for resource, kind := range kinds {
			if kind == object.GetKind() {
				others := slices.DeleteFunc(s.objects[resource], func(o *unstructured.Unstructured) bool { return o.GetName() == object.GetName() })
				s.objects[resource] = append(others, object)
			}
		}
	}
}

var route = regexp.MustCompile(`^/(?:api|apis/([^/]+))/v1(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(/log)?$`)

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.URL.String())
	w.Header().Set("Content-Type", "application/json")
	refuse := func(code int, reason metav1.StatusReason) {
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q}`, code, reason)
	}
	if r.Method != http.MethodGet {
		s.t.Errorf("the plugin must only read, but sent %s %s", r.Method, r.URL)
	}
	match := route.FindStringSubmatch(r.URL.Path)
	if match == nil {
		fmt.Fprint(w, "{}")
		return
	}
	group, namespace, resource, name, log := match[1], match[2], match[3], match[4], match[5]
	verb, query := "get", r.URL.Query()
	if name == "" {
		verb = "list"
	}
	if !granted(s.t, group, resource+log, verb) || slices.Contains(s.denied, verb+" "+resource+log) {
		refuse(http.StatusForbidden, metav1.StatusReasonForbidden)
		return
	}
	if group == s.absentGroup && group != "" {
		http.NotFound(w, r)
		return
	}
	if log != "" {
		key := name + "/" + query.Get("container")
		if query.Get("previous") == "true" {
			key += "/previous"
		}
		fmt.Fprint(w, s.logs[key])
		return
	}

	var items []*unstructured.Unstructured
	for _, object := range s.objects[resource] {
		if (namespace == "" || namespace == object.GetNamespace()) && (name == "" || name == object.GetName()) && s.selects(r, object) {
			items = append(items, object)
		}
	}
	slices.SortFunc(items, func(a, b *unstructured.Unstructured) int {
		return strings.Compare(a.GetNamespace()+"/"+a.GetName(), b.GetNamespace()+"/"+b.GetName())
	})
	var response any
	switch {
	case query.Has("continue") && s.expirations > 0:
		s.expirations--
		refuse(http.StatusGone, metav1.StatusReasonExpired)
		return
	case name == "":
		start, _ := strconv.Atoi(query.Get("continue"))
		limit, err := strconv.Atoi(query.Get("limit"))
		if err != nil {
			s.t.Errorf("%s has no limit", r.URL)
		}
		end, next := min(start+limit, len(items)), ""
		if end < len(items) {
			next = strconv.Itoa(end)
		}
		response = map[string]any{"apiVersion": apiVersion(kinds[resource]), "kind": kinds[resource] + "List", "metadata": metav1.ListMeta{Continue: next}, "items": items[start:end]}
	case len(items) == 0:
		refuse(http.StatusNotFound, metav1.StatusReasonNotFound)
		return
	default:
		response = items[0]
	}
	_ = json.NewEncoder(w).Encode(response) // the client may have gone
}

func (s *apiServer) selects(r *http.Request, object *unstructured.Unstructured) bool {
	byLabel, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		s.t.Error(err)
		return false
	}
	byField, values := fields.ParseSelectorOrDie(r.URL.Query().Get("fieldSelector")), fields.Set{}
	for _, requirement := range byField.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(object.Object, strings.Split(requirement.Field, ".")...)
	}
	return byLabel.Matches(labels.Set(object.GetLabels())) && byField.Matches(values)
}

type rule struct{ APIGroups, Resources, Verbs []string }

var shippedRules = sync.OnceValues(func() ([]rule, error) {
	var role struct{ Rules []rule }
	manifest, err := os.ReadFile("../../../manifests/kubectl-plugin/clusterrole.yaml")
	if err == nil {
		err = yaml.Unmarshal(manifest, &role)
	}
	return role.Rules, err
})

// granted fails the test for a request that the shipped ClusterRole does not allow.
func granted(t *testing.T, group, resource, verb string) bool {
	rules, err := shippedRules()
	ok := slices.ContainsFunc(rules, func(r rule) bool {
		return slices.Contains(r.APIGroups, group) && slices.Contains(r.Resources, resource) && slices.Contains(r.Verbs, verb)
	})
	if !ok {
		t.Errorf("the ClusterRole does not allow %s %s (%v)", verb, resource, err)
	}
	return ok
}

// count returns how many requests had the text in their URL.
func (s *apiServer) count(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(url string) bool { return !strings.Contains(url, text) }))
}

// outcome is one run of the plugin.
type outcome struct {
	t      *testing.T
	status int
	output string
}

func run(t *testing.T, args ...string) outcome {
	var output strings.Builder
	status := Run(t.Context(), args, strings.NewReader(""), &output, &output)
	return outcome{t, status, output.String()}
}

func (s *apiServer) run(args ...string) outcome {
	return run(s.t, append(args, "--kubeconfig", s.kubeconfig)...)
}

// runAndReplay also checks that a saved file gives the same report as the cluster did.
func (s *apiServer) runAndReplay(args ...string) outcome {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "saved.yaml")
	live := s.run(append(args, "--save", file)...)
	if replayed := s.run(append(args, "--from", file)...); replayed != live {
		s.t.Errorf("the cluster gave exit status %d:\n%s\nthe file gave %d:\n%s", live.status, live.output, replayed.status, replayed.output)
	}
	return live
}

// expect ignores line breaks and alignment. A text that starts with "!" must be absent.
func (o outcome) expect(status int, texts ...string) {
	o.t.Helper()
	if o.status != status {
		o.t.Errorf("the exit status is %d, want %d:\n%s", o.status, status, o.output)
	}
	flat := strings.Join(strings.Fields(o.output), " ")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(flat, text) == absent {
			o.t.Errorf("%q is present: %t, want %t:\n%s", text, absent, !absent, o.output)
		}
	}
}
