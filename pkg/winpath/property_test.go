package winpath_test

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/registrar/registrar/pkg/winpath"
)

const seeds = 5000

// cleanName cannot end in a dot, so it is neither "." nor "..".
const cleanName = `[^\\/<>:"|?*\p{Cc}]*[^\\/<>:"|?*\p{Cc}. ]`

var cleanPath = regexp.MustCompile(`^[A-Za-z]:\\(` + cleanName + `(\\` + cleanName + `)*)?$`)

// checkInvariants asserts what holds for any input at all.
func checkInvariants(t *testing.T, path string) {
	got, err := winpath.Normalize(path)
	if err != nil {
		text := err.Error()
		unprintable := strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
		if got != "" || unprintable || !utf8.ValidString(text) || len(text) > 2000 {
			t.Fatalf("Normalize(%q) = %q, %q; want no result and one short printable line", path, got, text)
		}
		return
	}
	if !cleanPath.MatchString(got) {
		t.Fatalf("Normalize(%q) = %q, which is not absolute and clean", path, got)
	}
	if again, err := winpath.NormalizeOn("Z:", got); again != got {
		t.Fatalf("Normalize(%q) = %q, which then becomes %q, %v", path, got, again, err)
	}
}

func pick(random *rand.Rand, choices ...string) string {
	return choices[random.IntN(len(choices))]
}

func TestEverySpellingOfAPathGivesThatPath(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		separator := func() string { return pick(random, `\`, `\\`, `/`, `//`, `\/`, `\.\`, `/x/../`) }

		drive := pick(random, "C:", "c:", "Z:")
		spelling := pick(random, "", "unix:", "unix://", "Unix:///", `\\?\`, `\\\\.\\`) + drive
		var names []string
		for range random.IntN(6) {
			name := pick(random, "var", "Plugins", "a.example.com", "my dir", "驱动", ".hidden", "pipe", "csi.sock")
			names = append(names, name)
			spelling += separator() + name
		}
		spelling += pick(random, "", separator())

		want := drive + `\` + strings.Join(names, `\`)
		if got, err := winpath.Normalize(spelling); got != want {
			t.Fatalf("seed %d: Normalize(%#q) = %#q, %v; want %#q", seed, spelling, got, err, want)
		}
	}
}

func TestInvariantsHoldForJumbledFragments(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		path := pick(random, "", "/", `C:\`, `\\`, "unix://")
		for range random.IntN(8) {
			path += pick(random, `\`, `\`, `\\`, "/", ".", "..", "a", "b", "C:", "?", " ", "$", "(", ")", "%", "nul", "é", "\t", "\xff")
		}
		checkInvariants(t, path)
	}
}

func FuzzNormalize(f *testing.F) {
	for _, table := range []map[string][]string{accepted, rejected} {
		for _, paths := range table {
			for _, path := range paths {
				f.Add(path)
			}
		}
	}
	f.Fuzz(checkInvariants)
}
