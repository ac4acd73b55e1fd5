package audit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/entrain/entrain"
	root   = "../.."
)

// layers lists the packages from the bottom up. A package may import from its
// own layer and those before it. A name also covers the packages below it. An
// internal package that is not listed belongs to the highest layer that it imports.
var layers = [][]string{
	{"vec", "internal/bitpack", "internal/origin", "internal/fields", "internal/tomlfile"},
	{"shape", "internal/geom"},
	{"physics", "internal/solver", "internal/soft", "internal/broadphase"},
	{"scene", "manager", "engine", "internal/foreign", "game", "control", "internal/gltf", "internal/survey", "internal/sim", "internal/timeline", "internal/builtin", "examples/arena", "examples/football"},
	{"internal/wire", "internal/link", "internal/netsim", "internal/clock", "internal/mode", "internal/rollback", "internal/statesync", "internal/replicate"},
	{"sector", "client", "token", "store"},
	{"internal/transport"},
	{"host", "lab", "web"},
	{".", "internal/cli"},
	{"cmd", "examples"},
}

// stateMachines get time and datagrams from their caller, so they import no I/O.
var (
	stateMachines = []string{"internal/steward", "internal/passage", "internal/save", "sector", "client", "internal/wire", "internal/link", "internal/timeline", "internal/clock", "internal/mode", "internal/rollback", "internal/statesync", "internal/replicate"}
	inputOutput   = []string{"net", "net/http", "os", "os/exec", "syscall"}
)

// graph holds each package's imports.
type graph map[string][]string

// within returns an import's path inside this module, if it has one.
func within(imported string) (pkg string, ok bool) {
	rest, ok := strings.CutPrefix(imported, module)
	return path.Clean("./" + rest), ok
}

func (g graph) layer(pkg string) (layer int) {
	if listed := listedLayer(pkg); listed >= 0 {
		return listed
	}
	for _, imported := range g[pkg] {
		if target, ours := within(imported); ours {
			layer = max(layer, g.layer(target))
		}
	}
	return layer
}

// listedLayer returns the layer that names a package most closely, or -1.
func listedLayer(pkg string) int {
	for {
		layer := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, pkg) })
		if pkg = path.Dir(pkg); layer >= 0 || pkg == "." {
			return layer
		}
	}
}

// importFault says why pkg may not have this import, or returns "".
func (g graph) importFault(pkg, imported string) string {
	target, ours := within(imported)
	switch {
	case imported == "C" && !strings.HasPrefix(pkg, "internal/foreign"):
		return "the default build needs no cgo"
	case slices.Contains(stateMachines, pkg) && slices.Contains(inputOutput, imported):
		return "a state machine does no I/O"
	case !ours:
		return ""
	case strings.HasPrefix(pkg, "examples/") && strings.HasPrefix(target, "internal/"):
		return "examples use only the public API"
	case g.layer(target) > g.layer(pkg):
		return "it lies in a higher layer"
	}
	return ""
}

func TestPackagesImportDownward(t *testing.T) {
	packages := importsByPackage(t)
	if len(packages["physics"]) == 0 {
		t.Fatal("found no imports of physics, so the search is broken")
	}
	for pkg, imports := range packages {
		if listedLayer(pkg) < 0 && !strings.HasPrefix(pkg, "internal/") {
			t.Errorf("%s is in no layer: add it to the table", pkg)
			continue
		}
		for _, imported := range imports {
			if fault := packages.importFault(pkg, imported); fault != "" {
				t.Errorf("%s imports %s, but %s", pkg, imported, fault)
			}
		}
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	g := graph{"internal/unlisted": {module + "/game"}}
	for _, c := range [][2]string{
		{"shape", module + "/physics"},
		{"internal/transport/udp", module + "/host"},
		{"host", module},
		{"physics", module + "/internal/unlisted"},
		{"examples/arena", module + "/internal/sim"},
		{"sector", "net"},
		{"physics", "C"},
	} {
		if g.importFault(c[0], c[1]) == "" {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}

// importsByPackage reads the imports of every file but the tests, whatever its build tags.
func importsByPackage(t *testing.T) graph {
	packages := graph{}
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		dir, err := filepath.Rel(root, filepath.Dir(name))
		pkg := filepath.ToSlash(dir)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
			if !slices.Contains(packages[pkg], imported) {
				packages[pkg] = append(packages[pkg], imported)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}
