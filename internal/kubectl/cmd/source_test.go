package cmd

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDocumentedDumpOfAHealthyCluster(t *testing.T) {
	const started = `{phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, state: {running: {}}}]}`
	s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, started))...)
	file := write(t, s.dump("pods", "persistentvolumeclaims", "persistentvolumes", "events", "nodes", "csinodes", "csidrivers",
		"storageclasses", "volumeattachments", "daemonsets", "statefulsets", "deployments"))
	for _, question := range []string{"why -A", "why -n shop", "why db", "nodes"} {
		run(t, append(strings.Fields(question), "--from", file)...).expect(0, "!incomplete")
	}
}

func TestCredentialsAreMasked(t *testing.T) {
	const leak = "mount -o username=jo,password=SECRET failed"
	for name, objects := range map[string][]string{
		"an Event": {mountEvent("rpc error: "+leak, 0)},
		"a log":    {csiNode("a"), diskPod("a", notReady)},
		"a status": {csiDriver(disk, "{attachRequired: true}"), "kind: VolumeAttachment\nmetadata: {name: " + fmt.Sprintf("csi-%x", sha256.Sum256([]byte("vol-1"+disk+"a"))) + "}\n" +
			"spec: {attacher: " + disk + ", nodeName: a, source: {persistentVolumeName: pv-1}}\nstatus: {attachError: {message: '" + leak + "'}}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, creating))...)
			s.put(objects...)
			if name == "a log" {
				s.logs["disk-a/sidecar"] = problemLine("NodeInfoFailed", leak)
			}
			file := filepath.Join(t.TempDir(), "saved.json")
			s.run("why", "db", "--save", file).expect(1, "username=jo,password=***", "!SECRET")
			if strings.Contains(read(t, file), "SECRET") {
				t.Errorf("the file is:\n%s", read(t, file))
			}
		})
	}
}

func TestTimeComesFromTheServer(t *testing.T) {
	s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, creating), mountEvent("rpc error: wrong fs type", -3*time.Hour+10*time.Second))...)
	ahead := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", time.Now().Add(3*time.Hour+2*time.Minute+10*time.Second).UTC().Format(http.TimeFormat))
		s.ServeHTTP(w, r)
	}))
	defer ahead.Close()
	run(t, "why", "db", "--kubeconfig", writeKubeconfig(t, ahead.URL, "{}")).expect(1, "MountFailed for 2m")
}
