// Package kubectl tests the kubectl plugin against broken objects on a real kubelet,
// as a user who holds only the shipped ClusterRole.
package kubectl

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

const (
	upstreamImage = "localhost/upstream:local"
	releasedImage = "localhost/released:local"
	embeddedImage = "localhost/embedded:local"
	faultyImage   = "localhost/faulty:local"
)

// timeout is long because the tests start some thirty pods at once.
const timeout = 3 * node.Timeout

var pluginImage = node.Image{Name: "localhost/kubectl-registrar:local", Source: "cmd/kubectl-registrar",
	Paths: []string{"/kubectl-registrar"}}

func TestMain(m *testing.M) {
	node.Main(m, pluginImage,
		node.Image{Name: upstreamImage, Binary: os.Getenv("UPSTREAM_REGISTRAR"), Source: "test/e2e/standin",
			Paths: []string{"/csi-node-driver-registrar"}},
		node.Image{Name: releasedImage, Commit: process.Releases[len(process.Releases)-1], Source: "cmd/registrar", Paths: []string{"/registrar"}},
		node.Image{Name: embeddedImage, Source: "examples/embedded", Paths: []string{"/embedded"}},
		node.Image{Name: faultyImage, Source: "test/kubectl/faultydriver", Paths: []string{"/faultydriver"}},
	)
}

// user is a service account's token.
type user string

var (
	usersOnce     sync.Once
	operatorToken user
)

// operator holds the shipped ClusterRole and nothing else.
func operator(t testing.TB) user {
	t.Helper()
	usersOnce.Do(func() {
		node.Kubectl(t, "apply", "-k", "../../manifests/kubectl-plugin")
		operatorToken = newUser(t, "operator", "clusterrolebinding", "kubectl-registrar")
	})
	if operatorToken == "" {
		t.Fatal("another test failed to create the operator")
	}
	return operatorToken
}

func newUser(t testing.TB, name, binding, role string) user {
	t.Helper()
	node.Kubectl(t, "create", "serviceaccount", name)
	node.Kubectl(t, "create", binding, name, "--clusterrole", role, "--serviceaccount", "default:"+name)
	return user(strings.TrimSpace(node.Kubectl(t, "create", "token", name)))
}

// outcome is one run of the plugin.
type outcome struct {
	status         int
	stdout, stderr string
}

func (o outcome) String() string {
	return fmt.Sprintf("exit status %d\n%s%s", o.status, o.stdout, o.stderr)
}

func capture(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (u user) run(t testing.TB, args ...string) outcome {
	t.Helper()
	return capture(t, exec.Command(pluginImage.Program(), append(args, "--token", string(u))...))
}

// throughKubectl runs the plugin as people do.
func (u user) throughKubectl(t *testing.T, args ...string) outcome {
	t.Helper()
	dir := t.TempDir()
	testutil.Check(t, os.Symlink(pluginImage.Program(), filepath.Join(dir, "kubectl-registrar")))
	cmd := exec.Command("kubectl", append([]string{"registrar", "--token", string(u)}, args...)...)
	cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
	return capture(t, cmd)
}

// want is what a report must say. The code is that of its cause, or of its first finding.
type want struct {
	status int
	code   string
	texts  []string
	// subjects, if set, must be those of any finding with the code. Each is a kind and a name.
	subjects []string
}

func failure(code string, texts ...string) want { return want{status: 1, code: code, texts: texts} }
func success(texts ...string) want              { return want{texts: texts} }
func unknown(texts ...string) want              { return want{status: 2, texts: texts} }
func among(code string, subjects ...string) want {
	return want{status: 1, code: code, subjects: subjects}
}

type finding struct {
	Code     string
	Subjects []struct{ Kind, Name string }
}

func (f finding) has(subjects []string) bool {
	for _, subject := range f.Subjects {
		subjects = slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return s == subject.Kind+" "+subject.Name })
	}
	return len(subjects) == 0
}

func (w want) check(got outcome) error {
	var report struct {
		Cause    finding
		Findings []finding
	}
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		return fmt.Errorf("%w: %v", err, got)
	}
	code := report.Cause.Code
	if i := slices.IndexFunc(report.Findings,
		func(f finding) bool { return w.subjects == nil || f.Code == w.code && f.has(w.subjects) }); i >= 0 {
		code = report.Findings[i].Code
	}
	if got.status != w.status || code != w.code {
		return fmt.Errorf("want exit status %d and the code %q for %q, got %v", w.status, w.code, w.subjects, got)
	}
	for _, text := range w.texts {
		if !strings.Contains(got.stdout, text) {
			return fmt.Errorf("want the text %q, got %v", text, got)
		}
	}
	return nil
}

var record = flag.String("record", "", "keep what each report was made from in this `folder`, for internal/kubectl/cmd/testdata")

// await runs the plugin until its report is as wanted, and returns that run. The saved file must give the same report.
func (u user) await(t *testing.T, w want, args ...string) (got outcome) {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "saved.json") // much cheaper to write than YAML
	testutil.Await(t, timeout, func() error {
		got = u.run(t, append(args, "-o", "json", "--save", saved)...)
		err := w.check(got)
		if err == nil { // this can fail for an object that changed between two of the plugin's requests
			if replayed := u.run(t, append(args, "-o", "json", "--from", saved)...); replayed != got {
				err = fmt.Errorf("the cluster gave %v\nand the saved file gave %v", got, replayed)
			}
		}
		if err != nil {
			time.Sleep(3 * time.Second) // thirty tests that run the plugin without a pause would starve the kubelet
		}
		return err
	})
	if *record != "" {
		name := strings.ReplaceAll(t.Name()+" "+w.code+" "+strings.Join(args, " "), "/", "_") + ".yaml"
		t.Logf("kubectl registrar %s: %v", strings.Join(args, " "),
			u.run(t, append(args, "--from", saved, "--save", filepath.Join(*record, name))...))
	}
	return got
}

// await also proves that the shipped ClusterRole is enough.
func await(t *testing.T, w want, args ...string) {
	t.Helper()
	if got := operator(t).await(t, w, args...); strings.Contains(got.stdout, `"permission"`) {
		t.Errorf("the ClusterRole lacks a permission: %v", got)
	}
}
