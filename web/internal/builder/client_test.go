package builder

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

func TestUsersGameIsCompiledIn(t *testing.T) {
	if err := requireTool("go"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	must := func(data []byte, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	checkout, err := filepath.Abs("../../..")
	must(nil, err)
	goMod := bytes.Replace(must(os.ReadFile("../../../go.mod")), []byte(library), []byte("example.com/mine"), 1)
	goMod = fmt.Appendf(goMod, "require %s v0.0.0\nreplace %[1]s => %q\n", library, checkout)
	goSum := must(os.ReadFile("../../../go.sum"))

	dir := t.TempDir()
	plan := func(gameName string) part {
		rules := fmt.Appendf(nil, "package rules\nimport %q\nvar _ = game.Register(game.Rules{Name: %q})\n", library+"/game", gameName)
		must(nil, fileSet{"go.mod": goMod, "go.sum": goSum, "internal/rules/rules.go": rules}.write(dir))
		p, err := planClient(t.Context(), Config{Log: quiet, Packages: []gamesource.Package{
			{Path: "example.com/mine/internal/rules", Dir: filepath.Join(dir, "internal", "rules")},
			{Path: library + "/internal/cli/builtin"},
			{Path: "main"},
		}})
		must(nil, err)
		return p.part("scalar", nil) // by the installed Go, so that nothing is downloaded
	}
	before, after := plan("marbles"), plan("skittles on ice")
	if before.key == after.key {
		t.Error("editing the game did not change the key")
	}
	output, err := after.build(t.Context(), t.TempDir())
	must(nil, err)
	if !bytes.Contains(must(os.ReadFile(filepath.Join(output, wasmFile))), []byte("skittles on ice")) {
		t.Error("the client lacks the game")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("the build wrote in the user's module: %v", entries)
	}
}
