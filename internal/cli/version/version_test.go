package version

import (
	"reflect"
	"runtime/debug"
	"testing"
)

func TestEachWayOfBuildingIsToldApart(t *testing.T) {
	const pseudo, short, long = "v1.0.1-0.20270102030405-0123456789ab", "0123456789ab", "0123456789abcdef"
	changed := []debug.BuildSetting{{Key: "vcs.revision", Value: long}, {Key: "vcs.modified", Value: "true"}}
	inGame := func(version string, replacement *debug.Module) debug.BuildInfo {
		library := &debug.Module{Path: Library, Version: version, Replace: replacement}
		return debug.BuildInfo{Main: debug.Module{Path: "mygame", Version: "v0.3.0+dirty"}, Settings: changed, Deps: []*debug.Module{library}}
	}
	game := &Module{Path: "mygame", Release: "v0.3.0", Commit: long, Modified: true}
	folder := &debug.Module{Path: "../entrain", Version: "(devel)"}
	for name, c := range map[string]struct {
		info    debug.BuildInfo
		library Module
		program *Module
	}{
		"no information":      {debug.BuildInfo{}, Module{Release: Development}, nil},
		"go run":              {debug.BuildInfo{Main: debug.Module{Path: Library, Version: "(devel)"}}, Module{Release: Development}, nil},
		"go install a tag":    {debug.BuildInfo{Main: debug.Module{Path: Library, Version: "v1.0.0"}}, Module{Release: "v1.0.0"}, nil},
		"go install a commit": {debug.BuildInfo{Main: debug.Module{Path: Library, Version: pseudo}}, Module{Release: pseudo, Commit: short}, nil},
		"a changed checkout": {
			debug.BuildInfo{Main: debug.Module{Path: Library, Version: pseudo + "+dirty"}, Settings: changed},
			Module{Release: pseudo, Commit: long, Modified: true}, nil,
		},
		"a game":               {inGame("v1.2.0", nil), Module{Release: "v1.2.0"}, game},
		"a game with a copy":   {inGame("v1.2.0", folder), Module{Release: "v1.2.0", ReplacedBy: "../entrain"}, game},
		"a game with a clone":  {inGame("v0.0.0-00010101000000-000000000000", folder), Module{Release: Development, ReplacedBy: "../entrain"}, game},
		"a game with its fork": {inGame("v1.2.0", &debug.Module{Path: "example.com/fork", Version: "v1.2.1"}), Module{Release: "v1.2.1", ReplacedBy: "example.com/fork"}, game},
	} {
		c.library.Path = Library
		if library, program := fromBuild(&c.info); library != c.library || !reflect.DeepEqual(program, c.program) {
			t.Errorf("%s: got %+v and %+v, want %+v and %+v", name, library, program, c.library, c.program)
		}
	}
}
