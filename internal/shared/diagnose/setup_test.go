//go:build !windows

package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/mountinfo"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// layout is where a pod's mounts come from, each as "device path".
type layout struct{ root, registry, driver string }

func (l layout) table() string {
	var out strings.Builder
	add := func(source, below, mountPoint string) {
		if device, dir, mounted := strings.Cut(source, " "); mounted {
			fmt.Fprintf(&out, "10 9 %s %s %s rw - ext4 /dev/x rw\n", device, path.Join(dir, below), mountPoint)
		}
	}
	add("0:50 /", "", "/")
	add(l.root, "pods/uid/etc-hosts", "/etc/hosts")
	add(l.registry, "", "/registration")
	add(l.driver, "", "/csi")
	return out.String()
}

func (l layout) setup(endpoint string) *Setup {
	return &Setup{
		Socket: "/registration/disk-reg.sock", DriverSocket: "/csi/csi.sock", Endpoint: endpoint,
		mounts: new(readMounts(strings.NewReader(l.table()), "/registration", "/csi/csi.sock")),
	}
}

func under(root string) layout {
	return layout{root, path.Join(root, "plugins_registry"), path.Join(root, "plugins/disk")}
}

func TestHealthyPodsAreNotSuspected(t *testing.T) {
	for name, test := range map[string]struct {
		layout
		endpoint string
	}{
		"the default root":        {under("8:1 /var/lib/kubelet"), endpoint},
		"a disk at /var":          {under("8:2 /lib/kubelet"), endpoint},
		"a disk at the root":      {under("8:2 /"), endpoint},
		"a symlink for the root":  {under("8:1 /data/kubelet"), endpoint},
		"k0s":                     {under("8:1 /var/lib/k0s/kubelet"), "/var/lib/k0s/kubelet/plugins/disk/csi.sock"},
		"a root called pods":      {under("8:1 /pods/pods"), "/pods/pods/plugins/disk/csi.sock"},
		"a space in the root":     {under(`8:1 /my\040disk`), "/my disk/plugins/disk/csi.sock"},
		"a socket outside it":     {layout{"8:1 /var/lib/kubelet", "8:1 /var/lib/kubelet/plugins_registry", "0:25 /disk"}, "/var/run/disk/csi.sock"},
		"a registry subdirectory": {layout{"8:1 /var/lib/kubelet", "8:1 /var/lib/kubelet/plugins_registry/disk", "8:1 /var/lib/kubelet/plugins/disk"}, endpoint},
		"no pod":                  {layout{}, endpoint},
	} {
		s := test.setup(test.endpoint)
		if found := cmp.Or(s.SuspectRegistry(), s.SuspectLength(), s.SuspectEndpoint()); found != nil {
			t.Errorf("%s: %+v", name, *found)
		}
		if found := s.ExplainSilence(); found.Code != api.KubeletSilent {
			t.Errorf("%s: silence is explained as %+v", name, found)
		}
	}
}

func TestMistakesAreNamedWithTheirFix(t *testing.T) {
	const root, k0s = "8:1 /var/lib/kubelet", "8:1 /var/lib/k0s/kubelet"
	const registry, driver = root + "/plugins_registry", root + "/plugins/disk"
	for name, test := range map[string]struct {
		layout
		endpoint, toldRegistry string
		want                   api.ProblemCode
		fix                    string
	}{
		"the default path on k0s":  {layout{k0s, registry, driver}, endpoint, "", api.WrongRegistryDir, "/var/lib/k0s/kubelet/plugins_registry"},
		"no volume":                {layout{root, "", driver}, endpoint, "", api.WrongRegistryDir, "/var/lib/kubelet/plugins_registry"},
		"an emptyDir":              {layout{root, root + "/pods/uid/volumes/kubernetes.io~empty-dir/r", driver}, endpoint, "", api.WrongRegistryDir, "/var/lib/kubelet/plugins_registry"},
		"plugins for the registry": {layout{root, root + "/plugins", driver}, endpoint, "", api.WrongRegistryDir, "/var/lib/kubelet/plugins_registry"},
		"a disk of its own":        {layout{"8:2 /", registry, driver}, endpoint, "", api.WrongRegistryDir, "<kubelet root>/plugins_registry"},
		"a deep subdirectory":      {layout{root, registry + "/" + strings.Repeat("d", 60), driver}, endpoint, "", api.SocketPathTooLong, "at most 12 bytes"},
		"a long root":              {under("8:1 /" + strings.Repeat("r", 78)), "/" + strings.Repeat("r", 78) + "/plugins/disk/csi.sock", "", api.SocketPathTooLong, "at most 10 bytes"},
		"the container's path":     {under(root), "/csi/csi.sock", "", api.WrongEndpointPath, "=" + endpoint},
		"another directory":        {under(root), "/var/lib/kubelet/plugins/other/csi.sock", "", api.WrongEndpointPath, "=" + endpoint},
		"another root":             {under(k0s), endpoint, "/var/lib/k0s/kubelet/plugins_registry", api.WrongEndpointPath, "=/var/lib/k0s/kubelet/plugins/disk/csi.sock"},
		"a socket on no hostPath":  {layout{root, registry, ""}, endpoint, "", api.WrongEndpointPath, "not on a hostPath volume"},
	} {
		s := test.setup(test.endpoint)
		s.HostRegistryDir = test.toldRegistry
		found := cmp.Or(s.SuspectRegistry(), s.SuspectLength(), s.SuspectEndpoint())
		if found == nil || found.Code != test.want || !strings.Contains(found.Fix, test.fix) {
			t.Errorf("%s: got %#v, want %s with %q", name, found, test.want, test.fix)
			continue
		}
		expectLibraryWording(t, *found)
	}
}

