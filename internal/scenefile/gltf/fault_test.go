package gltf_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/entrain/entrain/scene"
)

const sample = "../../../examples/level/yard.gltf"

func readFile(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func asGLB(text string) string {
	text += strings.Repeat(" ", -len(text)&3)
	size := func(n int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(n))) }
	return "glTF" + size(2) + size(20+len(text)) + size(len(text)) + "JSON" + text
}

func faults() map[string]string {
	model := func(old, replacement string) string {
		return document(strings.Replace(tetrahedron, old, replacement, 1), nodes(`{'mesh':0}`))
	}
	chain := make([]string, 2000)
	for i := range chain {
		chain[i] = `{'children':[` + strconv.Itoa(i+1) + `]}`
	}
	whole := model("", "")
	return map[string]string{
		"level.gltf:1:1: the file is empty":              "",
		"level.gltf:2:8: the JSON stops short":           "{\n\"asset\"",
		"level.gltf:1:9: this is not JSON":               `{"a": 1,}`,
		"1:7: this is not UTF-8":                         "{\"a\":\"\xe9\"}",
		"Git LFS pointer":                                "version https://git-lfs.example/spec/v1\n",
		"nested over the limit of 64":                    strings.Repeat("[", 100),
		`the file lacks "asset"`:                         "{}",
		"export the file as glTF 2.0":                    `{"asset":{"version":"1.0"}}`,
		"the file is truncated: its header gives":        asGLB(whole)[:100],
		"the level would be empty":                       document(nodes(`{}`)),
		`nodes[1] "b" is its own ancestor`:               document(nodes(`{}`, `{'name':'b','children':[1]}`)),
		"is a child of nodes[0] already":                 document(nodes(`{'children':[1]}`, `{'children':[2]}`, `{'children':[1]}`)),
		"nodes[1024] is nested over the limit":           document(nodes(append(chain, "{}")...)),
		"nodes[0].children[0] is 7, but the file has 1":  document(nodes(`{'children':[7]}`)),
		"nodes[0].mesh is -1, but must be a whole":       document(nodes(`{'mesh':-1}`)),
		"nodes[0].scale must have 3 numbers":             document(nodes(`{'scale':[1]}`)),
		"nodes[0].translation[0] must be a number":       document(nodes(`{'translation':['1',0,0]}`)),
		"nodes[1] has a transform that overflows":        document(nodes(`{'scale':[1e30,1,1],'children':[1]}`, `{'scale':[1e30,1,1]}`)),
		"geometry.shape is 0, but the file has 0 shapes": document(nodes(khrNode("a", "", solid))),
		`shapes[0].type is "torus"`:                      document(khr(`{'type':'torus'}`, ""), nodes(khrNode("a", "", solid))),
		"mass is -1, but cannot be negative":             document(nodes(khrNode("a", "", `'motion':{'mass':-1}`))),
		"accessors[0] has a count of 2000000000":         model(`'count':4`, `'count':2000000000`),
		"accessors[0] has a count of 7000000, over":      strings.Replace(model(`'count':4`, `'count':7000000`), `"bufferView":0,`, "", 1),
		"accessors[0] has a count of 5000000, but no":    strings.Replace(model(`'count':4`, `'count':5000000`), `"bufferView":0,`, "", 1),
		"bufferViews[0] takes 4800 bytes":                model(`'byteLength':48`, `'byteLength':4800`),
		"buffers[0] has 60 bytes, but its byteLength is": model(`'byteLength':60`, `'byteLength':600000000`),
		"meshes[0].primitives[0] uses vertex 3, but":     model(`'count':4`, `'count':3`),
		"Draco or meshopt, but is needed for collision":  model(`'indices':1`, `'indices':1,'extensions':{'KHR_draco_mesh_compression':{}}`),
		"for collision; export without compression":      model(`'byteLength':48`, `'byteLength':48,'extensions':{'EXT_meshopt_compression':{}}`),
		`has its physics in "MSFT_physics"`:              document(tetrahedron, nodes(node("a", `'mesh':0`, "MSFT_physics", ""))),
		"is an early draft of MSFT_rigid_bodies":         document(nodes(node("a", "", "MSFT_rigid_bodies", `'rigidBody':{}`))),
	}
}

