package manual

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tutorial is the page whose blocks add up to a game, which "make tutorial" builds and plays.
const tutorial = "docs/tutorial.md"

// standard are the packages of Go's own that a fragment may use without importing them.
var standard = strings.Fields("context errors fmt log log/slog maps math net net/http os slices strings testing time")

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	qualifier     = regexp.MustCompile(`\b([a-z]\w*)\.[A-Z]`)
)

// compiler checks code as a user's module would see it, with only the public packages.
type compiler struct {
	files    *token.FileSet
	paths    map[string]string // by package name
	importer types.Importer
}

func newCompiler(t *testing.T) compiler {
	t.Helper()
	goList := func(args ...string) []string {
		command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		command.Dir, command.Stderr = root, t.Output()
		output, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(output))
	}
	public := slices.DeleteFunc(goList("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(name string) bool {
		return strings.Contains(name+"/", "/internal/")
	})
	c, exports := compiler{files: token.NewFileSet(), paths: map[string]string{}}, map[string]string{}
	for _, name := range slices.Concat(standard, public) {
		c.paths[path.Base(name)] = name
	}
	for _, pair := range goList(slices.Concat([]string{"-deps", "-export", "-f", "{{.ImportPath}}={{urlquery .Export}}"}, standard, public)...) {
		if name, file, _ := strings.Cut(pair, "="); !strings.Contains(name+"/", "/internal/") {
			exports[name], _ = url.QueryUnescape(file)
		}
	}
	c.importer = importer.ForCompiler(c.files, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
	return c
}

// check compiles a whole file, or a fragment of declarations or statements. A fragment gets its imports,
// the variables w and err, and what is given; and it need not use what it declares.
func (c compiler) check(b block) error {
	marked := fmt.Sprintf("\n//line %s:%d\n%s", b.path, b.line, b.text)
	forms := []string{marked}
	whole := packageClause.MatchString(b.text)
	if !whole {
		given := "var w *physics.World; var err error; " + b.given
		head := "package fragment\n"
		for _, match := range qualifier.FindAllStringSubmatch(given+b.text, -1) {
			if line := fmt.Sprintf("import %q\n", c.paths[match[1]]); c.paths[match[1]] != "" && !strings.Contains(head, line) {
				head += line
			}
		}
		forms = []string{head + given + marked, head + given + "\nfunc _() {" + marked + "}"}
	}
	var faults []error
	for _, source := range forms {
		file, err := parser.ParseFile(c.files, "given", source, 0)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		faults = nil
		config := types.Config{Importer: c.importer, Error: func(err error) {
			if whole || !strings.Contains(err.Error(), "and not used") {
				faults = append(faults, err)
			}
		}}
		_, _ = config.Check("fragment", c.files, []*ast.File{file}, nil) // Error has had them all
		break
	}
	return errors.Join(faults...)
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// readSource returns the module's Go files, squeezed.
func readSource(t *testing.T) (files []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case filepath.Ext(name) == ".go":
			files = append(files, squeeze(readFile(t, name)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestGoBlocksCompile(t *testing.T) {
	c, source := newCompiler(t), readSource(t)
	for _, b := range readBlocks(t, "go") {
		excerpt := squeeze(b.text)
		isExcerpt := slices.ContainsFunc(source, func(file string) bool { return strings.Contains(file, excerpt) })
		if isExcerpt || b.path == tutorial {
			continue
		}
		if err := c.check(b); err != nil {
			t.Errorf("%s is no excerpt of the source, and does not compile:\n%v", b.place(), err)
		}
	}
	for _, planted := range []string{"w.Leap()", "w.Step(1)", "w.Step(", "sim.Lookup()", "func f() int {}", "package main\nimport \"os\""} {
		if c.check(block{passage: passage{"planted.md", 1, planted + "\n"}}) == nil {
			t.Errorf("%q compiles", planted)
		}
	}
}

// A block with no language would escape these tests.
func TestBlocksNameTheirLanguage(t *testing.T) {
	looksLikeGo := regexp.MustCompile(`(?m)^(func|package|import) | := `)
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if b.language != "go" && b.language != "js" && b.language != "ts" && b.language != "diff" && looksLikeGo.MatchString(b.text) {
				t.Errorf("%s looks like Go, but is marked %q", b.place(), b.language)
			}
		}
	}
}
