package gltf_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/entrain/entrain/scene"
)

// TestImportIsGolden runs on every target. It takes no step, so only the reader or a shape's constructor can change it.
func TestImportIsGolden(t *testing.T) {
	const want = "eb9e0cf92ff76f7b"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"yard.gltf": strings.Replace(string(readFile(t, sample)), `"Spawn"`, `"Unused"`, 1),
		"odd.gltf": document(tetrahedron, khr(box+`,{'type':'capsule'}`, ""), nodes(
			`{'matrix':[0.3,0.7,0.1,0, 0.9,-0.2,0.4,0, 0.3,0.1,1.3,0, 1.1,9.7,0.3,1],'children':[1]}`,
			khrNode("a", `'rotation':[0.1,0.2,0.3,0.9],'mesh':0,'children':[2,3]`, solid+`,'motion':{'linearVelocity':[0.1,0.2,0.3],'centerOfMass':[0.1,0,0]}`),
			khrNode("b", `'translation':[0.7,0.1,0.2],'scale':[1.1,-0.9,1.3]`, `'collider':{'geometry':{'shape':1}}`),
			khrNode("c", `'translation':[0.3,0.3,0.3]`, `'trigger':{'geometry':{'mesh':0}}`))),
		"all.toml": `include = [{ file = "yard.gltf", scale = 1.1, rotation = { y = "33deg" } },
			{ file = "odd.gltf", rotation = { x = "10deg" }, repeat = { count = 3, step = [3.3, 0.1, 0] } }]`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s, err := scene.Open(filepath.Join(dir, "all.toml"))
	begin(t, s, err)
	text := fmt.Append(nil, s.Spawns, *s.Play.RespawnBelow, s.Art.Index()) // a float prints as the one with its bits
	for _, b := range s.Bodies {
		text = fmt.Append(text, b.Name, b.Shape.Hash(), b.Position, b.Rotation, b.Velocity, b.AngularVelocity, b.Mass, b.Inertia, b.CenterOfMass)
	}
	for _, j := range s.Joints {
		text = fmt.Append(text, j.A, j.B, j.FrameA, j.FrameB, j.Limits, j.Drives)
	}
	digest := sha256.Sum256(text)
	if got := fmt.Sprintf("%x", digest[:8]); got != want {
		t.Errorf("the import's hash is %s, not %s", got, want)
	}
}