func TestFaultsAreNamedAndCheap(t *testing.T) {
	for want, file := range faults() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := scene.Parse("level.gltf", []byte(file))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "level.gltf:") {
			t.Errorf("the error is %v, not %q", err, want)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 8<<20 {
			t.Errorf("finding %q took %d bytes", want, taken)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	text := document(tetrahedron, nodes(`{'mesh':0}`))
	for _, whole := range []string{text, asGLB(text)} {
		for size := range len(whole) + 1 {
			if _, err := scene.Parse("level.glb", []byte(whole[:size])); (err == nil) != (size == len(whole)) {
				t.Fatalf("%d of %d bytes give the error %v", size, len(whole), err)
			}
		}
	}
}

func TestFilesAsPeopleSaveThemAreAlike(t *testing.T) {
	clean := string(readFile(t, sample))
	s, err := scene.Parse("yard.gltf", []byte(clean))
	want := begin(t, s, err)
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	for name, text := range map[string]string{
		"marked.gltf": "\ufeff" + clean, "WINDOWS.GLTF": strings.ReplaceAll(clean, "\n", "\r\n"), "wide.gltf": string(wide),
		"cour d'été.gltf": strings.NewReplacer(": 0,", ": 0.0,", ": 1,", ": 1e0,").Replace(clean), "packed.GLB": asGLB(clean), "misnamed.glb": clean,
	} {
		s, err := scene.Parse(name, []byte(text))
		if got := begin(t, s, err); got.Hash() != want.Hash() || s.Art.Index() != want.scene.Art.Index() {
			t.Errorf("%s gives another scene", name)
		}
	}
}

func TestURIsStayInTheFolder(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "level")
	if err := os.MkdirAll(filepath.Join(dir, "data"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"secret.bin", "level/my café.bin", "level/100%.bin", "level/data/a.bin"} {
		if err := os.WriteFile(filepath.Join(top, name), []byte("secret"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const outside = "out of the scene's folder"
	cases := map[string]string{
		"my café.bin": "", "my%20caf%C3%A9.bin": "", "my cafe\u0301.bin": "", "100%.bin": "", `data\\a.bin`: "", "./data/../data/a.bin": "",
		"../secret.bin": outside, "%2e%2e/secret.bin": outside, `..\\secret.bin`: outside, "C:/secret.bin": outside,
		filepath.ToSlash(filepath.Join(top, "secret.bin")): outside, "file:///secret.bin": outside, "data": "not a regular file",
	}
	if os.Symlink("../secret.bin", filepath.Join(dir, "link.bin")) == nil {
		cases["link.bin"] = outside
	}
	for uri, want := range cases {
		for _, member := range []string{`'buffers':[{'byteLength':6,'uri':'` + uri + `'}]`, `'images':[{'uri':'` + uri + `'}]`} {
			_, err := scene.Parse(filepath.Join(dir, "level.gltf"), []byte(document(member, nodes(khrNode("a", "", `'motion':{}`)))))
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s gives the error %v, not %q", member, err, want)
			}
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add(readFile(f, sample))
	f.Add([]byte(asGLB(document(tetrahedron, nodes(`{'mesh':0}`)))))
	for _, file := range faults() {
		if len(file) < 2000 {
			f.Add([]byte(file))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) { importAndStep(t, filepath.Join(dir, "fuzz.gltf"), data) })
}

func importAndStep(t *testing.T, name string, data []byte) {
	s, err := scene.Parse(name, data)
	if err != nil {
		if !strings.HasPrefix(err.Error(), name+":") || strings.ContainsAny(err.Error(), "\n\r\x1b") {
			t.Fatalf("the error lacks the file, or holds a control character: %q", err)
		}
		return
	}
	for b := range begin(t, s, err).run(0.04).Bodies() {
		if !b.Pose().Finite() {
			t.Fatalf("%q ends at %v", b.Name, b.Pose())
		}
	}
}
