//go:build linux

package main

import (
	"context"
	"debug/buildinfo"
	"debug/elf"
	"os"
	"strings"
)

var inspection = &experiment{title: "the binaries", measure: measureBinaries}

func measureBinaries(_ context.Context, _ *bench, s *side) (readings, error) {
	build, err := buildinfo.ReadFile(s.registrar())
	if err != nil {
		return nil, err
	}
	values := readings{"modules": float64(len(build.Deps))}
	for _, binary := range s.binaries {
		size, strippable, err := sizes(binary)
		if err != nil {
			return nil, err
		}
		values["size"] += size
		values["stripped"] += size - strippable
	}
	return values, nil
}

// sizes returns a binary's size, and how much of that is symbols and debugging data.
func sizes(binary string) (size, strippable float64, err error) {
	info, err := os.Stat(binary)
	if err != nil {
		return 0, 0, err
	}
	file, err := elf.Open(binary)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	for _, section := range file.Sections {
		if section.Name == ".symtab" || section.Name == ".strtab" || strings.Contains(section.Name, "debug_") {
			strippable += float64(section.FileSize)
		}
	}
	return float64(info.Size()), strippable, nil
}
