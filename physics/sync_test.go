package physics_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// replicate makes a client's world show a server's, with every body in a mode.
func replicate(tb testing.TB, server, client, base *physics.World, mode worldsync.Mode) {
	tb.Helper()
	from, to := worldsync.Of(server), worldsync.Of(client)
	to.SetTick(int64(server.Tick()))
	for _, entity := range to.AppendEntities(nil, nil) {
		if !from.Has(entity.ID) {
			to.RemoveEntity(entity.ID)
		}
	}
	for _, entity := range from.AppendEntities(nil, base) {
		if to.DefinitionHash(entity.ID) != entity.Hash {
			data := from.AppendDefinition(nil, entity.ID, base)
			must(tb, to.LoadDefinition(entity.ID, data, base))
			if entity.InBase != (len(data) == 0) {
				tb.Fatalf("%+v has a definition of %d bytes", entity, len(data))
			}
		}
		if entity.Kind == worldsync.Body {
			to.SetMode(entity.ID, mode)
			to.SetState(entity.ID, entity.State)
		}
		if entity.Kind == worldsync.SoftBody {
			to.SetMode(entity.ID, mode)
			must(tb, to.SetPoints(entity.ID, from.AppendPoints(nil, entity.ID)))
		}
	}
}

func TestFollowersShowTheServersWorld(t *testing.T) {
	seeds(t, 4, func(t *testing.T, c randomScene) {
		base, server := c.world(), c.world()
		client, mode := newWorld(t, base.Settings()), worldsync.Mode(c.seed%3)
		for range 150 {
			c.advance(server)
			client.Step()
			replicate(t, server, client, base, mode)
			if !slices.EqualFunc(worldsync.Of(client).AppendEntities(nil, base), worldsync.Of(server).AppendEntities(nil, base), func(a, b worldsync.Entity) bool {
				return a.ID == b.ID && a.Hash == b.Hash && a.InBase == b.InBase && slices.Equal(a.Attached, b.Attached)
			}) {
				t.Fatalf("tick %d: the entities differ", server.Tick())
			}
			for want := range server.Bodies() {
				got := body(t, client, want.ID)
				if got.Shape.Hash() == want.Shape.Hash() {
					got.Shape, got.Asleep = want.Shape, want.Asleep
				}
				if got != want {
					t.Fatalf("tick %d: got %+v, want %+v", server.Tick(), got, want)
				}
			}
		}
		client.Rebase()
		loaded, err := physics.LoadKeyframe(client.AppendKeyframe(nil, base), base)
		must(t, err)
		if loaded.Hash() != client.Hash() {
			t.Error("its keyframe gives another world")
		}
	})
}

func TestExactStateHasTheSameFuture(t *testing.T) {
	seeds(t, 6, func(t *testing.T, c randomScene) {
		server, base := c.world(), c.world()
		client := newWorld(t, base.Settings())
		for range 12 {
			for range 9 {
				c.advance(server)
			}
			for s := range server.Softs() { // Bodies that they touch are not alone.
				must(t, server.RemoveSoft(s.ID))
			}
			var set []uint64
			for b := range server.Bodies() {
				set = append(set, uint64(b.ID))
			}
			stranger := add(t, server, physics.BodyDef{Shape: ball, Position: vec.XYZ(900, 1, 900), Velocity: vec.XYZ(0, 0, -1)})
			replicate(t, server, client, base, worldsync.Follows)
			must(t, worldsync.Of(client).LoadExact(worldsync.Of(server).AppendExact(nil, set)))
			for range 20 {
				server.Step()
				client.Step()
				for _, id := range set {
					got, _ := worldsync.Of(client).State(id)
					if want, _ := worldsync.Of(server).State(id); got != want {
						t.Fatalf("tick %d: body %d is %+v, want %+v", server.Tick(), id, got, want)
					}
				}
			}
			must(t, server.Remove(stranger))
		}
	})
}

