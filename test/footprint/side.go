//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// side is one of the two things compared, with what has been measured of it.
type side struct {
	name string
	// binaries holds the registrar and then, for upstream, livenessprobe.
	binaries []string

	mu      sync.Mutex
	results map[string][]float64
}

// newSide works on copies of the binaries. How a file came into the page cache
// decides how much of it one fault maps, and so moves the resident size.
func newSide(dir, name string, binaries ...string) (*side, error) {
	s := &side{name: name, results: map[string][]float64{}}
	for i, binary := range binaries {
		content, err := os.ReadFile(binary)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, fmt.Sprint(name, i))
		if err := os.WriteFile(path, content, 0o755); err != nil {
			return nil, err
		}
		if err := evict(path); err != nil {
			return nil, err
		}
		s.binaries = append(s.binaries, path)
	}
	return s, nil
}

func (s *side) registrar() string { return s.binaries[0] }

func (s *side) isOurs() bool { return len(s.binaries) == 1 }

func (s *side) add(values readings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for row, value := range values {
		s.results[row] = append(s.results[row], value)
	}
}
