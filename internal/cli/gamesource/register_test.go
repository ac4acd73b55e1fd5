package gamesource_test

import (
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/cli/gamesource"
	_ "github.com/entrain/entrain/internal/cli/gamesource/testdata/direct"
	"github.com/entrain/entrain/internal/cli/gamesource/testdata/helper"
	"github.com/entrain/entrain/internal/cli/gamesource/testdata/later"
	_ "github.com/entrain/entrain/internal/cli/gamesource/testdata/variable"
	_ "github.com/entrain/entrain/internal/cli/gamesource/testdata/viahelper"
)

var _ = helper.Register("variable of a test")

func init() { helper.Register("init of a test") }

func TestOnlyPackageInitialisationIsRecorded(t *testing.T) {
	gamesource.AddPackage()
	later.Register()
	const parent = "github.com/entrain/entrain/internal/cli/gamesource/testdata/"
	want := []gamesource.Scene{
		{Name: "first init", Package: parent + "direct"},
		{Name: "closure", Package: parent + "direct"},
		{Name: "variable", Package: parent + "variable"},
		{Name: "helper", Package: parent + "viahelper"},
	}
	if got := gamesource.Scenes(); !slices.Equal(got, want) {
		t.Errorf("recorded %v, want %v", got, want)
	}
	packages := gamesource.Packages()
	if len(packages) != 3 {
		t.Errorf("recorded the packages %v", packages)
	}
	for _, p := range packages {
		if filepath.Base(p.Dir) != path.Base(p.Path) {
			t.Errorf("%s is said to be in %s", p.Path, p.Dir)
		}
	}
}
