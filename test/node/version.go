package node

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// AtLeast reports whether the cluster runs a Kubernetes version such as "1.33", or a later one.
func AtLeast(t testing.TB, minimum string) bool {
	t.Helper()
	var server struct{ Major, Minor string }
	testutil.Check(t, Get("/version", &server))
	parse := func(version string) (numbers []int) {
		for part := range strings.SplitSeq(strings.TrimSuffix(version, "+"), ".") {
			number, err := strconv.Atoi(part)
			testutil.Check(t, err)
			numbers = append(numbers, number)
		}
		return numbers
	}
	return slices.Compare(parse(server.Major+"."+server.Minor), parse(minimum)) >= 0
}

// RequireVersion skips the test on an older cluster. The feature says what the test needs.
func RequireVersion(t testing.TB, minimum, feature string) {
	t.Helper()
	if !AtLeast(t, minimum) {
		t.Skipf("needs Kubernetes %s or later for %s", minimum, feature)
	}
}
