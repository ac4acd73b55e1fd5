package physics_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// corpusListener gives a fuzz target a journal's modifications, and sets of entities.
type corpusListener struct {
	f       *testing.F
	journal worldsync.Journal
	ids     []uint64
	whole   []byte // every entity, as of the last step
	world   *physics.World
	seen    map[worldsync.ModificationKind]int
}

func (*corpusListener) Rebased([]uint64)                 {}
func (*corpusListener) Restored()                        {}
func (*corpusListener) AfterStep([]worldsync.Dependency) {}

func (l *corpusListener) Modified(m *worldsync.Modification) {
	l.seen[m.Kind]++
	if len(m.Data) > 0 && len(m.IDs) > 0 && l.seen[m.Kind] <= 6 {
		l.f.Add(uint8(m.Kind), uint8(max(slices.Index(l.ids, m.IDs[0]), 0)), m.Data)
	}
}

func (l *corpusListener) BeforeStep() {
	l.ids = l.ids[:0]
	for _, e := range worldsync.Of(l.world).AppendEntities(nil, nil) {
		if e.Kind != worldsync.Joint && !l.journal.IsSceneStatic(e.ID) {
			l.ids = append(l.ids, e.ID)
		}
	}
	slices.Sort(l.ids)
	l.whole = l.journal.AppendEntities(nil, l.ids)
}

// A neighbourhood takes any bytes, and its world can then be stepped and rebased.
func FuzzNeighbourhood(f *testing.F) {
	v := gridScene{f, 1}
	base, source := v.world(), v.world()
	l := &corpusListener{f: f, world: source, seen: map[worldsync.ModificationKind]int{}}
	l.journal = worldsync.Of(source).Journal(base, l)
	random := rand.New(rand.NewPCG(1, 3))
	for range 20 {
		v.beforeStep(source, []uint64{random.Uint64(), random.Uint64()})
		source.Step()
	}
	for i := 0; i < len(l.ids); i += 4 {
		id := l.ids[len(l.ids)-1-i]
		ids := l.journal.AppendIsland([]uint64{id}, id)
		slices.Sort(ids)
		f.Add(uint8(worldsync.Replaced), uint8(0), l.journal.AppendEntities(nil, slices.Compact(ids)))
	}
	w := v.world()
	n := worldsync.Of(w).Neighbourhood(base)
	f.Fuzz(func(t *testing.T, kind, index uint8, data []byte) {
		n.Clear()
		if _, err := n.Load(nil, l.whole); err != nil {
			t.Fatal(err)
		}
		id, before := l.ids[int(index)%len(l.ids)], w.Hash()
		var err error
		switch worldsync.ModificationKind(kind) {
		case worldsync.Edited:
			err = n.Edit(id, data)
		case worldsync.Caused:
			err = n.SetCause(id, data)
		case worldsync.JointEdited:
			err = n.EditJoint(data)
		default:
			_, err = n.Load(nil, data)
		}
		if err != nil {
			if w.Hash() != before {
				t.Errorf("the world changed, though: %v", err)
			}
			return
		}
		for range 2 {
			n.ApplyCauses(0)
			w.Step()
			n.Rebase(nil)
			n.Release([]uint64{id})
		}
	})
}
