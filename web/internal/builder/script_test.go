package builder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

var checkout = os.DirFS("../../..")

func usersScript(t *testing.T, game string, files fileSet) gamesource.Script {
	t.Helper()
	dir := t.TempDir()
	if err := files.write(filepath.Join(dir, "page")); err != nil {
		t.Fatal(err)
	}
	return gamesource.Script{Game: game, Package: gamesource.Package{Path: "example.com/" + game, Dir: dir}, Dir: "page"}
}

func TestErrorsInAPageDirectoryAreNamed(t *testing.T) {
	absolute := usersScript(t, "golf", fileSet{gameMain: nil})
	absolute.Dir = absolute.Package.Dir
	for want, script := range map[string]gamesource.Script{
		"page has no main.ts":            usersScript(t, "golf", fileSet{"index.ts": nil}),
		"package.json: unexpected end":   usersScript(t, "golf", fileSet{gameMain: nil, "package.json": []byte("{")}),
		`game "golf": it must be given`:  absolute,
		"examples/arena/pag has no main": {Game: "golf", Package: gamesource.Package{Path: library + "/examples/arena"}, Dir: "pag"},
	} {
		if _, err := scriptPart(checkout, []gamesource.Script{script}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFingerprintAndKeyFollowEditsButNotTheEditorsFiles(t *testing.T) {
	scripts := []gamesource.Script{usersScript(t, "golf", fileSet{gameMain: nil})}
	after := func(name string) [2]string {
		if err := (fileSet{name: []byte("1")}).write(filepath.Join(scripts[0].Package.Dir, "page")); err != nil {
			t.Fatal(err)
		}
		p, err := scriptPart(checkout, scripts)
		if err != nil {
			t.Fatal(err)
		}
		return [2]string{Fingerprint(scripts), p.key}
	}
	first := after("a.ts")
	if after("node_modules/a/a.js") != first || after(".main.ts.swp") != first || after("tsconfig.json") != first {
		t.Error("a file that is not bundled counts as an edit")
	}
	if edited := after(gameMain); edited[0] == first[0] || edited[1] == first[1] {
		t.Error("an edit went unnoticed")
	}
}

func TestEveryKindOfAssetHasAType(t *testing.T) {
	types, err := fs.ReadFile(checkout, scriptDir+"/entrain.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	for _, extension := range assetTypes {
		if !strings.Contains(string(types), `declare module "*.`+extension+`"`) {
			t.Errorf("a script may import a .%s file, but entrain.d.ts does not declare it", extension)
		}
	}
}

func TestAManifestMayHaveAByteOrderMark(t *testing.T) {
	page := gamePage{files: fileSet{"package.json": []byte("\ufeff" + `{"dependencies":{"a":"1"}}`)}}
	if needs, err := page.needsPackages(); !needs || err != nil {
		t.Errorf("got %v, %v", needs, err)
	}
}
