package physics_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	tenYears physics.Tick = 3653 * 86400 * 480
	lastTick physics.Tick = 1<<32 + 1<<39 - 1
)

func worldAt(t *testing.T, tick physics.Tick) *physics.World {
	w := newWorld(t, physics.Settings{TickRate: 480})
	worldsync.Of(w).SetTick(int64(tick))
	return w
}

// allocateIDs adds and removes some bodies.
func allocateIDs(t *testing.T, w *physics.World, owner physics.PlayerID, count int) (ids []physics.BodyID) {
	t.Helper()
	def := physics.BodyDef{Shape: shape.Sphere(1), Owner: owner}
	for range count {
		id := add(t, w, def)
		must(t, w.Remove(id))
		ids = append(ids, id)
	}
	return ids
}

// Recordings and saves hold ids, so these values are a stored format.
func TestIDsKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		tick   physics.Tick
		owner  physics.PlayerID
		number int
		want   physics.BodyID
	}{
		{0, 7, 3, 3},
		{1, 0, 1, 1<<30 + 1},
		{1<<32 - 1, 7, 20, (1<<32-1)<<30 + 1<<29 + 7<<13 + 20},
		{1 << 32, 0, 1, 1 << 62},
		{1<<32 + 5, 7, 2, 1<<62 + 5<<21 + 1<<20 + 7<<4 + 1},
		{1<<32 + 5, 7, 18, 1<<62 + 6<<21 + 1<<20 + 7<<4 + 1},
		{lastTick, 65535, 16, 5<<60 - 1},
	} {
		if got := allocateIDs(t, worldAt(t, c.tick), c.owner, c.number)[c.number-1]; got != c.want {
			t.Errorf("id %d of owner %d in tick %d is %#x, want %#x", c.number, c.owner, c.tick, got, c.want)
		}
	}
}

func TestIDsAreUniqueAscendAndIgnoreOtherOwners(t *testing.T) {
	owners := []physics.PlayerID{0, 1, 2, 65535}
	for _, start := range []physics.Tick{1<<31 - 10, 1<<32 - 10, tenYears} {
		shared, alone := worldAt(t, start), map[physics.PlayerID]*physics.World{}
		for _, owner := range owners {
			alone[owner] = worldAt(t, start)
		}
		random := rand.New(rand.NewPCG(1, uint64(start)))
		seen, last := map[physics.BodyID]bool{}, map[physics.PlayerID]physics.BodyID{}
		for range 40 {
			for _, owner := range owners {
				count := []int{0, 0, 0, 1, 15, 16, 17, 70}[random.IntN(8)]
				ids := allocateIDs(t, shared, owner, count)
				if want := allocateIDs(t, alone[owner], owner, count); !slices.Equal(ids, want) {
					t.Fatalf("at tick %d owner %d got %v, but alone %v", shared.Tick(), owner, ids, want)
				}
				for _, id := range ids {
					if seen[id] || id <= last[owner] {
						t.Fatalf("at tick %d owner %d got %#x after %#x; it was used before: %v", shared.Tick(), owner, id, last[owner], seen[id])
					}
					seen[id], last[owner] = true, id
				}
				alone[owner].Step()
			}
			shared.Step()
			shared = reloaded(t, shared)
		}
	}
}

func reloaded(t *testing.T, w *physics.World) *physics.World {
	t.Helper()
	w.Rebase()
	loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
	must(t, err)
	if loaded.Hash() != w.Hash() {
		t.Fatalf("the keyframe of tick %d loads with another hash", w.Tick())
	}
	return loaded
}

func TestSpawnLimitsOfAnOldWorld(t *testing.T) {
	def := physics.BodyDef{Shape: shape.Sphere(1), Owner: 3}
	w := worldAt(t, tenYears)
	allocateIDs(t, w, 3, 8191)
	_, err := w.Add(def)
	refuses(t, err, "owner 3 has added 8191 at once, which is the limit; each tick allows 16 more")
	w.Step()
	allocateIDs(t, w, 3, 16)
	_, err = w.Add(def)
	refuses(t, err, "which is the limit")
	allocateIDs(t, w, 4, 1)

	w = worldAt(t, lastTick+1)
	before := w.Hash()
	_, err = w.Add(def)
	refuses(t, err, fmt.Sprint("ids ran out at tick ", lastTick+1))
	if w.Hash() != before {
		t.Error("a refused spawn changed the world")
	}
}

// A chain of 20 links takes its owner's ids of the next ticks.
func TestJointsAndSoftBodiesOfAnOldWorldAreSavedAndSent(t *testing.T) {
	for _, start := range []physics.Tick{1<<32 - 1, tenYears, lastTick - 10} {
		w := worldAt(t, start)
		for round := range 2 {
			var previous physics.BodyID
			for i := range 20 {
				def := at(shape.Sphere(0.1), float32(i), 0, float32(round))
				def.Owner = 9
				link := add(t, w, def)
				join(t, w, physics.JointDef{A: previous, B: link, InWorld: true, Owner: 9})
				previous = link
			}
			_, err := w.AddSoft(physics.Rope(vec.XYZ(0, 4, 0), vec.XYZ(0, 2, 0), 4).WithPins(previous, 0))
			must(t, err)
			w.Step()
			w = reloaded(t, w)
		}
		server, client := worldsync.Of(w), worldsync.Of(worldAt(t, 0))
		kinds := map[worldsync.Kind]int{}
		for _, entity := range server.AppendEntities(nil, nil) {
			must(t, client.LoadDefinition(entity.ID, server.AppendDefinition(nil, entity.ID, nil), nil))
			if client.DefinitionHash(entity.ID) == entity.Hash {
				kind, _ := worldsync.Split(entity.ID)
				kinds[kind]++
			}
		}
		if kinds[worldsync.Body] != 40 || kinds[worldsync.Joint] != 40 || kinds[worldsync.SoftBody] != 2 {
			t.Errorf("from tick %d, the client has these counts by kind: %v", start, kinds)
		}
	}
}

func TestSelectiveRollbackCarriesIDsTakenAhead(t *testing.T) {
	w, straight := worldAt(t, tenYears), worldAt(t, tenYears)
	history := physics.NewHistory(w)
	for range 3 {
		history.Step()
	}
	history.Rewind(tenYears)
	allocateIDs(t, w, 1, 100)
	allocateIDs(t, straight, 1, 100)
	for range 3 {
		history.Step()
		straight.Step()
		if got, want := allocateIDs(t, w, 1, 1), allocateIDs(t, straight, 1, 1); got[0] != want[0] || w.Hash() != straight.Hash() {
			t.Fatalf("at tick %d the next id is %#x after a rollback, and %#x without", w.Tick(), got[0], want[0])
		}
	}
}
