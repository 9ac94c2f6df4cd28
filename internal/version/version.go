// Package version says which build this is.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// Release builds set these with -ldflags -X.
var version, commit string

// Info identifies a build.
type Info struct {
	Version   string
	Commit    string
	GoVersion string
}

// Get prefers what the linker was told to what the Go tool recorded.
func Get() Info {
	var recorded Info
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = fromBuild(build)
	}
	return Info{
		Version:   cmp.Or(version, recorded.Version, "devel"),
		Commit:    cmp.Or(commit, recorded.Commit, "unknown"),
		GoVersion: runtime.Version(),
	}
}

func (i Info) String() string {
	return fmt.Sprintf("%s (commit %s, %s)", i.Version, i.Commit, i.GoVersion)
}

func fromBuild(build *debug.BuildInfo) Info {
	var info Info
	if build.Main.Version != "(devel)" {
		info.Version = build.Main.Version
	}
	// "go install ...@commit" records no revision, but its pseudo-version ends in one.
	const shortCommit = 12
	if parts := strings.Split(info.Version, "-"); len(parts) >= 3 && len(parts[len(parts)-1]) == shortCommit {
		info.Commit = parts[len(parts)-1]
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			info.Commit = setting.Value
		}
	}
	return info
}
