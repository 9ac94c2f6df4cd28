// Package image checks the archives that .ci/image builds: REGISTRAR_IMAGE_LIST with every
// platform, and REGISTRAR_IMAGE, from a build of its own, with this machine's.
package image

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	versionLabel  = "org.opencontainers.image.version"
	revisionLabel = "org.opencontainers.image.revision"
)

func TestEveryPlatformHasItsEntry(t *testing.T) {
	var platforms []string
	for _, e := range entriesIn(t, "REGISTRAR_IMAGE_LIST") {
		platforms = append(platforms, e.platform)
		t.Run(e.platform, func(t *testing.T) {
			if strings.HasPrefix(e.platform, "windows") {
				checkBinary(t, e, windowsBinary(t, e))
			} else {
				binary := linuxBinary(t, e)
				checkBinary(t, e, binary)
				checkItRuns(t, e, binary)
			}
		})
	}
	slices.Sort(platforms)
	want := []string{
		"linux/amd64", "linux/arm/v7", "linux/arm64", "linux/ppc64le", "linux/s390x",
		"windows/amd64", "windows/amd64/10.0.20348.1", "windows/amd64/10.0.26100.1", // HostProcess, 2022 and 2025
	}
	if !slices.Equal(platforms, want) {
		t.Errorf("the list has %q, want %q", platforms, want)
	}
}

func linuxBinary(t *testing.T, e entry) []byte {
	t.Helper()
	checkLayout(t, e, "", "/registrar", "csi-node-driver-registrar", "registrar")
	if link := e.files["csi-node-driver-registrar"].Linkname; link != "registrar" {
		t.Errorf("upstream's path links to %q, want registrar", link)
	}
	binary := e.files["registrar"]
	if mode := binary.FileInfo().Mode(); mode != 0o755 {
		t.Errorf("the binary's mode is %v, want one that any user can run", mode)
	}
	program, err := elf.NewFile(bytes.NewReader(binary.content))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range []string{".interp", ".dynamic", ".symtab", ".debug_info"} {
		if program.Section(section) != nil {
			t.Errorf("the binary has a %s section, so it is not static and stripped", section)
		}
	}
	return binary.content
}

func windowsBinary(t *testing.T, e entry) []byte {
	t.Helper()
	checkLayout(t, e, "ContainerAdministrator", "/registrar.exe", "csi-node-driver-registrar.exe", "registrar.exe")
	binary := e.files["registrar.exe"].content
	if !bytes.Equal(e.files["csi-node-driver-registrar.exe"].content, binary) {
		t.Error("upstream's path holds another program")
	}
	return binary
}

func checkLayout(t *testing.T, e entry, user, entrypoint string, files ...string) {
	t.Helper()
	if e.config.User != user || !slices.Equal(e.config.Entrypoint, []string{entrypoint}) {
		t.Errorf("it runs %q as %q, want %q as %q", e.config.Entrypoint, e.config.User, entrypoint, user)
	}
	if got := slices.Sorted(maps.Keys(e.files)); !slices.Equal(got, files) {
		t.Fatalf("it holds %q, want only %q", got, files)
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
func checkItRuns(t *testing.T, e entry, binary []byte) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "registrar")
	if err := os.WriteFile(program, binary, 0o700); err != nil {
		t.Fatal(err)
	}
	processor := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(strings.Split(e.platform, "/")[1])
	out, err := exec.Command("qemu-"+processor+"-static", program, "version").CombinedOutput()
	if want := e.config.Labels[versionLabel]; err != nil || !strings.Contains(string(out), want) {
		t.Errorf("it prints %q and ends with %v, want the version %s", out, err, want)
	}
}

// It also shows that the image which the real-kubelet tests ran is the one in the list.
func TestTwoBuildsGiveOneDigest(t *testing.T) {
	native := entriesIn(t, "REGISTRAR_IMAGE")[0]
	sameDigest := func(e entry) bool { return e.digest == native.digest }
	if !slices.ContainsFunc(entriesIn(t, "REGISTRAR_IMAGE_LIST"), sameDigest) {
		t.Errorf("the list does not have the %s image %s", native.platform, native.digest)
	}
}

func TestCheckoutReproducesTheBinary(t *testing.T) {
	native := entriesIn(t, "REGISTRAR_IMAGE")[0]
	output := filepath.Join(t.TempDir(), "registrar")
	build := exec.Command("scripts/build", output)
	build.Dir = "../.."
	build.Env = append(os.Environ(), "VERSION="+native.config.Labels[versionLabel], "COMMIT="+native.config.Labels[revisionLabel])
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	binary, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(binary, native.files["registrar"].content) {
		t.Error("the image holds other bytes than scripts/build makes here")
	}
}
