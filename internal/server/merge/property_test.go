package merge

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var seeds = flag.Uint64("seeds", 40, "how many histories of edits the property test tries")

// entity is a body, as the test knows it to be whatever its id. Nothing moves by itself, so all of it can be predicted.
type entity struct {
	authored physics.BodyDef // with no shape if a player made it
	expected physics.BodyDef
	gone     bool
	id       physics.BodyID

	note   note
	friend *entity // whose id its note holds
	owned  bool

	tethered, cut bool    // it has a joint to the world; a player has removed that
	strength      float32 // of that joint
}

type history struct {
	*rand.Rand
	authored, spawned []*entity
	cells             int
	match             *match.Match
}

// cell returns a place that no body has had.
func (h *history) cell() vec.Vec3 {
	h.cells++
	return vec.XYZ(float32(h.cells%16*8), 0, float32(h.cells/16*8))
}

// insert adds a body that is named, shares its name, or has none. One that is not distinct looks like any other.
func (h *history) insert(distinct bool) {
	def := physics.BodyDef{Shape: cube, Position: h.cell(), Rotation: vec.Identity(), Mass: 10}
	def.Name = []string{"", "", "twin", fmt.Sprint("only", h.cells)}[h.IntN(4)]
	if distinct {
		def.Mass += float32(h.cells)
		def.Name = strings.TrimPrefix(def.Name, "twin") // the only one of a name, before and after, is one body
	}
	t := &entity{authored: def, expected: def, tethered: h.IntN(3) == 0, strength: 1000}
	h.authored = slices.Insert(h.authored, h.IntN(len(h.authored)+1), t)
}

func (h *history) scene() *scene.Scene {
	sc := &scene.Scene{Physics: physics.Settings{Gravity: &vec.Vec3{}}}
	for _, t := range h.authored {
		t.id = sc.Add(t.authored)
		if t.tethered {
			sc.Joints = append(sc.Joints, physics.JointDef{B: t.id, BreakForce: t.strength})
		}
	}
	return sc
}

// change returns a random edit of one property.
func (h *history) change(position vec.Vec3) func(*physics.BodyDef) {
	color, damping, force := 1+h.Uint32N(0xFFFFFF), h.Float32(), h.Float32()
	return []func(*physics.BodyDef){
		func(d *physics.BodyDef) { d.Position = position },
		func(d *physics.BodyDef) { d.Look.Color = color },
		func(d *physics.BodyDef) { d.LinearDamping = damping },
		func(d *physics.BodyDef) { d.GravityScale = &force },
	}[h.IntN(4)]
}

func (h *history) edit() {
	deletes := h.IntN(2) == 0
	for _, t := range slices.Clone(h.authored) {
		switch n := h.IntN(10); {
		case n == 0 && deletes:
			t.gone = true
			h.authored = slices.DeleteFunc(h.authored, func(other *entity) bool { return other == t })
		case n <= 3:
			change := h.change(t.authored.Position.Add(vec.XYZ(0, 0.25, 0)))
			change(&t.authored)
			change(&t.expected)
			if t.gone {
				t.expected = t.authored
				t.gone = false
				t.cut = false
			}
		case n == 4 && t.tethered && !t.gone:
			t.strength++
			t.cut = false
		}
	}
	// Deleting a body and inserting its like elsewhere gives the very file that moving it does.
	for range h.IntN(4) {
		h.insert(true)
	}
	if !deletes {
		h.insert(false)
	}
	if h.IntN(2) == 0 {
		h.Shuffle(len(h.authored), func(i, j int) { h.authored[i], h.authored[j] = h.authored[j], h.authored[i] })
	}
}

func (h *history) entities() []*entity { return slices.Concat(h.authored, h.spawned) }

func (h *history) visit() {
	w := h.match.World()
	for range 20 {
		all := h.entities()
		t := all[h.IntN(len(all))]
		switch n := h.IntN(10); {
		case t.gone:
		case n == 0:
			check(w.Remove(t.id))
			t.gone = true
			t.note = note{}
			t.friend = nil
			t.owned = false
		case n == 1:
			def := physics.BodyDef{Shape: shape.Sphere(0.5), Position: h.cell(), Rotation: vec.Identity()}
			h.spawned = append(h.spawned, &entity{expected: def, id: must(w.Add(def))})
		case n == 2:
			t.friend = all[h.IntN(len(all))]
			t.note = note{Count: 1 + h.Int32N(100), About: [2]physics.BodyID{1: t.friend.id}}
			setNote(h.match, t.id, t.note)
		case n == 3:
			check(h.match.Own(1, t.id))
			t.owned = true
		case n == 4 && t.tethered && !t.cut:
			check(w.RemoveJoint(tetherOf(w, t.id)))
			t.cut = true
		default:
			change := h.change(h.cell())
			check(w.Edit(t.id, change))
			change(&t.expected)
		}
	}
	run(h.match, h.IntN(2)*40+1) // so that they are sometimes asleep
}

