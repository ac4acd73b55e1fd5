package audit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/entrain/entrain"
	root   = "../../.."
)

// layers is the table of packages in docs/architecture.md: each name's row, counted from the bottom.
// A name that ends in "/..." also covers the packages below it.
type layers map[string]int

func readLayers(t *testing.T) layers {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := regexp.MustCompile(`(?m)^\|([^|]*)\|([^|]*)\|`).FindAllStringSubmatch(section, -1)
	table := layers{}
	for i, row := range rows {
		for _, cell := range row[1:] {
			for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
				pkg := name[1]
				if pkg == path.Base(module) {
					pkg = "."
				}
				if table[pkg] != 0 {
					t.Errorf("the table names %s twice", pkg)
				}
				table[pkg] = len(rows) - i
			}
		}
	}
	return table
}

// name returns the one that covers a package most closely, or "".
func (l layers) name(pkg string) string {
	if l[pkg] != 0 {
		return pkg
	}
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if l[pkg+"/..."] != 0 {
			return pkg + "/..."
		}
	}
	return ""
}

// stateMachines get time and datagrams from their caller, so they import no I/O.
var (
	stateMachines = []string{"internal/server", "internal/server/requests", "internal/server/supervisor", "internal/server/handoff", "internal/server/save", "sector", "client", "internal/netcode/wire", "internal/net/link", "internal/match/timeline", "internal/netcode/clock", "internal/netcode/mode", "internal/netcode/rollback", "internal/netcode/statesync", "internal/netcode/delta"}
	inputOutput   = []string{"net", "net/http", "os", "os/exec", "syscall"}
)

// cgoBehindTags are the packages that call Bullet or ODE, in files that only those build tags include.
var cgoBehindTags = []string{"engine/internal/cengine", "internal/cli/bench/peers"}

// graph holds each package's imports.
type graph map[string][]string

// within returns an import's path inside this module, if it has one.
func within(imported string) (pkg string, ok bool) {
	rest, ok := strings.CutPrefix(imported, module)
	return path.Clean("./" + rest), ok
}

// importFault says why pkg may not have this import, or returns "".
func (l layers) importFault(pkg, imported string) string {
	target, ours := within(imported)
	switch {
	case imported == "C" && !slices.ContainsFunc(cgoBehindTags, func(prefix string) bool { return strings.HasPrefix(pkg, prefix) }):
		return "the default build needs no cgo"
	case slices.Contains(stateMachines, pkg) && slices.Contains(inputOutput, imported):
		return "a state machine does no I/O"
	case !ours:
		return ""
	case strings.HasPrefix(pkg, "examples/") && strings.Contains("/"+target, "/internal/"):
		return "examples use only the public API"
	case l[l.name(target)] > l[l.name(pkg)]:
		return "docs/architecture.md has it in a higher row"
	}
	return ""
}

func TestPackagesImportDownward(t *testing.T) {
	table, packages, used := readLayers(t), importsByPackage(t), map[string]bool{}
	if len(packages["physics"]) == 0 {
		t.Fatal("found no imports of physics, so the search is broken")
	}
	for pkg, imports := range packages {
		used[table.name(pkg)] = true
		if table.name(pkg) == "" {
			t.Errorf("%s is missing from the table in docs/architecture.md", pkg)
			continue
		}
		for _, imported := range imports {
			if fault := table.importFault(pkg, imported); fault != "" {
				t.Errorf("%s imports %s, but %s", pkg, imported, fault)
			}
		}
	}
	for name := range table {
		if !used[name] {
			t.Errorf("docs/architecture.md names %s, which is no package", name)
		}
	}
}

func TestTheTopOfInternalStaysShort(t *testing.T) {
	const most = 16
	folders, err := os.ReadDir(filepath.Join(root, "internal"))
	if err != nil || len(folders) > most {
		t.Errorf("internal has %d folders, and may have %d (error: %v); put a new package inside its subsystem", len(folders), most, err)
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	table := readLayers(t)
	for _, c := range [][2]string{
		{"shape", module + "/physics"},
		{"internal/net/transport/udp", module + "/host"},
		{"host", module},
		{"physics", module + "/internal/match"},
		{"examples/arena", module + "/internal/match"},
		{"sector", "net"},
		{"physics", "C"},
	} {
		if table.importFault(c[0], c[1]) == "" {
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
		packages[pkg] = slices.Clip(packages[pkg]) // so that one with no imports is listed too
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
