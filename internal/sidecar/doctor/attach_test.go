package doctor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakeapi"
)

var attachRules = []string{"get nodes", "get volumeattachments", "get csidrivers"}

// attachment is a VolumeAttachment as a test describes it.
type attachment struct {
	age              time.Duration
	metadata, status string // more JSON fields
}

// useVolumes makes the node use a volume vol-N for each attachment, and one of another driver.
func useVolumes(a *fakeapi.Server, attachments ...attachment) {
	inUse := []string{"kubernetes.io/csi/" + fakeapi.Driver + ".other^vol-0"}
	for i, each := range attachments {
		handle := fmt.Sprint("vol-", i)
		inUse = append(inUse, "kubernetes.io/csi/"+fakeapi.Driver+"^"+handle)
		if each != (attachment{}) {
			a.Put("volumeattachments/"+attachmentName(handle, fakeapi.Driver, fakeapi.Node),
				fmt.Sprintf(`{"metadata":{"name":"of-%s","creationTimestamp":%q %s},"status":{%s}}`,
					handle, time.Now().Add(-each.age).Format(time.RFC3339), each.metadata, each.status))
		}
	}
	list, _ := json.Marshal(inUse)
	a.Put("nodes/"+fakeapi.Node, fmt.Sprintf(`{"status":{"volumesInUse":%s}}`, list))
}

func TestCheckAttachments(t *testing.T) {
	const required, notRequired = `{"spec":{"attachRequired":true}}`, `{"spec":{"attachRequired":false}}`
	ignored := attachment{age: time.Minute}
	failed := attachment{status: `"attachError":{"message":"100% of \"slots\" are taken"}`}

	for name, test := range map[string]struct {
		attachments []attachment
		csiDriver   string
		forbidden   string
		want        []string
	}{
		"no volumes":      {},
		"not yet created": {attachments: []attachment{{}}},
		"young":           {attachments: []attachment{{age: 59 * time.Second}}},
		"attached":        {attachments: []attachment{{age: time.Hour, status: `"attached":true`}}},
		"being worked on": {attachments: []attachment{{age: time.Hour, metadata: `,"finalizers":["external-attacher/x"]`}}},
		"being deleted":   {attachments: []attachment{{age: time.Hour, metadata: `,"deletionTimestamp":"2000-01-01T00:00:00Z"`}}},
		"no attach needed": {
			attachments: []attachment{ignored}, csiDriver: notRequired,
		},
		"no attacher": {
			attachments: []attachment{ignored}, csiDriver: required,
			want: []string{"AttachUnanswered set attachRequired: false"},
		},
		"no CSIDriver": {
			attachments: []attachment{ignored},
			want:        []string{"AttachUnanswered CSIDriver object disk.example.com is missing, which means that attach is required"},
		},
		"CSIDriver forbidden": {
			attachments: []attachment{ignored}, forbidden: "get csidrivers",
			want: []string{"AttachUnanswered of-vol-0", "APIUnavailable cannot get csidrivers"},
		},
		"several of each": {
			attachments: []attachment{ignored, {age: time.Hour}, failed, ignored}, csiDriver: required,
			want: []string{`AttachFailed ): 100% of "slots" are taken`, "AttachUnanswered of-vol-1 in 1h0m0s, nor 2 more"},
		},
		"many failures": {
			attachments: slices.Repeat([]attachment{failed}, 50),
			want:        slices.Repeat([]string{"AttachFailed volume vol-"}, maxFailures),
		},
	} {
		t.Run(name, func(t *testing.T) {
			fakeapi.Run(t, attachRules, func(t *testing.T, api *fakeapi.Server) {
				useVolumes(api, test.attachments...)
				api.Put("csidrivers/"+fakeapi.Driver, test.csiDriver)
				api.Fail(test.forbidden, http.StatusForbidden)
				checked, problems := checkAttachments(t.Context(), api.Client(), fakeapi.Driver)
				fakeapi.ExpectProblems(t, problems, test.want...)
				if checked != len(test.attachments) {
					t.Errorf("checked %d volumes of %d", checked, len(test.attachments))
				}
			})
		})
	}
}

func TestOnlyWaitingVolumesNeedTheirAttachment(t *testing.T) {
	fakeapi.Run(t, attachRules, func(t *testing.T, api *fakeapi.Server) {
		api.Fail("get volumeattachments", http.StatusForbidden)
		api.Put("nodes/"+fakeapi.Node, fmt.Sprintf(`{"status":{"volumesInUse":["%[1]sa","%[1]sb"],"volumesAttached":[{"name":"%[1]sa"}]}}`,
			"kubernetes.io/csi/"+fakeapi.Driver+"^"))
		checked, problems := checkAttachments(t.Context(), api.Client(), fakeapi.Driver)
		fakeapi.ExpectProblems(t, problems, "APIUnavailable "+attachmentName("b", fakeapi.Driver, fakeapi.Node)+": 403")
		if checked != 1 {
			t.Errorf("checked %d volumes, want the attached one", checked)
		}
	})
}

func TestAttachmentName(t *testing.T) {
	const want = "csi-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // SHA-256 of abc
	if got := attachmentName("a", "b", "c"); got != want {
		t.Errorf("got %s", got)
	}
}
