package starter

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/entrain/entrain/internal/cli/version"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/scene"
)

var goodName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,31}$`)

// directories are those of a new game, over which "go build" could not write a program.
var directories = []string{"rules", "page", path.Dir(libraryCopy)}

func (g Game) check() error {
	rules, _ := match.Lookup(g.Name, match.Newest)
	switch {
	case !goodName.MatchString(g.Name):
		return fmt.Errorf("%q cannot be a game's name, which is a letter and up to 31 more letters, digits, - or _: choose one with --name", g.Name)
	case rules != nil || slices.Contains(scene.Names(), g.Name):
		return fmt.Errorf("%q is the name of a built-in game or scene: choose another with --name", g.Name)
	}
	if err := module.CheckImportPath(g.Module); err != nil {
		return fmt.Errorf("%w: choose another with --module", err)
	}
	elements := strings.Split(g.Module, "/")
	switch {
	case !strings.Contains(elements[0], "."):
		return fmt.Errorf("the module path %q may clash with Go's own packages: begin it with a domain, as in example.com/%s", g.Module, g.Name)
	case strings.HasPrefix(g.Module+"/", version.Library+"/"):
		return fmt.Errorf("the module path %q is the library's: choose another with --module", g.Module)
	case slices.Contains(elements, "vendor") || slices.Contains(directories, strings.ToLower(g.binary())):
		return fmt.Errorf("the module path %q would clash with the name of a directory: choose another with --module", g.Module)
	}
	return nil
}

// binary returns what "go build" calls the program.
func (g Game) binary() string {
	unversioned, _, _ := module.SplitPathVersion(g.Module)
	return path.Base(unversioned)
}
