package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestStates(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	r.live("live")
	r.dead("dead")
	r.listen("never-accepts")
	r.serve("never-answers", func(ctx context.Context) (*registerapi.PluginInfo, error) {
		<-t.Context().Done()
		return nil, ctx.Err()
	})
	r.serve("failing", func(context.Context) (*registerapi.PluginInfo, error) { return nil, errors.New("not today") })
	r.serve("other-service", nil)
	web := r.listen("other-protocol")
	go func() { _ = http.Serve(web, http.NotFoundHandler()) }()

	report := r.scan(socket.Native())
	r.expectItems(report, "dead dead", "failing live", "live live",
		"never-accepts hung", "never-answers hung", "other-protocol foreign", "other-service foreign")
	expect(t, "the failing plugin's error", report.Items[1].Error, "GetInfo failed: not today")
	expect(t, "problems", report.Problems, []api.Problem{})
}

// Root is never denied, and only thousands of connections fill a queue.
func TestStatesOfFailedDials(t *testing.T) {
	for errno, want := range map[syscall.Errno]api.SocketState{syscall.EACCES: api.SocketDenied, syscall.EAGAIN: api.SocketHung, syscall.ECONNREFUSED: api.SocketDead} {
		expect(t, errno.Error(), unreachable("a.sock", os.NewSyscallError("connect", errno)).State, want)
	}
}

func TestJSON(t *testing.T) {
	r := newRegistry(t)
	encode := func() string {
		data, err := json.Marshal(r.scan(socket.Native()))
		testutil.Check(t, err)
		return string(data)
	}
	expect(t, "an empty registry", encode(), `{"items":[],"problems":[]}`)

	r.plugin("a", api.CSIPlugin, "disk.example.com", "/csi.sock")
	r.serve("b", nil)
	expect(t, "two sockets", encode(), fmt.Sprintf(`{"items":[`+
		`{"socket":%q,"state":"live","type":"CSIPlugin","name":"disk.example.com","endpoint":"/csi.sock","supportedVersions":["1.0.0"],"error":""},`+
		`{"socket":%q,"state":"foreign","type":"","name":"","endpoint":"","supportedVersions":[],"error":"unknown service pluginregistration.Registration"}`+
		`],"problems":[]}`, r.path("a"), r.path("b")))
}

func TestHugeAnswersAreCut(t *testing.T) {
	r := newRegistry(t)
	for name, size := range map[string]int{"large": 2 << 10, "over-the-limit": 1 << 20} {
		long := strings.Repeat("x", size)
		r.serve(name, func(context.Context) (*registerapi.PluginInfo, error) {
			return &registerapi.PluginInfo{Type: long, Name: long, Endpoint: long, SupportedVersions: slices.Repeat([]string{long}, 12)}, nil
		})
	}
	report := r.scan(socket.Native())
	r.expectItems(report, "large live", "over-the-limit live")
	if size := len(fmt.Sprint(report.Items)); size > 2<<10 {
		t.Errorf("the report keeps %d bytes", size)
	}
}

func TestWalk(t *testing.T) {
	r := newRegistry(t)
	r.live("deep/er/nested")
	r.live("deep.sock")
	r.live(".hidden")
	r.live(".dot-dir/visible")
	r.live(".target")
	r.link("ours-reg.sock", ".target")
	r.link("dangling", "only-on-the-host")
	r.link("loop", "loop")
	r.file("notes.txt", "no socket")

	report := r.scan(socket.Native())
	r.expectItems(report, ".dot-dir/visible live", "dangling dead", "deep.sock live", "deep/er/nested live", "loop dead", "ours-reg.sock live")
	expect(t, "problems", report.Problems, []api.Problem{})
}

func TestPathTooLongToDial(t *testing.T) {
	r := newRegistry(t)
	long := strings.Repeat("n", socket.MaxPath)
	r.live("short")
	testutil.Check(t, os.Rename(r.path("short"), r.path(long)))

	report := r.scan(socket.Native())
	r.expectItems(report, long+" dead")
	if want := fmt.Sprint(len(r.path(long)), " bytes"); !strings.Contains(report.Items[0].Error, want) {
		t.Errorf("%q lacks %q", report.Items[0].Error, want)
	}
}

