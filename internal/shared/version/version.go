// Package version says which build this is.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/registrar/registrar"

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
	// In a driver that embeds the library, the main module and its revision are the driver's.
	for _, dependency := range build.Deps {
		if dependency.Path == modulePath {
			return fromModule(cmp.Or(dependency.Replace, dependency))
		}
	}
	info := fromModule(&build.Main)
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			info.Commit = setting.Value
		}
	}
	return info
}

func fromModule(module *debug.Module) Info {
	var info Info
	if module.Version != "(devel)" {
		info.Version = module.Version
	}
	// "go install ...@commit" records no revision, but its pseudo-version ends in one.
	const shortCommit = 12
	if parts := strings.Split(info.Version, "-"); len(parts) >= 3 && len(parts[len(parts)-1]) == shortCommit {
		info.Commit = parts[len(parts)-1]
	}
	return info
}
