package fakekubelet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// version is the numbers of a CSI version. There are at least two.
type version []int

var versionNumbers = regexp.MustCompile(`^\s*v?(\d+(?:\.\d+)+)`)

// highestVersion skips what does not parse or is 2.0 or later, and requires 1.x.
func highestVersion(texts []string) (version, error) {
	var highest version
	for _, text := range texts {
		if v := parseVersion(text); v != nil && v[0] <= 1 && (highest == nil || highest.less(v)) {
			highest = v
		}
	}
	switch {
	case highest == nil:
		return nil, fmt.Errorf("could not find a highest supported version from versions (%v) reported", texts)
	case highest[0] != 1:
		return nil, fmt.Errorf("highest supported version reported is %v, must be v1.x", highest)
	}
	return highest, nil
}

// parseVersion returns nil if text does not start with a version.
func parseVersion(text string) version {
	match := versionNumbers.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	var v version
	for digits := range strings.SplitSeq(match[1], ".") {
		number, err := strconv.Atoi(digits)
		if err != nil {
			return nil
		}
		v = append(v, number)
	}
	return v
}

// less takes a missing number for zero, so 1.0 equals 1.0.0.
func (v version) less(other version) bool {
	for i, theirs := range other {
		ours := 0
		if i < len(v) {
			ours = v[i]
		}
		if ours != theirs {
			return ours < theirs
		}
	}
	return false
}

func (v version) String() string {
	numbers := make([]string, len(v))
	for i, number := range v {
		numbers[i] = strconv.Itoa(number)
	}
	return strings.Join(numbers, ".")
}