// plainFile hides that a file is a socket.
type plainFile struct{ fs.FileInfo }

func (f plainFile) Mode() fs.FileMode { return f.FileInfo.Mode() &^ fs.ModeSocket }

func TestWalkWhereSocketsAreHardToSee(t *testing.T) {
	noSocketBit := func(path string) (fs.FileInfo, error) {
		info, err := os.Lstat(path)
		if err != nil || info.IsDir() {
			return info, err
		}
		return plainFile{info}, nil
	}
	failsOnSockets := func(path string) (fs.FileInfo, error) {
		if strings.HasSuffix(path, ".sock") {
			return nil, errors.New("the file cannot be accessed by the system")
		}
		return os.Stat(path)
	}
	for name, sys := range map[string]socket.System{
		"Stat fails":                      {Windows: true, Stat: failsOnSockets, Lstat: os.Lstat},
		"no socket bit":                   {Windows: true, Stat: noSocketBit, Lstat: noSocketBit},
		"Stat fails and Lstat has no bit": {Windows: true, Stat: failsOnSockets, Lstat: noSocketBit},
		"both fail":                       {Windows: true, Stat: failsOnSockets, Lstat: failsOnSockets},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRegistry(t)
			r.live("sub/live.sock")
			r.live(".hidden.sock")
			r.dead("dead.sock")
			r.file("notes.txt", "no socket")
			r.file("empty", "")
			if strings.Contains(name, "bit") { // then a dead socket cannot be told from an empty file
				r.expectItems(r.scan(sys), "sub/live.sock live")
			} else {
				r.expectItems(r.scan(sys), "dead.sock dead", "sub/live.sock live")
			}
		})
	}
}

func TestUnreadableSubdirectory(t *testing.T) {
	r := newRegistry(t)
	r.live("locked/inside")
	r.live("outside")
	sys := socket.Native()
	sys.Stat = func(path string) (fs.FileInfo, error) {
		if filepath.Base(path) == "locked" {
			return nil, fs.ErrPermission
		}
		return os.Stat(path)
	}
	sys.Lstat = sys.Stat
	r.expectItems(r.scan(sys), "locked denied", "outside live")
}

func TestLinkedDirectories(t *testing.T) {
	r, elsewhere := newRegistry(t), newRegistry(t)
	elsewhere.live("behind")
	elsewhere.live("deeper/unwatched")
	r.live("plain")
	r.link("linked", elsewhere.dir)
	r.link("cycle", ".")

	report := r.scan(socket.Native())
	r.expectItems(report, "linked/behind live", "plain live")
	expect(t, "problems", codesOf(report.Problems), []api.ProblemCode{api.RegistryDirSymlinked, api.RegistryDirSymlinked})
	expect(t, "problems behind the link", report.ProblemsOf(r.path("linked/behind"))[0].Message, report.Problems[1].Message)
	expect(t, "problems beside it", codesOf(report.ProblemsOf(r.path("plain"))), nil)

	// Windows mounts a volume as a link, so the registry itself may be one.
	r.dir = r.path("linked")
	report = r.scan(socket.Native())
	r.expectItems(report, "behind live", "deeper/unwatched live")
	expect(t, "problems of a linked registry", codesOf(report.Problems), nil)
}

func TestLinksThatOnlyTheHostCanFollow(t *testing.T) {
	r := newRegistry(t)
	r.link("dir", filepath.Join(r.dir, "..", "on-the-host"))
	r.link("socket", filepath.Join(r.dir, "..", "on-the-host", "reg.sock"))
	r.link("leftover", ".gone")

	report := r.scan(socket.Native())
	r.expectItems(report, "dir dead", "leftover dead", "socket dead")
	expect(t, "problems", codesOf(report.Problems), []api.ProblemCode{api.RegistryDirSymlinked})
	expect(t, "it names the link", strings.HasPrefix(report.Problems[0].Message, r.path("dir")+" "), true)
}

