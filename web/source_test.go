package web_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/cli/gamesource"
)

const module = "github.com/entrain/entrain"

// listClient prints a template for each package in the browser client, and returns the words.
func listClient(t *testing.T, template string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), requireTool(t, "go"), "list", "-deps", "-f", template, "./wasm", "../examples/arena")
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(output))
}

func TestClientImportsNoHTTP(t *testing.T) {
	imports := listClient(t, "{{.ImportPath}}")
	if !slices.Contains(imports, module+"/client") || slices.Contains(imports, "net/http") {
		t.Errorf("want package client and no net/http, which triples the download, in %q", imports)
	}
}

func TestSourceHoldsTheClientAndNoInstalledPackages(t *testing.T) {
	const each = "{{$.ImportPath}}/{{.}} {{end}}"
	for _, name := range listClient(t, "{{range .GoFiles}}"+each+"{{range .SFiles}}"+each+"{{range .HFiles}}"+each+"{{range .EmbedFiles}}"+each) {
		if name, ours := strings.CutPrefix(name, module+"/"); ours {
			if _, err := fs.Stat(entrain.Source(), name); err != nil {
				t.Errorf("source.go does not embed %s", name)
			}
		}
	}
	err := fs.WalkDir(entrain.Source(), ".", func(name string, _ fs.DirEntry, err error) error {
		if base := filepath.Base(name); base == "node_modules" || base == "dist" {
			t.Errorf("source.go embeds %s", name)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestRegisteringAGameMarksItsPackageForThePage(t *testing.T) {
	if got := gamesource.Packages(); !slices.ContainsFunc(got, func(p gamesource.Package) bool { return p.Path == module+"/examples/arena" }) {
		t.Errorf("the arena is not among %v", got)
	}
}
