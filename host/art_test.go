package host

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	_ "github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/scene"
)

func TestServerGivesOutItsScenesArtAndNothingElse(t *testing.T) {
	t.Chdir("../examples/level")
	level, err := scene.Open("yard.toml")
	if err != nil {
		t.Fatal(err)
	}
	server, err := Serve(ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, level)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	target, _ := dial.Parse(server.Addr().String())
	local, err := gateway.Open(t.Context(), gateway.Config{
		Target: target, Listen: netip.MustParseAddrPort("127.0.0.1:0"), Page: http.NotFoundHandler(), Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	checkArt(t, server.URL(), level)
	checkArt(t, local.URL(), level)
}

func checkArt(t *testing.T, site string, level *scene.Scene) {
	web := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	get := func(path string) (status int, body []byte) {
		response, err := web.Get(site + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ = io.ReadAll(response.Body)
		return response.StatusCode, body
	}
	var index struct{ Files []struct{ Name string } }
	if _, body := get("art/" + level.Art.Index()); json.Unmarshal(body, &index) != nil || len(index.Files) != 1 {
		t.Fatalf("the index is %q", body)
	}
	if _, model := get("art/" + index.Files[0].Name); fmt.Sprintf("%x", sha256.Sum256(model)) != index.Files[0].Name {
		t.Error("the model does not have the hash that names it")
	}
	for _, path := range []string{"art/", "art/yard.gltf", "art/yard.toml", "yard.toml", "art/..%2fyard.toml", "art/../../go.mod", "art/" + strings.Repeat("0", 64)} {
		if status, _ := get(path); status != http.StatusNotFound && status != http.StatusBadGateway {
			t.Errorf("/%s has the status %d", path, status)
		}
	}
}

func TestSceneCacheKeepsWhatWasLastUsed(t *testing.T) {
	t.Setenv("ENTRAIN_CACHE", t.TempDir())
	cache := UserSceneCache()
	for hash := range uint64(3) {
		cache.Store(hash, []byte("12345"))
		if err := os.Chtimes(cache.path(hash), time.Time{}, time.Unix(int64(1000+hash), 0)); err != nil {
			t.Fatal(err)
		}
	}
	cache.Load(0)
	cache.prune(10)
	if got := fmt.Sprintf("%s,%s,%s", cache.Load(0), cache.Load(1), cache.Load(2)); got != "12345,,12345" {
		t.Errorf("the cache holds %q", got)
	}
}
