// Package image checks what .ci/image builds: the registry REGISTRAR_REGISTRY, to which the release
// script has pushed, and the archive REGISTRAR_IMAGE, from a separate build for this machine.
package image

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	versionLabel  = "org.opencontainers.image.version"
	revisionLabel = "org.opencontainers.image.revision"
)

// tags has the tag of each entry point.
var tags = map[string]string{"registrar": "test", "livenessprobe": "test-livenessprobe"}

func TestEveryPlatformHasItsEntry(t *testing.T) {
	want := []string{
		"linux/amd64", "linux/arm/v7", "linux/arm64", "linux/ppc64le", "linux/s390x",
		"windows/amd64/10.0.20348.1", "windows/amd64/10.0.26100.1", // Server 2022 and 2025
	}
	for program, tag := range tags {
		var platforms []string
		for _, e := range pushedEntries(t, tag) {
			platforms = append(platforms, e.platform)
			t.Run(program+"/"+e.platform, func(t *testing.T) {
				if strings.HasPrefix(e.platform, "windows") {
					checkBinary(t, e, windowsBinary(t, e, program))
				} else {
					binary := linuxBinary(t, e, program)
					checkBinary(t, e, binary)
					checkItRuns(t, e, program, binary, "--version")
				}
			})
		}
		slices.Sort(platforms)
		if !slices.Equal(platforms, want) {
			t.Errorf("the list %s has %q, want %q", tag, platforms, want)
		}
	}
}

func TestHostProcessTags(t *testing.T) {
	for program, tag := range tags {
		e := pushedEntries(t, tag+"-hostprocess")[0]
		e.platform = "windows/amd64"
		checkBinary(t, e, windowsBinary(t, e, program))
	}
}

// .ci/image builds the monitor only for this machine's platform.
func TestMonitorTag(t *testing.T) {
	e := pushedEntries(t, "test-monitor")[0]
	e.platform = "linux/" + runtime.GOARCH
	checkLayout(t, e, "65532:65532", "/kubectl-registrar monitor", "kubectl-registrar")
	binary := staticBinary(t, e.files["kubectl-registrar"])
	checkBinary(t, e, binary)
	checkItRuns(t, e, "kubectl-registrar", binary, "version")
}

// A node that runs both tags downloads and stores the binary once.
func TestBothTagsHaveTheSameLayers(t *testing.T) {
	layers := func(tag string) map[string][]string {
		byPlatform := map[string][]string{}
		for _, e := range pushedEntries(t, tag) {
			if strings.HasPrefix(e.platform, "linux") {
				byPlatform[e.platform] = slices.Compact(e.layers) // buildah adds an empty layer for each stage
			}
		}
		return byPlatform
	}
	if first, second := layers(tags["registrar"]), layers(tags["livenessprobe"]); !maps.EqualFunc(first, second, slices.Equal) {
		t.Errorf("the layers are %v and %v", first, second)
	}
}

func linuxBinary(t *testing.T, e entry, program string) []byte {
	t.Helper()
	checkLayout(t, e, "", "/"+program, "csi-node-driver-registrar", "livenessprobe", "registrar")
	for _, name := range []string{"csi-node-driver-registrar", "livenessprobe"} {
		if link := e.files[name].Linkname; link != "registrar" {
			t.Errorf("%s links to %q, want registrar", name, link)
		}
	}
	return staticBinary(t, e.files["registrar"])
}

func staticBinary(t *testing.T, binary file) []byte {
	t.Helper()
	if mode := binary.FileInfo().Mode(); mode != 0o755 {
		t.Errorf("the binary's mode is %v, want one that any user can run", mode)
	}
	parsed, err := elf.NewFile(bytes.NewReader(binary.content))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range []string{".interp", ".dynamic", ".symtab", ".debug_info"} {
		if parsed.Section(section) != nil {
			t.Errorf("the binary has a %s section, so it is not static and stripped", section)
		}
	}
	return binary.content
}

func windowsBinary(t *testing.T, e entry, program string) []byte {
	t.Helper()
	// An entry point that starts with a slash does not resolve in a HostProcess container.
	checkLayout(t, e, "ContainerAdministrator", program+".exe", "csi-node-driver-registrar.exe", "livenessprobe.exe", "registrar.exe")
	binary := e.files["registrar.exe"].content
	for name, f := range e.files {
		if !bytes.Equal(f.content, binary) {
			t.Errorf("%s is another program", name)
		}
	}
	return binary
}

func checkLayout(t *testing.T, e entry, user, entrypoint string, files ...string) {
	t.Helper()
	if e.config.User != user || !slices.Equal(e.config.Entrypoint, strings.Fields(entrypoint)) {
		t.Errorf("it runs %q as %q, want %q as %q", e.config.Entrypoint, e.config.User, entrypoint, user)
	}
	if got := slices.Sorted(maps.Keys(e.files)); !slices.Equal(got, files) {
		t.Fatalf("it has %q, want only %q", got, files)
	}
}

func checkBinary(t *testing.T, e entry, binary []byte) {
	t.Helper()
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	target := settings["GOOS"] + "/" + settings["GOARCH"] + "/"
	if arm := settings["GOARM"]; arm != "" {
		target += "v" + arm
	}
	if !strings.HasPrefix(e.platform+"/", target) {
		t.Errorf("the binary is for %s", target)
	}
	for _, label := range []string{versionLabel, revisionLabel} {
		if value := e.config.Labels[label]; value == "" || !bytes.Contains(binary, []byte(value)) {
			t.Errorf("the binary does not carry the %s %q", label, value)
		}
	}
}

// checkItRuns uses an emulator even for this machine's platform, so that no entry is a special case.
func checkItRuns(t *testing.T, e entry, name string, binary []byte, versionArg string) {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(program, binary, 0o700); err != nil {
		t.Fatal(err)
	}
	processor := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(strings.Split(e.platform, "/")[1])
	out, err := exec.Command("qemu-"+processor+"-static", program, versionArg).CombinedOutput()
	if want := e.config.Labels[versionLabel]; err != nil || !strings.Contains(string(out), want) {
		t.Errorf("it prints %q and ends with %v, want the version %s", out, err, want)
	}
}

// It also shows that the image which the real-kubelet tests ran is the one in the list.
func TestTwoBuildsGiveOneImage(t *testing.T) {
	native := nativeEntry(t)
	sameID := func(e entry) bool { return e.id == native.id }
	if !slices.ContainsFunc(pushedEntries(t, tags["registrar"]), sameID) {
		t.Errorf("the list does not have the %s image %s", native.platform, native.id)
	}
}

func TestCheckoutReproducesTheBinary(t *testing.T) {
	native := nativeEntry(t)
	output := filepath.Join(t.TempDir(), "registrar")
	build := exec.Command("scripts/build", output)
	build.Dir = "../.."
	build.Env = append(os.Environ(), "VERSION="+native.config.Labels[versionLabel], "COMMIT="+native.config.Labels[revisionLabel])
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if !bytes.Equal(read(t, output), native.files["registrar"].content) {
		t.Error("the image's binary differs from the one that scripts/build makes here")
	}
}