func TestAdviceHasTheHostsPaths(t *testing.T) {
	for inMountTable, onHost := range map[string]string{
		"/ostree/deploy/rhcos/var/lib/kubelet":           "/var/lib/kubelet",
		"/ostree/deploy/fedora-coreos/var/lib/k0s/k":     "/var/lib/k0s/k",
		"/ostree/deploy/rhcos/deploy/0a1b.0/opt/kubelet": "/opt/kubelet",
		"/@/var/lib/kubelet":                             "/var/lib/kubelet",
		"/@rootfs/var/lib/k0s/kubelet":                   "/var/lib/k0s/kubelet",
		"/@var/lib/kubelet":                              "/var/lib/kubelet",
		"/@var_lib/kubelet":                              "/var/lib/kubelet",
		"/@/.snapshots/1/snapshot/var/lib/kubelet":       "/var/lib/kubelet",
		"/root/var/lib/kubelet":                          "/var/lib/kubelet",
		"/lib/k0s/kubelet":                               "/var/lib/k0s/kubelet",
		"/var/snap/microk8s/common/var/lib/kubelet":      "/var/snap/microk8s/common/var/lib/kubelet",
		"/data/kubelet":                                  "/data/kubelet",
	} {
		healthy, socket := under("0:31 "+inMountTable), onHost+"/plugins/disk/csi.sock"
		if s := healthy.setup(socket); cmp.Or(s.SuspectRegistry(), s.SuspectLength(), s.SuspectEndpoint()) != nil {
			t.Errorf("%s: a healthy pod is suspected", inMountTable)
		}
		if found := healthy.setup("/csi/csi.sock").SuspectEndpoint(); found == nil || !strings.HasSuffix(found.Fix, "="+socket) {
			t.Errorf("%s: got %#v, want the endpoint %s", inMountTable, found, socket)
		}
		noRegistry := layout{healthy.root, "", healthy.driver}
		if found := noRegistry.setup(socket).ExplainSilence(); !strings.Contains(found.Fix, " to "+onHost+"/plugins_registry.") {
			t.Errorf("%s: got %#v, want the root %s", inMountTable, found, onHost)
		}
	}
}

func TestSocketOutsideTheKubeletsRoot(t *testing.T) {
	for driver, want := range map[string]string{
		"8:2 /lib/disk": "Set Config.Endpoint=/var/lib/disk/csi.sock",
		"0:25 /disk":    problem.Lookup(api.WrongEndpointPath).Fix, // on /run, which the mount table does not say
	} {
		found := layout{"8:2 /lib/kubelet", "8:2 /lib/kubelet/plugins_registry", driver}.setup("/csi/csi.sock").SuspectEndpoint()
		if found == nil || found.Fix != want {
			t.Errorf("%s: got %#v, want %q", driver, found, want)
		}
	}
}

func TestEndpointInRegistry(t *testing.T) {
	for endpoint, want := range map[string]int{
		"/var/lib/kubelet/plugins_registry/disk/csi.sock": 1,
		`C:\var\lib\kubelet\plugins_registry\csi.sock`:    1,
		"/var/lib/kubelet/plugins_registry/.csi.sock":     0,
		"/var/lib/kubelet/plugins/disk/csi.sock":          0,
	} {
		if got := (layout{}).setup(endpoint).Warnings(); len(got) != want {
			t.Errorf("%s: got %+v, want %d", endpoint, got, want)
		}
	}
}

func FuzzMountinfo(f *testing.F) {
	f.Add(under("8:1 /var/lib/kubelet").table(), endpoint)
	f.Add(layout{`8:2 /a\040b\`, "8:1 /x//deleted", "8:1 ../.."}.table(), "/csi/csi.sock")
	f.Fuzz(func(t *testing.T, table, endpoint string) {
		s := layout{}.setup(endpoint)
		s.mounts = new(readMounts(strings.NewReader(table), "/registration", s.DriverSocket))
		for _, source := range []mountinfo.Source{s.mounts.registry, s.mounts.driver} {
			if source.MountPoint != "" && (!path.IsAbs(source.Path) || path.Clean(source.Path) != source.Path) {
				t.Errorf("the source %+v is not clean and absolute", source)
			}
		}
		for _, found := range []*api.Problem{new(s.ExplainSilence()), s.SuspectEndpoint()} {
			if found != nil && (found.Message == "" || found.Fix == "") {
				t.Errorf("incomplete: %#v", found)
			}
		}
	})
}
