package problem

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/registrar/registrar/pkg/api"
)

func TestEveryCodeHasAnEntry(t *testing.T) {
	source, err := os.ReadFile("../../../pkg/api/codes.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []api.ProblemCode
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, api.ProblemCode(match[1]))
	}
	if !slices.Equal(declared, Codes()) {
		t.Errorf("declared:\n%v\nin the catalog:\n%v", declared, Codes())
	}
}

func TestEntriesAreConsistent(t *testing.T) {
	for _, entry := range Entries() {
		switch {
		case entry.Fix == "" || entry.Area == "":
			t.Errorf("%s has no fix or no area", entry.Code)
		case entry.Warning && (entry.FailsLiveness || len(entry.Hides) > 0):
			t.Errorf("%s is only a warning, but fails liveness or hides a problem", entry.Code)
		}
	}
}

func TestSomeCauseIsAlwaysShown(t *testing.T) {
	for _, a := range Codes() {
		for _, b := range Codes() {
			if causes, _ := SplitSymptoms([]api.Problem{New(a, "a"), New(b, "b")}); len(causes) == 0 {
				t.Errorf("%s and %s hide each other", a, b)
			}
		}
	}
}

func TestWording(t *testing.T) {
	wording := Wording{AddressFlag: "--plugin-address", Command: func(subcommand string) string { return "registrar " + subcommand }}
	silent := New(api.KubeletSilent, "message")
	for _, test := range []struct {
		problem      api.Problem
		fix, command string
	}{
		{silent, silent.Fix + " The doctor command tests both.", "registrar doctor"},
		{silent.WithFix("Wait."), "Wait.", ""},
		{silent.WithFix("Check Config.Address and Config.ProbeTimeout."), "Check --plugin-address and --probe-timeout.", ""},
		{silent.WithFix("Then %s.", Reregister), "Then run the reregister command.", "registrar reregister"},
	} {
		if got := wording.Apply(test.problem); got.Fix != test.fix || got.Command != test.command || wording.Apply(got) != got {
			t.Errorf("%q becomes %#v", test.problem.Fix, got)
		}
	}
}
