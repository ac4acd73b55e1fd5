package physics

import (
	"cmp"
	"errors"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Crush says that a dynamic body is pressed against something that cannot give way: with about 150
// times its weight on Earth, or so that its presser goes into it. The body stays between the two.
type Crush struct {
	Body   BodyID
	By     BodyID   // what presses it: a kinematic body, or a dynamic one that is heavy or driven
	Normal vec.Vec3 // the direction in which it is pressed
	Depth  float32  // how far By has gone into it, in metres; near 0 for a dynamic body, which is held off
}

// AppendCrushes appends the bodies that are being crushed, awake or asleep, as of the last step and in id
// order. A body appears once for each body that presses it, up to four. It fails on any engine but the
// native one, since no other finds crushes.
func (w *World) AppendCrushes(dst []Crush) ([]Crush, error) {
	if w.engine != nil {
		return dst, w.engine.CheckCrushes()
	}
	table := &w.features.crushes.table
	for i, id := range table.ids {
		for _, p := range table.records[i].all() {
			if presser, _ := w.lookup(p.by); p.blocked && presser != nil {
				dst = append(dst, Crush{Body: id, By: p.by, Normal: presser.pose.Rotation.Rotate(p.normal), Depth: p.depth})
			}
		}
	}
	return dst, nil
}

// maxPresses is how many pressers one body's state holds. Any more keep their ordinary contacts.
const maxPresses = 4

// press is what a crushed body remembers of one presser. It has no padding, since it is hashed as memory.
type press struct {
	by BodyID // 0 if unused
	// The plane on which the body's centre of mass would just touch the presser, in the presser's axes
	// and from its centre of mass. The normal points toward the body.
	normal vec.Vec3
	offset float32

	depth   float32 // of the centre of mass behind that plane, after the last step
	impulse float32 // warm starts the hold contact
	yields  bool    // the pair's contacts gave way, and are replaced
	blocked bool    // something that cannot give way kept the body from moving as it was pushed
	_       [6]uint8
}

// crushState holds a body's presses, sorted by presser, and then unused ones.
type crushState struct{ presses [maxPresses]press }

func (s *crushState) all() []press {
	count := 0
	for count < maxPresses && s.presses[count].by != 0 {
		count++
	}
	return s.presses[:count]
}

func (s *crushState) search(by BodyID) (int, bool) {
	return slices.BinarySearchFunc(s.all(), by, func(p press, id BodyID) int { return cmp.Compare(p.by, id) })
}

// set replaces a presser's press, or adds it if there is room.
func (s *crushState) set(p press) {
	if i, found := s.search(p.by); found {
		s.presses[i] = p
	} else if len(s.all()) < maxPresses {
		copy(s.presses[i+1:], s.presses[i:])
		s.presses[i] = p
	}
}

func (s *crushState) remove(i int) {
	copy(s.presses[i:], s.presses[i+1:])
	s.presses[maxPresses-1] = press{}
}

func (s *crushState) write(out *bitpack.Writer) {
	out.Count(len(s.all()))
	for _, p := range s.all() {
		writeExactID(out, p.by)
		writeFloats(out, &p.normal)
		writeFloats(out, &[...]float32{p.offset, p.depth, p.impulse})
		out.Bool(p.yields)
		out.Bool(p.blocked)
	}
}

func (s *crushState) read(in *bitpack.Reader) error {
	var last BodyID
	for i := range in.Limited("a body's presses", maxPresses) {
		p := &s.presses[i]
		p.by = readExactID(in)
		readFloats(in, &p.normal)
		for _, x := range [...]*float32{&p.offset, &p.depth, &p.impulse} {
			readFloats(in, x)
		}
		p.yields = in.Bool()
		p.blocked = in.Bool()
		if p.by <= last {
			return errors.New("the bodies that press it are out of order")
		}
		last = p.by
		err := cmp.Or(
			checkRange("the squared length of a press's normal", p.normal.LenSq(), 0.9, 1.1),
			checkRange("a press's offset", p.offset, -maxPressLength, maxPressLength),
			checkRange("a press's depth", p.depth, 0, 2*maxPressLength),
			checkRange("a press's impulse", p.impulse, 0, limits.MaxForce),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// maxPressLength is above the distance between any two bodies, in metres.
const maxPressLength = 8 * limits.MaxCoordinate

// crushSet is the feature that holds the state of crushed bodies. A presser overlaps the body that it
// crushes, so the trace needs no edge for them. See crush_step.go.
type crushSet struct {
	noHooks
	table bodyTable[crushState, *crushState]

	// Of one step; not part of the state.
	holds         []hold
	loaded        []int32 // the awake bodies that may be crushed
	firstContacts []int32 // by pair, with one more entry for the end
}

func (cs *crushSet) copyFrom(from *features) { cs.table.assign(&from.crushes.table) }

func (cs *crushSet) hash(d *digest) { cs.table.addTo(d, "crushes") }

// write and read do nothing, since the table is in a keyframe's extension.
func (*crushSet) write(*bitpack.Writer, *features)        {}
func (*crushSet) read(*bitpack.Reader, *World, *features) {}

func (cs *crushSet) beforeRemove(_ *World, id BodyID) { cs.table.remove(id) }

func (*crushSet) addToTrace(*stepTrace) {}

func (cs *crushSet) markDifferences(old *features, s *dirtySet) {
	cs.table.eachDifference(&old.crushes.table, s.mark)
}

func (cs *crushSet) extract(from *features, s *dirtySet) {
	cs.table.extractFrom(&from.crushes.table, s)
}
func (cs *crushSet) merge(fresh *features, s *dirtySet) { cs.table.mergeFrom(&fresh.crushes.table, s) }

// yieldsTo reports whether a body's contacts with a presser are replaced. Its sweeps and probes then leave that out.
func (cs *crushSet) yieldsTo(id, by BodyID) bool {
	state := cs.table.find(id)
	if state == nil {
		return false
	}
	i, found := state.search(by)
	return found && state.presses[i].yields
}