func TestDuplicates(t *testing.T) {
	type answer struct {
		kind           api.Type
		name, endpoint string
	}
	for name, test := range map[string]struct {
		a, b      answer
		duplicate bool
	}{
		"CSI, one name":              {answer{api.CSIPlugin, "x", "/1"}, answer{api.CSIPlugin, "x", "/2"}, true},
		"CSI, two names":             {answer{api.CSIPlugin, "x", "/1"}, answer{api.CSIPlugin, "y", "/2"}, false},
		"devices, one name":          {answer{api.DevicePlugin, "x", "/1"}, answer{api.DevicePlugin, "x", "/2"}, true},
		"two types":                  {answer{api.CSIPlugin, "x", "/1"}, answer{api.DRAPlugin, "x", "/1"}, false},
		"DRA, one endpoint":          {answer{api.DRAPlugin, "x", "/1"}, answer{api.DRAPlugin, "x", "/1"}, true},
		"DRA, two endpoints":         {answer{api.DRAPlugin, "x", "/1"}, answer{api.DRAPlugin, "x", "/2"}, false},
		"DRA, each its own endpoint": {answer{api.DRAPlugin, "x", ""}, answer{api.DRAPlugin, "x", ""}, false},
		"an unknown type":            {answer{"Other", "x", "/1"}, answer{"Other", "x", "/1"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRegistry(t)
			r.plugin("a", test.a.kind, test.a.name, test.a.endpoint)
			r.plugin("sub/b", test.b.kind, test.b.name, test.b.endpoint)
			r.live("bystander")
			report := r.scan(socket.Native())
			if !test.duplicate {
				expect(t, "problems", codesOf(report.Problems), nil)
				return
			}
			expect(t, "problems", codesOf(report.Problems), []api.ProblemCode{api.DuplicateDriver})
			expect(t, "the bystander's problems", codesOf(report.ProblemsOf(r.path("bystander"))), nil)
			for _, path := range []string{r.path("a"), r.path("sub/b")} {
				if own := report.ProblemsOf(path); len(own) != 1 || !strings.Contains(own[0].Message, path) {
					t.Errorf("the problems of %s do not name it: %v", path, own)
				}
			}
		})
	}
}

func TestSharedEndpoint(t *testing.T) {
	r := newRegistry(t)
	r.plugin("a", api.CSIPlugin, "a.example.com", "/plugins/disk/csi.sock")
	r.plugin("b", api.CSIPlugin, "b.example.com", "/plugins/disk//csi.sock")
	r.live("unrelated")
	report := r.scan(socket.Native())
	for _, name := range []string{"a", "b"} {
		own := report.ProblemsOf(r.path(name))
		if len(own) != 1 || own[0].Code != api.EndpointShared || !strings.Contains(own[0].Message, "a.example.com and b.example.com") {
			t.Errorf("the problems of %s do not name the clash: %v", name, own)
		}
	}
	expect(t, "the problems of another plugin", codesOf(report.ProblemsOf(r.path("unrelated"))), nil)
}

func codesOf(problems []api.Problem) (codes []api.ProblemCode) {
	for _, p := range problems {
		codes = append(codes, p.Code)
	}
	return codes
}

func TestFailures(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	r.file("file", "")
	for i := range maxFiles + 1 {
		r.file(fmt.Sprintf("large/%d/%d", i%2, i), "")
	}
	for dir, want := range map[string]error{"absent": fs.ErrNotExist, "file": errNotDir, "large": errTooManyFiles} {
		if _, err := List(t.Context(), socket.Native(), r.path(dir), nil); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", dir, err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	r := newRegistry(t)
	ctx, cancel := context.WithCancel(t.Context())
	r.serve("a", func(context.Context) (*registerapi.PluginInfo, error) {
		cancel()
		return nil, ctx.Err()
	})
	if _, err := List(ctx, socket.Native(), r.dir, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkList scans 1,000 sockets, of which 100 are hung and 100 dead.
func BenchmarkList(b *testing.B) {
	r := newRegistry(b)
	for i := range 1000 {
		switch name := fmt.Sprintf("%04d.sock", i); i % 10 {
		case 0:
			r.listen(name)
		case 1:
			r.dead(name)
		default:
			r.live(name)
		}
	}
	for b.Loop() {
		states := map[api.SocketState]int{}
		for _, item := range r.scan(socket.Native()).Items {
			states[item.State]++
		}
		expect(b, "states", states, map[api.SocketState]int{api.SocketLive: 800, api.SocketHung: 100, api.SocketDead: 100})
	}
}
