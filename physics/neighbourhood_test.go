package physics_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

var neighbourhoods = flag.Uint64("neighbourhoods", 12, "seeded matches in which a part of a world is kept from its journal")

// partialCopy holds some entities of a world in another, by the first one's journal. The others come and go as followers.
type partialCopy struct {
	source, copy *physics.World
	base         *physics.World
	journal      worldsync.Journal
	part         worldsync.Neighbourhood
	random       *rand.Rand
	held         map[uint64]bool
	entering     []uint64
	dependencies []worldsync.Dependency
	ignore       func(worldsync.Dependency) bool // a planted fault

	compared, released int
	kinds              map[worldsync.ModificationKind]int
	err                error
}

func (c *partialCopy) fail(err error) {
	if c.err == nil && err != nil {
		c.err = fmt.Errorf("tick %d: %w", c.source.Tick(), err)
	}
}

func (c *partialCopy) Modified(m *worldsync.Modification) {
	concerns := slices.ContainsFunc(m.IDs, func(id uint64) bool { return c.held[id] })
	if concerns {
		c.kinds[m.Kind]++
	}
	switch m.Kind {
	case worldsync.Added:
		if c.random.IntN(2) == 0 {
			c.entering = append(c.entering, m.IDs[0])
		}
	case worldsync.StaticLost:
		c.part.RemoveStatic(m.IDs[0])
	case worldsync.StaticFound:
		delete(c.held, m.IDs[0])
		c.part.RestoreStatic(m.IDs[0])
	case worldsync.GravitySet:
		c.fail(c.part.SetGravity(*c.source.Settings().Gravity))
	}
	if !concerns {
		return
	}
	switch m.Kind {
	case worldsync.Removed:
		delete(c.held, m.IDs[0])
		c.part.Remove(m.IDs)
	case worldsync.Replaced:
		_, err := c.part.Load(nil, m.Data)
		c.fail(err)
	case worldsync.Edited:
		c.fail(c.part.Edit(m.IDs[0], m.Data))
	case worldsync.Caused:
		c.fail(c.part.SetCause(m.IDs[0], m.Data))
	case worldsync.JointEdited:
		c.fail(c.part.EditJoint(m.Data))
	}
}

func (c *partialCopy) Rebased(ids []uint64) {
	if ids != nil {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id uint64) bool { return !c.held[id] })
	}
	c.part.Rebase(ids)
}

func (c *partialCopy) Restored() {
	c.part.Clear()
	worldsync.Of(c.copy).SetTick(int64(c.source.Tick()))
	c.fail(c.part.SetGravity(*c.source.Settings().Gravity))
	for _, id := range c.journal.AppendLostStatics(nil) {
		c.part.RemoveStatic(id)
	}
	c.entering = slices.AppendSeq(c.entering, maps.Keys(c.held))
	clear(c.held)
}

func (c *partialCopy) BeforeStep() {
	var ids []uint64
	for _, id := range c.entering {
		if _, _, exists := c.journal.Bounds(id); exists && !c.held[id] && !c.journal.IsSceneStatic(id) {
			ids = c.journal.AppendIsland(append(ids, id), id)
		}
	}
	c.entering = nil
	slices.Sort(ids)
	ids = slices.Compact(ids)
	_, err := c.part.Load(nil, c.journal.AppendEntities(nil, ids))
	c.fail(err)
	for _, id := range ids {
		c.held[id] = true
		if cause := c.journal.Cause(id); cause != nil {
			c.fail(c.part.SetCause(id, cause))
		}
	}
}

func (c *partialCopy) AfterStep(dependencies []worldsync.Dependency) {
	c.dependencies = slices.DeleteFunc(slices.Clone(dependencies), c.ignore)
	var released []uint64
	for before := -1; before < len(released); {
		before = len(released)
		for _, d := range c.dependencies {
			if !c.held[d.Of] || c.held[d.On] {
				continue
			}
			for _, id := range c.journal.AppendIsland([]uint64{d.Of}, d.Of) {
				if c.held[id] {
					delete(c.held, id)
					released = append(released, id)
				}
			}
		}
	}
	slices.Sort(released)
	c.part.Release(released)
	c.released += len(released)
	c.part.ApplyCauses(0)
	c.copy.Step()
	for _, id := range slices.Sorted(maps.Keys(c.held)) {
		c.compared++
		if worldsync.Of(c.copy).EntityHash(id) != worldsync.Of(c.source).EntityHash(id) {
			got, _ := c.copy.Body(physics.BodyID(id))
			want, _ := c.source.Body(physics.BodyID(id))
			c.fail(fmt.Errorf("entity %#x is\n%+v in the copy, and\n%+v in the source", id, got, want))
		}
	}
}

