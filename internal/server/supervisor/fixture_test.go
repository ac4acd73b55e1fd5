package supervisor_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/server/backup"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/store/disk"
	"github.com/entrain/entrain/vec"
)

var update = flag.Bool("update", false, "write testdata/world-1 anew; never do so once it has been released, but add another")

// summary is what a saved sector must hold when it is opened.
type summary struct {
	Tick    physics.Tick
	Softs   int
	Players map[string]int32 // with their scores in the arena
	Bodies  map[physics.BodyID]vec.Vec3
	Granted physics.BodyID // to Ada
}

var fixtureSectors = []string{"arena", "harbour", "playground"}

func TestEveryWorldThatAReleaseSavedStillOpens(t *testing.T) {
	if *update {
		writeFixture(t, "testdata/world-1")
	}
	folders, _ := filepath.Glob("testdata/world-*")
	if len(folders) == 0 {
		t.Fatal("there are no saved worlds")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { openFixture(t, folder, false) })
		t.Run(filepath.Base(folder)+" with an edit", func(t *testing.T) { openFixture(t, folder, true) })
	}
}

func value[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// savedScene returns the scene that a sector was saved with, whatever has become of the built-in one since.
func savedScene(t *testing.T, saves store.Store, name string) *scene.Scene {
	saved := value(save.Parse(value(saves.Read(t.Context(), save.SectorLog(name)))))
	encoded := value(saves.Read(t.Context(), save.SceneLog(saved.SceneHash)))[0]
	stage := value(match.DecodeStage(encoded, saved.SceneHash, value(saved.Rules())))
	base := stage.Base()
	sc := &scene.Scene{Name: name, Game: saved.Game, Physics: base.Settings(), Spawns: stage.Spawns(), Play: stage.Play()}
	for body := range base.Bodies() {
		def, _ := base.Def(body.ID)
		sc.Add(def)
	}
	for joint := range base.Joints() {
		def, _ := base.JointDef(joint.ID)
		sc.Joints = append(sc.Joints, def)
	}
	softs := internalapi.Of(base).Editor()
	for soft := range base.Softs() {
		def, _ := softs.SoftDef(soft.ID)
		for i := range def.Pins {
			def.Pins[i].At = nil
		}
		sc.Softs = append(sc.Softs, def)
	}
	return sc
}

func openFixture(t *testing.T, folder string, edit bool) {
	var want map[string]summary
	var scenes []*scene.Scene
	for _, name := range fixtureSectors {
		scenes = append(scenes, &scene.Scene{Name: name})
	}
	w, data := newWorld(t, 1, 1, supervisor.Config{}, scenes...), t.TempDir()
	w.must(json.Unmarshal(value(os.ReadFile(folder+"/expected.json")), &want))
	file := value(io.ReadAll(value(gzip.NewReader(bytes.NewReader(value(os.ReadFile(folder + "/sectors.db.gz")))))))
	w.must(os.WriteFile(filepath.Join(data, disk.FileName), file, 0o600))
	saves := value(disk.Open(data))
	defer saves.Close()
	for i, name := range fixtureSectors {
		w.scenes[i] = savedScene(t, saves, name)
		if edit {
			w.scenes[i].Bodies[0].Look.Color = red
		}
	}
	w.config.Store = saves
	w.must(w.boot(0))

	for _, name := range fixtureSectors {
		got, want := w.summary(name), want[name]
		if got.Tick != want.Tick || got.Softs != want.Softs || len(got.Bodies) != len(want.Bodies) || !maps.Equal(got.Players, want.Players) {
			t.Errorf("%s is at tick %d with %d bodies and the players %v; want %d, %d and %v", name, got.Tick, len(got.Bodies), got.Players, want.Tick, len(want.Bodies), want.Players)
		}
		for id, at := range want.Bodies { // another solver has had the ticks since the keyframe in which to differ
			if now, exists := got.Bodies[id]; !exists || now.Sub(at).Len() > 0.5 {
				t.Errorf("%s: body %d is at %v; want %v", name, id, now, at)
			}
		}
		backups := value(backup.List(t.Context(), saves, name))
		first, _ := w.sector(name).Match().World().Body(1)
		if len(backups) != 1 || (first.Look.Color == red) != edit || backups[0].Discarded > 0 {
			t.Errorf("%s: the backups are %+v, and the first body is %+v", name, backups, first)
		}
		holder, _ := w.sector(name).Match().Controller(want.Granted)
		if p, _ := w.sector(name).Match().Player(holder); p.Name != "Ada" {
			t.Errorf("%s: Ada's grant is with %+v", name, p)
		}
	}
	w.run(200 * time.Millisecond)
}

func (w *testWorld) summary(name string) summary {
	m := w.sector(name).Match()
	k := summary{Tick: m.World().Tick(), Players: map[string]int32{}, Bodies: map[physics.BodyID]vec.Vec3{}}
	for body := range m.World().Bodies() {
		k.Bodies[body.ID] = body.Position
	}
	for range m.World().Softs() {
		k.Softs++
	}
	for p := range m.Players() {
		k.Players[p.Name] = 0
		if name == "arena" {
			k.Players[p.Name] = arena.Scores.Get(m, p.ID).Points
		}
	}
	return k
}

// writeFixture plays in each mode, crashes with edits since the last keyframe, and notes what this release makes of that.
func writeFixture(t *testing.T, folder string) {
	var scenes []*scene.Scene
	for i, name := range fixtureSectors {
		scenes = append(scenes, value(scene.Open(name)))
		scenes[i].Mode = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}[i]
	}
	builtin.AddPortals(scenes)
	w, granted := newWorld(t, 1, 1, supervisor.Config{}, scenes...), map[string]physics.BodyID{}
	wanderers := map[*player]*bot.Wanderer{}
	w.onStep = func() {
		for p, wanderer := range wanderers {
			w.must(wanderer.Step(w.now, p.Client))
		}
	}
	for _, name := range fixtureSectors {
		ada := w.join(0, client.Config{Sector: name, Token: "Ada"})
		box := spawn(1)
		box.Position = vec.XYZ(12, 2, 12)
		granted[name] = w.ask(ada, box).Body
		w.ask(ada, manager.Request{Action: manager.Grant, Body: granted[name], Name: "Ada"})
		wanderers[w.join(0, client.Config{Sector: name, Name: "Bo", NoPortals: true})] = bot.New(1, 3)
	}
	w.run(20 * time.Second)
	clear(wanderers)
	for _, name := range fixtureSectors { // a newcomer brings a keyframe in rollback mode
		box := spawn(2)
		box.Position = vec.XYZ(-12, 0.5, 12)
		w.ask(w.join(0, client.Config{Sector: name, Token: "Cy"}), box)
	}

	data := t.TempDir()
	saves := value(disk.Open(data))
	for _, name := range fixtureSectors {
		for _, log := range []string{save.SectorLog(name), save.SceneLog(value(save.Parse(w.log(name))).SceneHash)} {
			for i, page := range value(w.store.Memory.Read(t.Context(), log)) {
				value(saves.Append(t.Context(), log, uint64(i), store.Page{Owner: "fixture/1", Fresh: i == 0, Data: page}))
			}
		}
	}
	w.must(saves.Close())
	w.must(w.boot(0))
	expected := map[string]summary{}
	for _, name := range fixtureSectors {
		k := w.summary(name)
		k.Granted = granted[name]
		expected[name] = k
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	value(packer.Write(value(os.ReadFile(filepath.Join(data, disk.FileName)))))
	w.must(packer.Close())
	w.must(os.MkdirAll(folder, 0o755))
	w.must(os.WriteFile(folder+"/sectors.db.gz", packed.Bytes(), 0o644))
	w.must(os.WriteFile(folder+"/expected.json", append(value(json.Marshal(expected)), '\n'), 0o644))
}
