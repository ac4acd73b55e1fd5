package scene

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func init() {
	Register("marble", func() *Scene { return &Scene{Bodies: []physics.BodyDef{{Shape: shape.Sphere(1)}}} })
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("\n got %v\nwant %s", err, want)
	}
}

func TestLookupGivesFreshCopies(t *testing.T) {
	first, _ := Lookup("marble")
	first.Bodies[0].Name = "changed"
	if second, err := Open("marble"); err != nil || second.Name != "marble" || second.Bodies[0].Name != "" {
		t.Errorf("got %+v, %v", second, err)
	}
	if !slices.Contains(Names(), "marble") {
		t.Errorf("the names are %v", Names())
	}
}

func TestRegisterRefusesATakenName(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, `"marble" is taken`) {
			t.Errorf("the panic is %q", message)
		}
	}()
	Register("marble", func() *Scene { return nil })
}

func TestBuildNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		scene Scene
		want  string
	}{
		{Scene{Name: "s", Physics: physics.Settings{TickRate: -1}}, `scene "s": tick rate`},
		{Scene{Bodies: []physics.BodyDef{{Shape: shape.Sphere(1)}, {}}}, "Bodies[1]"},
		{Scene{Joints: []physics.JointDef{physics.FixedJoint(0, 7, vec.Vec3{})}}, "Joints[0]"},
		{Scene{Spawns: []vec.Pose{vec.At(vec.XYZ(float32(math.NaN()), 0, 0))}}, "Spawns[0]"},
	} {
		_, err := c.scene.Build()
		wantError(t, err, c.want)
	}
}

func TestOpenReadsFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	s, err := Open(write("Château yard.TOML", "\ufeff"+strings.ReplaceAll(aBall, "\n", "\r\n")))
	if err != nil || s.Name != "Château yard" || len(s.Bodies) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
	for _, c := range [][2]string{
		{"marbel", `unknown scene "marbel": it is neither built in nor a file; did you mean "marble"?`},
		{"", `the choices are`},
		{"missing.toml", `cannot read the scene "missing.toml"`},
		{dir, "not a regular file"},
		{write("level.GLB", "glTF"), "the file is truncated"},
		{write("empty.toml", ""), "empty.toml:1: the file has no [[body]]"},
		{write("huge.toml", strings.Repeat("\n", 9<<20)), "larger than the limit of 8 MiB"},
	} {
		_, err := Open(c[0])
		wantError(t, err, c[1])
	}
}

func TestAnInterestRadiusChoosesAModeThatKeepsToIt(t *testing.T) {
	for mode, want := range map[Mode]Mode{"": Authoritative, Relay: Relay, Rollback: Rollback} {
		s := Scene{Mode: mode, Updates: Updates{InterestRadius: 10}}
		if got := s.ServedMode(); got != want {
			t.Errorf("the mode %q is served as %s, not %s", mode, got, want)
		}
	}
}