func TestFollowerPushesButIsNotPushed(t *testing.T) {
	w := newWorld(t, physics.Settings{}, floor, at(cube, 0, 0.5, 0), at(cube, 2, 0.5, 0))
	m := worldsync.Of(w)
	m.SetMode(2, worldsync.Follows)
	m.SetState(2, worldsync.State{Pose: vec.At(vec.XYZ(0, 0.6, 0)), Velocity: vec.XYZ(1, 0, 0), Teleports: 7})
	must(t, w.ApplyImpulse(2, vec.XYZ(0, 1e4, 0)))
	must(t, w.Edit(2, func(d *physics.BodyDef) { d.Mass = 5 }))
	run(w, 2)
	b := body(t, w, 2)
	near(t, "the follower", b.Position, vec.XYZ(2, 0.6, 0), 1e-4)
	near(t, "what it pushed", body(t, w, 3).Position, vec.XYZ(3, 0.5, 0), 0.03)
	if b.Motion != physics.Dynamic || b.Mass != 5 || b.Teleports != 7 {
		t.Errorf("the follower is %+v", b)
	}

	var following physics.Snapshot
	w.Save(&following)
	w.Reset(newWorld(t, physics.Settings{}, floor, floor))
	if m.Mode(2) != worldsync.Simulated {
		t.Error("a reset kept the mode")
	}
	w.Restore(&following)
	if m.Mode(2) != worldsync.Follows {
		t.Error("a restore lost the mode")
	}
}

func TestOnlyFollowersThatTouchHaveEvents(t *testing.T) {
	for mode, want := range map[worldsync.Mode]int{worldsync.Follows: 0, worldsync.FollowsAndTouches: 1} {
		zone := physics.BodyDef{Shape: cube, Motion: physics.Static, Sensor: true}
		w := newWorld(t, physics.Settings{}, floor, at(ball, 0, 5, 0), zone)
		m, began, entered := worldsync.Of(w), 0, 0
		m.SetMode(2, mode)
		run(w, 0.1)
		for tick := range 30 {
			m.SetState(2, worldsync.State{Pose: vec.At(vec.XYZ(0, 0.5+0.002*float32(tick%2), 0))})
			w.Step()
			began, entered = began+len(w.ContactEvents()), entered+len(w.SensorEvents())
		}
		contacts := slices.Collect(w.Contacts(2))
		if began != want || entered != want || len(contacts) != want || awake(w) != 0 {
			t.Fatalf("mode %d: %d contact events, %d sensor events, contacts %v, %d awake", mode, began, entered, contacts, awake(w))
		}
		m.SetState(2, worldsync.State{Pose: vec.At(vec.XYZ(0, 5, 0))})
		w.Step()
		if len(w.ContactEvents()) != want || len(w.SensorEvents()) != want {
			t.Errorf("mode %d: on leaving, got %v and %v", mode, w.ContactEvents(), w.SensorEvents())
		}
	}
}

func TestSetStateDisturbsOnlyWhatIsNear(t *testing.T) {
	w := shelf(t, physics.Dynamic)
	m := worldsync.Of(w)
	m.SetMode(5, worldsync.Follows)
	w.Step()
	hash := w.Hash()
	for _, entity := range m.AppendEntities(nil, nil) {
		m.SetMode(entity.ID, m.Mode(entity.ID))
		m.SetState(entity.ID, entity.State)
	}
	if w.Hash() != hash {
		t.Error("setting the same states changed the hash")
	}
	m.SetState(5, worldsync.State{Pose: vec.At(vec.XYZ(-9, 0.5, 0))})
	for id := range uint64(3) {
		m.SetState(2+id, worldsync.State{Pose: vec.At(vec.XYZ(0.001, 0.5+float32(id), 0)), Asleep: true})
	}
	run(w, 0.1)
	if awake(w) != 0 || body(t, w, 3).Position != vec.XYZ(0.001, 1.5, 0) {
		t.Errorf("%d bodies are awake, and one is at %v", awake(w), body(t, w, 3).Position)
	}
	m.SetState(5, worldsync.State{Pose: vec.At(vec.XYZ(-1, 0.5, 0))})
	w.Step()
	if awake(w) != 3 {
		t.Errorf("beside the stack, %d bodies are awake", awake(w))
	}
}

