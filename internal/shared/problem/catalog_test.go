package problem

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

func allCodes() (codes []api.ProblemCode) {
	for _, entry := range Entries() {
		codes = append(codes, entry.Code)
	}
	return codes
}

func TestEveryCodeHasAnEntry(t *testing.T) {
	source, err := os.ReadFile("../../../pkg/api/codes.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []api.ProblemCode
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, api.ProblemCode(match[1]))
	}
	if !slices.Equal(declared, allCodes()) {
		t.Errorf("declared:\n%v\nin the catalog:\n%v", declared, allCodes())
	}
}

func TestEntriesAreConsistent(t *testing.T) {
	for _, entry := range Entries() {
		switch {
		case entry.Fix == "" || entry.Area == "":
			t.Errorf("%s has no fix or no area", entry.Code)
		case entry.Subcommand != "" && entry.SidecarFix == "":
			t.Errorf("%s has a command that no fix refers to", entry.Code)
		case entry.Warning && (entry.FailsLiveness || len(entry.Hides) > 0):
			t.Errorf("%s is only a warning, but fails liveness or hides a problem", entry.Code)
		}
	}
}

func TestSomeCauseIsAlwaysShown(t *testing.T) {
	for _, a := range allCodes() {
		for _, b := range allCodes() {
			if causes, _ := SplitSymptoms([]api.Problem{New(a, "a"), New(b, "b")}); len(causes) == 0 {
				t.Errorf("%s and %s hide each other", a, b)
			}
		}
	}
}

func TestAdaptKeepsASpecificFix(t *testing.T) {
	sidecar := &Sidecar{Exec: func() string { return "registrar" }, Flags: "--admin-socket=/s"}
	general := New(api.KubeletSilent, "message")
	if got := sidecar.Adapt(general); got.Fix != Lookup(api.KubeletSilent).SidecarFix || got.Command != "registrar doctor --admin-socket=/s" {
		t.Errorf("the general fix becomes %#v", got)
	}
	if specific := general.WithFix("Wait."); sidecar.Adapt(specific) != specific {
		t.Errorf("a specific fix becomes %#v", sidecar.Adapt(specific))
	}
	if got := (*Sidecar)(nil).Adapt(general); got != general {
		t.Errorf("a library user gets %#v", got)
	}
}
