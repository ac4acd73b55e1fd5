package api

import (
	"bytes"
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "record the API as it is now, for a release")

const (
	module = "github.com/entrain/entrain"
	record = "released.txt"
)

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) {
	if i[path] == nil {
		return nil, fmt.Errorf("the API no longer uses package %s", path)
	}
	return i[path], nil
}

func (i importer) add(p *types.Package) {
	if i[p.Path()] == nil {
		p.MarkComplete() // it has all that the API mentions
		i[p.Path()] = p
		for _, imported := range p.Imports() {
			i.add(imported)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheReleasedAPIStillWorks(t *testing.T) {
	var public []*types.Package
	outside := importer{}
	for _, p := range must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/...")) {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		outside.add(p.Types)
		if p.Name != "main" && !isInternal(p.Types) && !strings.HasPrefix(p.PkgPath, module+"/examples/") {
			public = append(public, p.Types)
		}
	}
	slices.SortFunc(public, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	now, err := Outline(public)
	if err != nil {
		t.Fatal(err)
	}
	now.Comment = []byte("The public Go API of the last release. A change that breaks it needs an upgrade step in CHANGELOG.md.\n\n")
	// A checkout on Windows may have changed the ends of its lines.
	recorded := bytes.ReplaceAll(must(os.ReadFile(record)), []byte("\r\n"), []byte("\n"))
	changelog := string(must(os.ReadFile("../../../CHANGELOG.md")))
	for _, change := range must(Breaks(module, txtar.Parse(recorded), now, outside)) {
		if !HasUpgradeStep(changelog, NameOf(change)) {
			t.Errorf("this breaks programs, and CHANGELOG.md has no upgrade step for `%s`: %s", NameOf(change), change)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(record, txtar.Format(now), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestABreakNeedsAnUpgradeStepOfItsOwn(t *testing.T) {
	const changelog = "# Changelog\n## Unreleased\n### Upgrade steps\n`a.Config.Name`\n### Added\n`b.Run`\n## v1.0.0\n### Upgrade steps\n`a.Steps`\n"
	for _, c := range []struct {
		from, to string
		allowed  bool
	}{
		{"Name string", "Title string", true},
		{`json:"name"`, `json:"title"`, true},
		{"func Run(a.Config)", "func Run(a.Config, int)", false},
		{"Steps = 4", "Steps = 5", false},
	} {
		before, after := must(outlineOf(sample)), must(outlineOf(strings.Replace(sample, c.from, c.to, 1)))
		change := must(Breaks("m", before, after, importer{}))[0]
		if got := HasUpgradeStep(changelog, NameOf(change)); got != c.allowed {
			t.Errorf("%q is allowed: %v, want %v", change, got, c.allowed)
		}
	}
}

const sample = `
-- m/internal/core --
package core
type Material struct{ Friction float32 }
func (Material) Mix() {}
-- m/a --
package a
import "m/internal/core"
const SimulationVersion = 1
const Steps = 4
type Material = core.Material
type Part interface{ part() core.Material }
type Cell[T any] struct{ value T }
func (Cell[T]) part() core.Material
func (Cell[T]) Get() T
func NewCell[T any](name string) Cell[T]
type Store interface{ Read() error }
type Config struct{ Name string ` + "`json:\"name\"`" + `; secret int }
-- m/b --
package b
import "m/a"
func Run(a.Config) error
`

func outlineOf(source string) (*txtar.Archive, error) {
	r := reader{txtar.Parse([]byte(source)), importer{}, map[string]*types.Package{}}
	var public []*types.Package
	for _, file := range r.archive.Files {
		if p := must(r.Import(file.Name)); !isInternal(p) {
			public = append(public, p)
		}
	}
	return Outline(public)
}

func TestWhatBreaksAProgram(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"secret int", "Rate int; secret int", ""},
		{"secret int", "other string", ""},
		{"func Run", "func Stop()\nfunc Run", ""},
		{"SimulationVersion = 1", "SimulationVersion = 2", ""},
		{"Steps = 4", "Steps = 5", "Steps: value changed"},
		{"func Run(a.Config)", "func Run(a.Config, int)", "Run: changed"},
		{"-- m/b --", "-- m/internal/b --", "m/b: removed"},
		{"Friction float32", "Grip float32", "Material.Friction: removed"},
		{"func (Material) Mix", "func (*Material) Mix", "Mix"},
		{"func (Cell[T]) Get() T", "", "Get: removed"},
		{"func (Cell[T]) part() core.Material", "", "no longer implements"},
		{"Read() error", "Read() error; Close()", "Store.Close: added"},
		{"secret int", "secret []int", "comparable"},
		{`json:"name"`, `json:"title"`, "JSON key"},
	} {
		before, after := must(outlineOf(sample)), must(outlineOf(strings.Replace(sample, c.from, c.to, 1)))
		got := strings.Join(must(Breaks("m", before, after, importer{})), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q to %q gives %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

func TestAnInternalTypeNeedsAPublicName(t *testing.T) {
	_, err := outlineOf(strings.Replace(sample, "type Material = core.Material", "var Ice core.Material", 1))
	if err == nil || !strings.Contains(err.Error(), "var Ice") {
		t.Errorf("got %v", err)
	}
}