func tetherOf(w *physics.World, body physics.BodyID) physics.JointID {
	for joint := range w.Joints() {
		if joint.B == body {
			return joint.ID
		}
	}
	return 0
}

func (h *history) verify() error {
	w, count := h.match.World(), 0
	for _, t := range h.entities() {
		def, present := w.Def(t.id)
		if present == t.gone {
			return fmt.Errorf("body %d is there: %v", t.id, present)
		}
		if t.gone {
			continue
		}
		count++
		if def.Shape.Hash() == t.expected.Shape.Hash() {
			def.Shape = t.expected.Shape
			def.Asleep = false
		}
		got := noteOf(h.match, t.id)
		tether, tethered := w.JointDef(tetherOf(w, t.id))
		switch {
		case !reflect.DeepEqual(def, t.expected):
			return fmt.Errorf("body %d is %+v; want %+v", t.id, def, t.expected)
		case got.Count != t.note.Count || (h.match.Owner(t.id) == 1) != t.owned:
			return fmt.Errorf("body %d has the note %+v and the owner %d; want %+v and %v", t.id, got, h.match.Owner(t.id), t.note, t.owned)
		case tethered != (t.tethered && !t.cut) || tethered && tether.BreakForce != t.strength:
			return fmt.Errorf("body %d has the joint %+v; want %+v", t.id, tether, t)
		case t.friend != nil && t.friend.gone && exists(w, got.About[1]), t.friend != nil && !t.friend.gone && got.About[1] != t.friend.id:
			return fmt.Errorf("body %d remembers body %d; want %+v", t.id, got.About[1], t.friend)
		}
	}
	if bodies, _ := w.Count(); bodies != count {
		return fmt.Errorf("there are %d bodies; want %d", bodies, count)
	}
	return nil
}

type mergeFunc func(*match.Match, *match.Stage) (*match.Match, *Report, error)

func tryHistory(seed uint64, merge mergeFunc) error {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range 12 {
		h.insert(false)
	}
	h.match = start(h.scene())
	for round := range 4 {
		h.visit()
		keyframe := h.match.Keyframe()
		same, _, err := merge(h.match, stageOf(h.scene()))
		if err == nil && !slices.Equal(same.Keyframe(), keyframe) {
			err = errors.New("an unchanged scene changed the match")
		}
		if err == nil {
			h.edit()
			h.match, _, err = merge(same, stageOf(h.scene()))
		}
		if err == nil {
			err = h.verify()
		}
		if err != nil {
			return fmt.Errorf("seed %d, round %d: %w", seed, round, err)
		}
	}
	return nil
}

func TestRandomEditsLoseNothingOfEitherSide(t *testing.T) {
	for seed := range *seeds {
		if err := tryHistory(seed, Merge); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThePropertyTestFindsPlantedFaults(t *testing.T) {
	kept := func(id uint64) uint64 { return id }
	afterwards := func(spoil func(saved, merged *match.Match)) mergeFunc {
		return func(saved *match.Match, stage *match.Stage) (*match.Match, *Report, error) {
			merged, report, err := Merge(saved, stage)
			spoil(saved, merged)
			return merged, report, err
		}
	}
	for fault, merge := range map[string]mergeFunc{
		"bodies are paired by their places in the list": func(saved *match.Match, stage *match.Stage) (*match.Match, *Report, error) {
			return apply(saved, stage, match.Renumbering{Body: kept, Joint: kept, Soft: kept})
		},
		"the edits are ignored": func(saved *match.Match, _ *match.Stage) (*match.Match, *Report, error) { return saved, nil, nil },
		"ids in the game's state stay as they were": afterwards(func(saved, merged *match.Match) {
			for body := range saved.World().Bodies() {
				if body.ID > firstRuntimeID {
					setNote(merged, body.ID, noteOf(saved, body.ID))
				}
			}
		}),
		"every merge wakes a body": afterwards(func(_, merged *match.Match) { _ = merged.World().Wake(1) }),
	} {
		var found error
		for seed := uint64(0); seed < 50 && found == nil; seed++ {
			found = tryHistory(seed, merge)
		}
		if found == nil {
			t.Errorf("it passes when %s", fault)
		}
	}
}
