package version

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestFromBuild(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	ours := func(version string) debug.Module { return debug.Module{Path: modulePath, Version: version} }
	revision := []debug.BuildSetting{{Key: "vcs.revision", Value: "feed"}}
	driver := debug.Module{Path: "example.com/driver", Version: "v9.0.0"}
	tests := map[string]struct {
		build debug.BuildInfo
		want  Info
	}{
		"go run":                 {debug.BuildInfo{Main: ours("(devel)")}, Info{}},
		"go install of a tag":    {debug.BuildInfo{Main: ours("v1.0.0-rc.1")}, Info{Version: "v1.0.0-rc.1"}},
		"go install of a commit": {debug.BuildInfo{Main: ours(pseudo)}, Info{Version: pseudo, Commit: "0123456789ab"}},
		"go build in a checkout": {debug.BuildInfo{Main: ours("v1.0.0"), Settings: revision}, Info{Version: "v1.0.0", Commit: "feed"}},
		"embedded in a driver":   {debug.BuildInfo{Main: driver, Deps: []*debug.Module{new(ours("v1.2.0"))}, Settings: revision}, Info{Version: "v1.2.0"}},
	}
	for name, test := range tests {
		if got := fromBuild(&test.build); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestTheLinkersValuesWin(t *testing.T) {
	defer func(v, c string) { version, commit = v, c }(version, commit)
	version, commit = "v1.2.3", "abc"
	if got, want := Get().String(), "v1.2.3 (commit abc, "+runtime.Version()+")"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