// churn has a few entities enter with what they depend on, and moves, adds or removes the followers.
func (c *partialCopy) churn() {
	source := worldsync.Of(c.source)
	var rebased []uint64
	for _, e := range source.AppendEntities(nil, c.base) {
		switch choice := c.random.IntN(12); {
		case c.held[e.ID] || c.journal.IsSceneStatic(e.ID):
		case choice < 2 && e.Kind != worldsync.Joint:
			members := c.withDependencies(e.ID)
			c.entering = append(c.entering, members...)
			if choice == 0 {
				rebased = append(rebased, members...)
			}
		case choice == 2:
			c.part.RemoveEntity(e.ID)
		case choice < 6:
			_ = c.part.LoadDefinition(e.ID, source.AppendDefinition(nil, e.ID, c.base), c.base) // it may lack a joint's bodies
			e.Pose.Position.X += c.random.Float32() - 0.5
			c.part.SetState(e.ID, e.State)
		}
	}
	if len(rebased) > 0 {
		slices.Sort(rebased)
		source.RebaseEntities(slices.Compact(rebased))
	}
}

func (c *partialCopy) withDependencies(id uint64) []uint64 {
	members := c.journal.AppendIsland([]uint64{id}, id)
	for next := 0; next < len(members); next++ {
		for _, d := range c.dependencies {
			if d.Of == members[next] && !c.held[d.On] && !slices.Contains(members, d.On) {
				members = c.journal.AppendIsland(append(members, d.On), d.On)
			}
		}
	}
	return members
}

// newPartialCopy starts a copy that holds nothing.
func newPartialCopy(build func() *physics.World) *partialCopy {
	c := &partialCopy{
		source: build(), copy: build(), base: build(), held: map[uint64]bool{},
		kinds: map[worldsync.ModificationKind]int{}, ignore: func(worldsync.Dependency) bool { return false },
	}
	c.part = worldsync.Of(c.copy).Neighbourhood(c.base)
	c.journal = worldsync.Of(c.source).Journal(c.base, c)
	c.Restored()
	return c
}

func keepPart(t testing.TB, seed uint64, ticks int, kinds map[worldsync.ModificationKind]int, ignore func(worldsync.Dependency) bool) *partialCopy {
	v := gridScene{t, seed}
	c := newPartialCopy(v.world)
	c.random = rand.New(rand.NewPCG(seed, 2))
	c.kinds = kinds
	c.ignore = ignore
	for range ticks {
		c.churn()
		var inputs []uint64
		for c.random.IntN(3) == 0 {
			inputs = append(inputs, c.random.Uint64())
		}
		v.beforeStep(c.source, inputs)
		c.source.Step()
		v.afterStep(c.source)
		if c.err != nil {
			break
		}
	}
	return c
}

func TestAPartOfAWorldKeepsItsBitsByTheJournal(t *testing.T) {
	kinds := map[worldsync.ModificationKind]int{}
	var compared, released int
	for seed := *firstSeed; seed < *firstSeed+*neighbourhoods; seed++ {
		c := keepPart(t, seed, 2*matchTicks, kinds, func(worldsync.Dependency) bool { return false })
		if c.err != nil {
			t.Errorf("seed %d: %v", seed, c.err)
		}
		compared += c.compared
		released += c.released
	}
	t.Logf("%d hashes were compared, and %d entities released; modifications by kind: %v", compared, released, kinds)
	for _, kind := range []worldsync.ModificationKind{worldsync.Removed, worldsync.Replaced, worldsync.Edited, worldsync.Caused, worldsync.JointEdited} {
		if *neighbourhoods >= 12 && (kinds[kind] == 0 || released == 0) {
			t.Errorf("the matches try too little: kind %d", kind)
		}
	}
}

func TestAPartOfAWorldGoesWrongWithoutItsDependencies(t *testing.T) {
	for seed := range uint64(10) {
		if keepPart(t, seed, 2*matchTicks, map[worldsync.ModificationKind]int{}, func(worldsync.Dependency) bool { return true }).err != nil {
			return
		}
	}
	t.Error("no match went wrong")
}

func TestAKeyframeHoldsAnInertFollower(t *testing.T) {
	w := newWorld(t, physics.Settings{}, floor, at(cube, 0, 2, 0))
	worldsync.Of(w).SetMode(2, worldsync.Inert)
	loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
	must(t, err)
	if mode := worldsync.Of(loaded).Mode(2); mode != worldsync.Inert {
		t.Errorf("its mode is %v", mode)
	}
}

// Each of these seeds once found a way for a body that the copy lacks to change one that it holds.
func TestAPartOfAWorldIsNotChangedByFollowers(t *testing.T) {
	for seed, ticks := range map[uint64]int{43: 9, 46: 9, 90: 10, 140: 4, 258: 21, 286: 9} {
		if c := keepPart(t, seed, ticks, map[worldsync.ModificationKind]int{}, func(worldsync.Dependency) bool { return false }); c.err != nil {
			t.Errorf("seed %d: %v", seed, c.err)
		}
	}
}
