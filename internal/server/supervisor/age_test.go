package supervisor_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/store/disk"
	"github.com/entrain/entrain/vec"
)

const fastestRate = 480

func fastYard(mode scene.Mode) *scene.Scene {
	sc := yard("a", mode)
	sc.Physics.TickRate = fastestRate
	return sc
}

// skipTo restarts sector "a" from a save that has been moved on to a tick.
func (w *testWorld) skipTo(tick physics.Tick) {
	w.ask(w.join(0, admin), spawn(0)) // so that there is a save
	w.players[len(w.players)-1].Close(w.now, func([]byte) {})
	saved := value(save.Parse(w.log("a")))
	m := value(saved.Match(value(w.store.Memory.Read(w.t.Context(), save.SceneLog(saved.SceneHash)))[0]))
	worldsync.Of(m.World()).SetTick(int64(tick))
	writer := save.NewWriter(saved.Header)
	writer.Add(record.Record{Kind: record.State, Tick: tick, Data: m.Keyframe()})
	page := store.Page{Owner: "test/1", Fresh: true, Data: writer.Cut(tick, saved.Roster).Encode()}
	tail := value(w.store.Memory.Tail(w.t.Context(), save.SectorLog("a")))
	value(w.store.Memory.Append(w.t.Context(), save.SectorLog("a"), tail.Revision, page))
	w.must(w.boot(0))
}

// walker joins a player, who must be given a body.
func (w *testWorld) walker() *player {
	w.t.Helper()
	p := w.join(0, client.Config{})
	w.await("a newcomer's body", 2*time.Second, func() bool { return len(p.Controls()) == 1 })
	return p
}

// walk requires an input to move a player along x, on the server and on their client.
func (w *testWorld) walk(p *player) {
	w.t.Helper()
	body, world := p.Controls()[0].Body, w.sector("a").Match().World()
	before, _ := world.Pose(body)
	w.must(p.SetInput(body, control.Stick{X: -1}))
	w.run(400 * time.Millisecond)
	w.must(p.SetInput(body, control.Stick{}))
	w.run(600 * time.Millisecond)
	after, _ := world.Pose(body)
	drawn, _ := p.Drawn(body)
	if way := before.Position.X - after.Position.X; way < 0.8 || way > 3 || drawn.Position.Sub(after.Position).Len() > 0.05 {
		w.t.Errorf("at tick %d, body %d went %v m to %v, and is drawn at %v", world.Tick(), body, way, after.Position, drawn.Position)
	}
}

func (w *testWorld) bodyIDs() (ids []physics.BodyID) {
	for body := range w.sector("a").Match().World().Bodies() {
		ids = append(ids, body.ID)
	}
	return ids
}

func TestASectorRunsForTenYears(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		for _, mark := range []physics.Tick{1 << 31, 1 << 32, 3653 * 86400 * fastestRate} {
			t.Run(fmt.Sprint(mode, "/", mark), func(t *testing.T) { runAcross(t, mode, mark) })
		}
	}
}

func runAcross(t *testing.T, mode scene.Mode, mark physics.Tick) {
	sc := fastYard(mode)
	for i := range 3 {
		sc.Spawns = append(sc.Spawns, vec.At(vec.XYZ(0, 0, float32(-3*i))))
	}
	w := newWorld(t, 1, 1, supervisor.Config{}, sc)
	w.skipTo(mark - 3*fastestRate/2)
	var recording bytes.Buffer
	stop := value(w.sector("a").Record(&recording))
	console, early := w.join(0, admin), w.walker()
	first := w.ask(console, spawn(1))
	w.await("the mark to be near", 2*time.Second, func() bool { return w.sector("a").Info().Tick > mark-fastestRate/4 })
	if now := w.sector("a").Info().Tick; now >= mark {
		t.Fatalf("it is tick %d already", now)
	}
	w.walk(early)

	late, second := w.walker(), w.ask(console, spawn(2))
	w.walk(late)
	if !first.Saved || !second.Saved || first.Body >= second.Body || first.Tick >= mark || second.Tick <= mark {
		t.Fatalf("the spawns were answered %+v and %+v", first, second)
	}
	if _, seen := early.Drawn(second.Body); !seen {
		t.Errorf("a player does not see body %d", second.Body)
	}
	w.must(stop())
	rec := value(record.Parse(recording.Bytes()))
	verdict, err := record.Verify(t.Context(), rec, nil)
	if from, to := rec.Span(); err != nil || verdict.Caveat != "" || from >= mark || to <= mark || verdict.Hashes+verdict.Loaded < 2 {
		t.Errorf("the recording of ticks %d to %d gives %+v (%v)", from, to, verdict, err)
	}

	ids := w.bodyIDs()
	w.must(w.boot(0))
	if now := w.bodyIDs(); len(ids) != 7 || !slices.Equal(now, ids) {
		t.Errorf("the bodies were %v, and after a restart are %v; want the same 7", ids, now)
	}
	w.walk(w.walker())
	if removal := w.ask(w.join(0, admin), manager.Request{Action: manager.Remove, Body: second.Body}); !removal.Granted {
		t.Errorf("removing body %d: %+v", second.Body, removal)
	}
	for _, p := range w.players {
		if p.Stats().Desyncs > 0 {
			t.Errorf("%s counted %+v", p.name, p.Stats())
		}
	}
	if failures := w.count(sector.RulesFailed); failures > 0 {
		t.Errorf("the rules failed %d times", failures)
	}
}

// Release v1.0.0 saved this world 12 s after tick 2^32, where its ids had run out. It has
// a floor, a crate, two spawned boxes, a player with a body and one who was given none.
func TestAWorldWhoseIDsRanOutRecovers(t *testing.T) {
	file := value(io.ReadAll(value(gzip.NewReader(bytes.NewReader(value(os.ReadFile("testdata/out-of-ids-1.db.gz")))))))
	w, data := newWorld(t, 1, 1, supervisor.Config{}, fastYard(scene.Rollback)), t.TempDir()
	w.must(os.WriteFile(filepath.Join(data, disk.FileName), file, 0o600))
	saves := value(disk.Open(data))
	defer saves.Close()
	w.config.Store = saves
	w.must(w.boot(0))

	want := []physics.BodyID{1, 2, 42949672961, 4611685033269272577, 4611685209899794433}
	stranded := slices.Collect(w.sector("a").Match().Controls(2))
	if len(stranded) != 1 {
		t.Fatalf("the player who had no body now has %v", stranded)
	}
	want = append(want, stranded[0])
	if tick, ids := w.sector("a").Info().Tick, w.bodyIDs(); tick <= 1<<32 || !slices.Equal(ids, want) {
		t.Fatalf("at tick %d the bodies are %v, want %v", tick, ids, want)
	}
	newcomer := w.walker()
	want = append(want, newcomer.Controls()[0].Body, w.ask(w.join(0, admin), spawn(2)).Body)
	w.must(w.boot(0))
	if ids := w.bodyIDs(); !slices.Equal(ids, want) {
		t.Errorf("after a restart the bodies are %v, want %v", ids, want)
	}
}
