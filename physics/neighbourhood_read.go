package physics

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/shape"
)

// entitySet is an entity set that has been read and checked; see neighbourhood_write.go.
type entitySet struct {
	records []bodyRecord
	members []body       // the records' bodies
	islands []*island    // by member; nil for one that is awake
	pairs   []contactSet // those that are awake, one in each
	joints  []jointRecord
	softs   []softBody
}

func (n *neighbourhood) Load(ids []uint64, data []byte) ([]uint64, error) {
	var set entitySet
	in := bitpack.NewReader(data)
	n.readBodies(in, &set)
	set.readPairs(in)
	n.readJoints(in, &set)
	n.readSofts(in, &set)
	if err := in.Finish(); err != nil {
		return ids, fmt.Errorf("a set of entities: %w", err)
	}
	n.world.install(&set)
	for i := range set.members {
		ids = append(ids, uint64(set.members[i].id))
	}
	for i := range set.softs {
		ids = append(ids, worldsync.SoftBody.ID(uint64(set.softs[i].id)))
	}
	return ids, nil
}

func readNextID(in *bitpack.Reader, previous BodyID) BodyID {
	var id BodyID
	if in.Bool() {
		id = previous + 1 + BodyID(in.Uint(0))
	} else {
		id = readExactID(in)
	}
	if id <= previous || uint64(id) >= worldsync.IDLimit {
		in.Fail("id %d is out of order", id)
	}
	return id
}

func (n *neighbourhood) readBodies(in *bitpack.Reader, set *entitySet) {
	w, replacing := n.world, in.Bool()
	coder, last := newRecordCoder(), blankRecord()
	total := len(w.ids)
	for range in.Count("bodies", limits.MaxBodies, 5) {
		id := readNextID(in, last.id)
		r := freshReference(n.base, id, &last)
		switch current, resting := w.lookup(id); {
		case replacing && (current == nil || current.def.mode != worldsync.Simulated):
			in.Fail("%w", errNoBody(id))
		case replacing:
			r = w.recordOf(current, resting != nil)
			if r.crush != nil {
				r.crush = new(*r.crush) // the table changes before it is used
			}
		case current == nil:
			total++
		}
		if in.Bool() {
			r.label = readLabel(in, r.label)
			r.def = n.readDefinition(in, r.def)
		}
		if r.def.Shape == nil || total > limits.MaxBodies {
			in.Fail("body %d has no definition, or is past the limit of %d", id, limits.MaxBodies)
		}
		coder.read(in, &r)
		r.resting = in.Bool()
		if in.Err() != nil {
			return
		}
		set.add(in, &r)
		last = r
	}
}

// add adds a body, and reads which island it rests in.
func (set *entitySet) add(in *bitpack.Reader, r *bodyRecord) {
	if err := r.check(); err != nil {
		in.Fail("%w", err)
	}
	var resting *island
	if r.resting {
		resting = &island{}
		if back := in.Uint(0); back > 0 && back <= uint64(len(set.islands)) {
			resting = set.islands[len(set.islands)-int(back)]
		}
		if resting == nil || len(resting.bodies) > 0 && (r.def.Motion == Static || r.def.Motion != resting.bodies[0].def.Motion) {
			in.Fail("body %d rests in an island that cannot hold it", r.id)
			return
		}
		resting.bodies = append(resting.bodies, r.body)
	}
	set.records = append(set.records, *r)
	set.members = append(set.members, r.body)
	set.islands = append(set.islands, resting)
}

// readDefinition returns the reference if it fails.
func (n *neighbourhood) readDefinition(in *bitpack.Reader, reference *definition) *definition {
	if !in.Bool() {
		return reference
	}
	def := BodyDef{Shape: reference.Shape}
	if in.Bool() {
		def.Shape = n.readShape(in)
	}
	readParameters(in, &def, formats.WorldKeyframe)
	if in.Err() != nil {
		return reference
	}
	d, err := newDefinition(&def)
	if err != nil {
		in.Fail("%w", err)
		return reference
	}
	return n.world.internDefinition(d)
}

func (n *neighbourhood) readShape(in *bitpack.Reader) *shape.Shape {
	if inBase := in.Bool(); !inBase {
		return (*shape.Shape)(geom.Decode(in))
	}
	if source, _ := n.base.lookup(readExactID(in)); source != nil {
		return source.def.Shape
	}
	return nil
}