func TestSetStateClampsAbsurdStates(t *testing.T) {
	w := shelf(t, physics.Dynamic)
	m := worldsync.Of(w)
	m.SetMode(5, worldsync.FollowsAndTouches)
	for _, x := range badNumbers {
		v := vec.XYZ(x, 1, x)
		for id := range uint64(7) {
			m.SetState(id, worldsync.State{Pose: vec.Pose{Position: v, Rotation: vec.Quat{X: x}}, Velocity: v, AngularVelocity: v})
		}
		w.Step()
		_, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
		must(t, err)
	}
}

// syncSample returns a busy world, and for each of its entities a definition and an exact state.
func syncSample(tb testing.TB) (w *physics.World, ids []uint64, samples [][]byte) {
	tb.Helper()
	c := randomScene{tb, 2}
	w = c.world()
	for range 80 {
		c.advance(w)
	}
	m := worldsync.Of(w)
	for _, entity := range m.AppendEntities(nil, nil) {
		ids = append(ids, entity.ID, entity.ID)
		samples = append(samples, m.AppendDefinition(nil, entity.ID, nil), m.AppendExact(nil, ids[max(0, len(ids)-8):]))
	}
	return w, ids, samples
}

// exerciseSync checks that bytes are either refused with no trace, or leave a world that works.
func exerciseSync(t *testing.T, w *physics.World, id uint64, data []byte) {
	t.Helper()
	var start physics.Snapshot
	w.Save(&start)
	m, hash := worldsync.Of(w), w.Hash()
	for _, load := range []func() error{func() error { return m.LoadDefinition(id, data, nil) }, func() error { return m.LoadExact(data) }} {
		if err := load(); err != nil {
			if w.Hash() != hash {
				t.Fatalf("the world changed despite the error %v", err)
			}
			continue
		}
		w.Step()
		w.Step()
		for b := range w.Bodies() {
			if !b.Pose().Finite() || !b.Velocity.Finite() {
				t.Fatalf("got %+v", b)
			}
		}
		w.Restore(&start)
	}
}

func TestDamagedSyncDataIsSafe(t *testing.T) {
	w, ids, samples := syncSample(t)
	random := rand.New(rand.NewPCG(15, 16))
	for i := range 1500 {
		data := slices.Clone(samples[i%len(samples)])
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		exerciseSync(t, w, ids[i%len(ids)]+uint64(i%3), data)
	}
	refuses(t, worldsync.Of(w).LoadDefinition(0, samples[0], nil), "no entity can have")
	refuses(t, worldsync.Of(w).LoadDefinition(999, nil, nil), "the base lacks")
	refuses(t, worldsync.Of(newWorld(t, physics.Settings{})).LoadExact(worldsync.Of(w).AppendExact(nil, ids)), "no such body")
}

func FuzzMirror(f *testing.F) {
	w, ids, samples := syncSample(f)
	for i, data := range samples {
		f.Add(ids[i], data)
	}
	f.Fuzz(func(t *testing.T, id uint64, data []byte) { exerciseSync(t, w, id, data) })
}

// BenchmarkSync times a client and a server of 900 moving cubes.
func BenchmarkSync(b *testing.B) {
	server, client := newWorld(b, physics.Settings{}, floor), newWorld(b, physics.Settings{})
	for i := range 900 {
		add(b, server, physics.BodyDef{Shape: cube, Position: vec.XYZ(float32(i%30*2), 0.5, float32(i/30*2)), Velocity: vec.XYZ(0.1, 0, 0)})
	}
	replicate(b, server, client, nil, worldsync.Follows)
	entities := worldsync.Of(server).AppendEntities(nil, nil)
	b.Run("entities", func(b *testing.B) {
		for b.Loop() {
			entities = worldsync.Of(server).AppendEntities(entities[:0], client)
		}
	})
	b.Run("step", func(b *testing.B) {
		for b.Loop() {
			client.Step()
		}
	})
	b.Run("set states and step", func(b *testing.B) {
		for b.Loop() {
			for i := range entities {
				worldsync.Of(client).SetState(entities[i].ID, entities[i].State)
			}
			client.Step()
		}
	})
}
