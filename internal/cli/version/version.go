// Package version tells which release of the library a program was built with.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
)

const (
	// Library is the library's module path.
	Library = "github.com/entrain/entrain"
	// Development stands for the version of source that has none.
	Development = "devel"
)

// The linker sets these in a release archive's binary. The commit ends in "+dirty" if files had been changed.
var stampedRelease, stampedCommit string

// Module says where a module's source came from. The go command records no commit for a tag that it downloaded.
type Module struct {
	Path       string `json:"module"`
	Release    string `json:"release"` // a tag, a pseudo-version or Development
	Commit     string `json:"commit"`  // empty if it is not known
	Modified   bool   `json:"modified,omitempty"`
	ReplacedBy string `json:"replaced_by,omitempty"` // from a replace directive
}

// Read returns the library and, if the program is in another module, that one.
func Read() (library Module, program *Module) {
	if stampedRelease != "" {
		commit, modified := strings.CutSuffix(stampedCommit, "+dirty")
		return Module{Path: Library, Release: stampedRelease, Commit: commit, Modified: modified}, nil
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return fromBuild(info)
}

func fromBuild(info *debug.BuildInfo) (library Module, program *Module) {
	main := fromModule(&info.Main)
	for _, setting := range info.Settings { // which speak of the main module only
		switch setting.Key {
		case "vcs.revision":
			main.Commit = setting.Value
		case "vcs.modified":
			main.Modified = setting.Value == "true"
		}
	}
	if main.Path == Library {
		return main, nil
	}
	library = Module{Path: Library, Release: Development}
	for _, dependency := range info.Deps {
		if dependency.Path == Library {
			library = fromModule(dependency)
		}
	}
	if main.Path == "" {
		return library, nil
	}
	return library, &main
}

func fromModule(m *debug.Module) Module {
	result := Module{Path: m.Path}
	release := plain(m.Version)
	if m.Replace != nil {
		result.ReplacedBy = m.Replace.Path
		release = cmp.Or(plain(m.Replace.Version), release) // a directory has no version of its own
	}
	if module.IsPseudoVersion(release) {
		result.Commit, _ = module.PseudoVersionRev(release) // it fails only for another kind of version
	}
	result.Release = cmp.Or(release, Development)
	return result
}

// plain returns a version without "+dirty", or "" for a placeholder.
func plain(version string) string {
	if version == "(devel)" || version == "v0.0.0" || module.IsZeroPseudoVersion(version) {
		return ""
	}
	return strings.TrimSuffix(version, "+dirty")
}
