//go:build browser

package builder

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

func TestTwoGamesScriptsShareABundle(t *testing.T) {
	if err := requireTool("npm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	store := cache{t.TempDir()}
	wrong := usersScript(t, "golf", fileSet{gameMain: []byte("\nimport './nothing'")})
	p, err := scriptPart(checkout, []gamesource.Script{wrong})
	if err == nil {
		_, err = assemble(t.Context(), store, quiet, p)
	}
	place := filepath.Join(wrong.Package.Dir, "page", gameMain) + ":2:7"
	if err == nil || !strings.Contains(err.Error(), place) || strings.Contains(err.Error(), "node_modules") {
		t.Errorf("got %v, want an error at %s and nothing of the tools", err, place)
	}

	// The packages are installed by now, and another try would fail.
	t.Setenv("npm_config_cache", t.TempDir())
	t.Setenv("npm_config_offline", "true")
	p, err = scriptPart(checkout, []gamesource.Script{
		usersScript(t, "golf", fileSet{
			gameMain:       []byte(`import { Page } from "entrain"; import flag from "./art/flag.png"; export default (p: Page) => console.log("fore", flag)`),
			gameStyle:      []byte(`#card { background: url(art/flag.png) }`),
			"art/flag.png": []byte("a flag"),
		}),
		usersScript(t, "polo", fileSet{
			gameMain: []byte(`import { Sky } from "three/addons/objects/Sky.js"; export default () => new Sky()`),
			gameHUD:  []byte("<b>chukka</b>"),
		}),
	})
	if err != nil {
		t.Fatal(err)
	}
	page, err := assemble(t.Context(), store, quiet, p)
	if err != nil {
		t.Fatal(err)
	}
	find := func(name, pattern string) string {
		t.Helper()
		reader, err := gzip.NewReader(bytes.NewReader(page[name].Gzip))
		if err != nil || !MayContain(name) {
			t.Fatalf("the page does not serve %s: %v", name, err)
		}
		text, _ := io.ReadAll(reader)
		match := regexp.MustCompile(pattern).FindSubmatch(text)
		if match == nil {
			t.Fatalf("%s lacks %s", name, pattern)
		}
		return string(match[len(match)-1])
	}
	find(Index, "page.js")
	find("page.js", `(?s)"fore".*chukka`)
	find(sourceMap, "flag from")
	find(find("page.js", `"\./(assets/\w+\.png)"`), "a flag")
	style := find("page.js", `assets/game0\.css`)
	find(path.Join(assetDir, find(style, `url\("?([^")]+)`)), "a flag")
}
