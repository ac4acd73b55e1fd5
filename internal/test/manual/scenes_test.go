package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pelletier/go-toml/v2"

	"github.com/entrain/entrain/scene"
)

// rock is a tetrahedron with no physics, for the blocks that include a prop.
const rock = `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
	"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
	"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
		{"bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR"}],
	"bufferViews": [{"buffer": 0, "byteLength": 60}],
	"buffers": [{"byteLength": 60, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAIBAAEDAAMCAQID"}]}`

// loadTOML opens a scene in dir or, if it lists scenes, parses it as the settings of serve.
func loadTOML(dir, text string) error {
	var keys map[string]any
	if err := toml.Unmarshal([]byte(text), &keys); err != nil {
		return err
	}
	if _, isSettings := keys["scenes"]; isSettings {
		delete(keys, "scenes")
		words := []string{"serve"}
		for key, value := range keys {
			values, isList := value.([]any)
			if !isList {
				values = []any{value}
			}
			for _, value := range values {
				words = append(words, fmt.Sprintf("--%s=%v", strings.ReplaceAll(key, "_", "-"), value))
			}
		}
		return checkEntrain(words)
	}
	name := filepath.Join(dir, "block.toml")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		return err
	}
	_, err := scene.Open(name)
	return err
}

func TestTOMLBlocksLoad(t *testing.T) {
	dir := t.TempDir()
	yard := readFile(t, filepath.Join(root, "examples", "level", "yard.gltf"))
	if err := os.CopyFS(dir, fstest.MapFS{"yard.gltf": {Data: []byte(yard)}, "props/rock.gltf": {Data: []byte(rock)}}); err != nil {
		t.Fatal(err)
	}
	for _, b := range readBlocks(t, "toml") {
		if err := loadTOML(dir, b.text); err != nil {
			t.Errorf("%s: %v", b.place(), err)
		}
	}
	for _, planted := range []string{"[[body]]\nmas = 1", "scenes = []\nlisten_at = ':1'"} {
		if loadTOML(dir, planted) == nil {
			t.Errorf("%q loads", planted)
		}
	}
}