func (set *entitySet) readPairs(in *bitpack.Reader) {
	var coder pairCoder
	var last pairKey
	for range in.Count("pairs", math.MaxInt32, minPairBits) {
		header := coder.read(in, set.members)
		p, resting := pair{pairKey: header.pairKey, flags: header.flags}, header.resting
		single := contactSet{pairs: []pair{p}}
		if header.hasManifolds {
			single.readManifolds(in)
		}
		owner := p.dynamicMember(set.members)
		if owner < 0 || p.a >= p.b || p.compare(last) < 0 || resting && set.islands[owner] == nil {
			in.Fail("the pair of bodies %d and %d does not belong", p.a, p.b)
		}
		switch {
		case in.Err() != nil:
			return
		case resting:
			set.islands[owner].contacts.extend(&single)
		default:
			set.pairs = append(set.pairs, single)
		}
		last = p.pairKey
	}
}

func (n *neighbourhood) readJoints(in *bitpack.Reader, set *entitySet) {
	last := &joint{}
	for range in.Count("joints", limits.MaxJoints, 5) {
		id := JointID(readNextID(in, BodyID(last.id)))
		r := readJointRecord(in, id, new(baseJoint(n.base, id, last)))
		if in.Err() != nil {
			return
		}
		set.joints = append(set.joints, r)
		last = r.joint
	}
}

func (n *neighbourhood) readSofts(in *bitpack.Reader, set *entitySet) {
	// The limits count the soft bodies that stay, and those read so far.
	softs := &n.world.features.softs
	counted := softSet{softIndex: softs.softIndex}
	var id SoftID
	for range in.Count("soft bodies", limits.MaxSofts, 8) {
		id = SoftID(readNextID(in, BodyID(id)))
		if old := softs.get(id); old != nil {
			counted.count--
			counted.points -= len(old.points)
		}
		var b softBody
		if inBase := n.base.features.softs.get(id); in.Bool() {
			b = counted.readDefinition(in, id)
		} else if inBase != nil {
			b = softBody{softParams: inBase.softParams, id: id, pins: inBase.pins, defHash: inBase.defHash}
		} else {
			in.Fail("%w", softError(id, ErrNoSoft))
		}
		b.resting = in.Bool()
		b.stepped = in.Bool()
		b.stillTicks = uint8(in.Limited("a soft body's wait for sleep", math.MaxUint8-1))
		if in.Err() != nil {
			return
		}
		b.readExactPoints(in)
		counted.count++
		counted.points += len(b.points)
		set.softs = append(set.softs, b)
	}
}

// install puts a set's entities in place of any with their ids.
func (w *World) install(set *entitySet) {
	w.takeOut(set.members)
	for old := w.swapContacts(); len(old.pairs) > 0; {
		var single contactSet
		old.take(1, &single)
		if single.pairs[0].dynamicMember(set.members) < 0 {
			w.contacts.extend(&single)
		}
	}
	w.mergeContacts(set.pairs)
	var awake []body
	js := &w.features.joints
	for i := range set.members {
		b := &set.members[i]
		switch resting := set.islands[i]; {
		case resting == nil:
			awake = append(awake, *b)
			w.addProxy(b)
		case resting.bodies[0].id == b.id:
			w.hashIsland(resting)
			w.addIsland(resting)
		}
		w.setFeatures(&set.records[i])
	}
	w.awake = mergeSorted(w.awake, awake, func(a, b body) int { return cmp.Compare(a.id, b.id) })
	for i := range set.members {
		for _, j := range js.onBody(set.members[i].id) {
			if w.ownsJoint(&set.members[i], j) {
				js.delete(j)
			}
		}
	}
	for i := range set.joints {
		js.put(&set.joints[i], &w.digest)
	}
	for _, b := range set.softs {
		w.features.softs.deleteByID(b.id)
		w.features.softs.insert(b, b.resting)
	}
}

// takeOut takes the bodies with some bodies' ids out of the state, and leaves their slots. It wakes only the
// rest of their islands.
func (w *World) takeOut(bodies []body) {
	listed := func(b body) bool {
		_, found := searchBodies(bodies, b.id)
		return found
	}
	var whole []*island
	seen := map[*island]bool{nil: true}
	for i := range bodies {
		_, resting := w.lookup(bodies[i].id)
		if seen[resting] {
			continue
		}
		seen[resting] = true
		if slices.ContainsFunc(resting.bodies, func(b body) bool { return !listed(b) }) {
			w.wakeQueue = append(w.wakeQueue, resting)
		} else {
			whole = append(whole, resting)
		}
	}
	w.wakeQueued()
	for _, resting := range whole {
		w.removeIsland(resting)
	}
	w.awake = slices.DeleteFunc(w.awake, listed)
	w.awakeProxiesValid = false
	w.slotsValid = false
}
