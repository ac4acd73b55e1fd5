package physics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// LoadKeyframe returns the world that [World.AppendKeyframe] wrote against the
// same base, with the same hash and the same future. It has the base's number of
// workers. It is safe on any bytes.
func LoadKeyframe(data []byte, base *World) (*World, error) {
	w, err := loadKeyframe(bitpack.NewReader(data), base)
	if err == nil && base != nil {
		err = w.SetWorkers(base.Workers())
	}
	if err != nil {
		return nil, fmt.Errorf("keyframe: %w", err)
	}
	w.broadPhase.Flush() // or else the first step would build its trees
	return w, nil
}

func loadKeyframe(in *bitpack.Reader, base *World) (*World, error) {
	format := int(in.Bits(8))
	if err := formats.Check(format, formats.WorldKeyframe); err != nil {
		return nil, cmp.Or(in.Err(), err)
	}
	from, err := readBase(in, base)
	if err != nil {
		return nil, err
	}
	s := Settings{TickRate: from.settings.tickRate, Gravity: &from.settings.gravity, NoSleep: from.settings.noSleep}
	if in.Bool() {
		s = Settings{TickRate: in.Limited("the tick rate", limits.MaxTickRate), Gravity: new(quantize.ReadVector(in)), NoSleep: in.Bool()}
	}
	w, err := NewWorld(s)
	if err != nil {
		return nil, err
	}
	k := keyframeReader{keyframeContext: newKeyframeContext(from), in: in, format: format, w: w, islandOffset: map[BodyID]int{}}
	for _, read := range []func(){k.readClock, k.readBaseBodies, k.readNewBodies, k.groupIslands, k.readPairs} {
		read()
		if in.Err() != nil {
			return nil, in.Err()
		}
	}
	k.populate()
	for _, f := range w.features.all() {
		f.read(in, w, &from.features)
	}
	k.readExtension()
	return w, in.Finish()
}

func readBase(in *bitpack.Reader, base *World) (*state, error) {
	if !in.Bool() {
		return &state{}, in.Err()
	}
	switch fingerprint := in.Bits(32); {
	case in.Err() != nil:
		return nil, in.Err()
	case base == nil:
		return nil, errors.New("it needs the base world that it was written against")
	case fingerprint != base.fingerprint():
		return nil, errors.New("it was written against another base world")
	}
	return &base.state, nil
}

type keyframeReader struct {
	keyframeContext
	in           *bitpack.Reader
	format       int // see formats.WorldKeyframe
	w            *World
	bodies       []listedBody
	islandOffset map[BodyID]int     // a body's index less that of its island's first body
	islands      map[BodyID]*island // by first body
}

func (k *keyframeReader) readClock() {
	tick := k.in.Uint(12)
	if tick > math.MaxInt64/2 {
		k.in.Fail("tick %d is out of range", tick)
	}
	k.w.tick = Tick(tick)
	for i := range k.in.Count("owners", 1<<16, 2) {
		owner := uint32(k.in.Limited("an owner", math.MaxUint16))
		if i > 0 && owner <= k.w.spawns[i-1].owner {
			k.in.Fail("owners are out of order")
		}
		k.w.spawns = append(k.w.spawns, spawnCount{owner, uint32(k.in.Limited("a count of spawns", int(spawnLimit(owner))))})
	}
}

func (k *keyframeReader) readBaseBodies() {
	for known := k.baseBodies; k.in.Err() == nil; known = known[1:] {
		run := k.scalars.unchanged.Read(k.in)
		if run > uint64(len(known)) {
			k.in.Fail("it names more bodies than its base has")
			return
		}
		k.bodies = append(k.bodies, known[:run]...)
		known = known[run:]
		if len(known) == 0 {
			return
		}
		if k.in.Bool() {
			k.bodies = append(k.bodies, k.readBody(known[0].id, &known[0]))
		}
	}
}

func (k *keyframeReader) readNewBodies() {
	var added []listedBody
	for n := k.in.Count("bodies", limits.MaxBodies-len(k.bodies), 10); n > 0 && k.in.Err() == nil; n-- {
		b := k.readBody(k.readID(k.last.id), &k.last)
		if _, known := searchListed(k.baseBodies, b.id); known {
			k.in.Fail("body %d appears twice", b.id)
		}
		added = append(added, b)
		k.setLast(&b)
	}
	k.bodies = mergeSorted(k.bodies, added, compareListed)
}

func (k *keyframeReader) readID(previous BodyID) BodyID {
	id := previous + 1
	if !k.in.Bool() {
		tick := uint64(previous>>serialBits) + k.scalars.idTick.Read(k.in)
		var serial uint64
		if k.in.Bool() {
			serial = ownedBit | k.in.Uint(3)<<ownedCountBits
		}
		id = BodyID(tick<<serialBits | serial | k.in.Uint(1))
	}
	if id <= previous || id >= worldsync.IDLimit {
		k.in.Fail("body %d is out of order", id)
	}
	return id
}

func (k *keyframeReader) readBody(id BodyID, baseline *listedBody) listedBody {
	in, b := k.in, listedBody{body: body{def: baseline.def, label: baseline.label}}
	b.id = id
	if in.Bool() {
		b.label = readLabel(in, baseline.label)
	}
	if in.Bool() {
		b.def = k.readDefinition()
	}
	if b.def.geometry == nil {
		in.Fail("body %d has no shape", id)
		return b
	}
	b.pose.Position = k.position.Read(in, baseline.pose.Position)
	b.pose.Rotation = k.rotation.Read(in, baseline.pose.Rotation)
	b.velocity = k.velocity.Read(in, vec.Vec3{})
	b.angularVelocity = k.angularVelocity.Read(in, vec.Vec3{})
	if in.Bool() {
		b.teleports = uint16(in.Limited("a count of teleports", math.MaxUint16))
		b.force = quantize.ReadVector(in)
		b.torque = quantize.ReadVector(in)
	}
	switch {
	case b.def.Motion == Static:
		b.island = id
	case in.Bool():
		b.island = id
		if in.Bool() {
			k.islandOffset[id] = in.Limited("an island's span", limits.MaxBodies)
		}
	default:
		b.stillTicks = uint8(min(k.scalars.still.Read(in), math.MaxUint8-1))
	}
	if err := b.check(); err != nil {
		in.Fail("body %d: %v", id, err)
	}
	return b
}

func (b *listedBody) check() error {
	pushed := !isZero(b.force) || !isZero(b.torque)
	switch {
	case !isUnit(b.pose.Rotation):
		return fmt.Errorf("rotation %v is not of unit length", b.pose.Rotation)
	case b.island != 0 && (b.moving() || pushed):
		return errors.New("it both rests and moves")
	}
	return cmp.Or(
		checkPose(b.pose), checkVector("its position's remainder", b.remainder, maxRemainder),
		checkVector("velocity", b.velocity, limits.MaxSpeed), checkVector("angular velocity", b.angularVelocity, limits.MaxAngularSpeed),
		checkVector("force", b.force, limits.MaxForce), checkVector("torque", b.torque, limits.MaxForce),
	)
}

// readDefinition returns an empty definition if it fails.
func (k *keyframeReader) readDefinition() *definition {
	if k.in.Bool() {
		return k.readDefinitionRef()
	}
	var def BodyDef
	if k.in.Bool() {
		def.Shape = k.readDefinitionRef().Shape
	} else {
		def.Shape = (*shape.Shape)(geom.Decode(k.in))
	}
	readParameters(k.in, &def, k.format)
	d, err := newDefinition(&def)
	if err != nil {
		k.in.Fail("%v", err)
		return &definition{}
	}
	d = k.w.inMode(d, worldsync.Mode(k.in.Limited("a mode", int(worldsync.Inert))))
	k.addDefinition(d)
	return d
}

func (k *keyframeReader) readDefinitionRef() *definition {
	if i := k.in.Limited("a definition's number", len(k.definitions)); i < len(k.definitions) {
		return k.definitions[i]
	}
	k.in.Fail("it names a definition that it lacks")
	return &definition{}
}

// groupIslands gathers the resting bodies.
func (k *keyframeReader) groupIslands() {
	k.islands = map[BodyID]*island{}
	for i := range k.bodies {
		b := &k.bodies[i]
		if b.island == 0 {
			continue
		}
		if islandOffset := k.islandOffset[b.id]; islandOffset <= i && islandOffset > 0 {
			b.island = k.bodies[i-islandOffset].id
		} else if islandOffset > 0 {
			k.in.Fail("body %d rests in an island before the first body", b.id)
		}
		if b.island == b.id {
			k.islands[b.id] = &island{bodies: []body{b.body}}
		} else if into := k.islands[b.island]; into != nil && into.bodies[0].def.Motion == b.def.Motion {
			into.bodies = append(into.bodies, b.body)
		} else {
			k.in.Fail("body %d rests in an island that cannot hold it", b.id)
		}
	}
}

func (k *keyframeReader) readPairs() {
	in := k.in
	members := k.readRemoved()
	count := in.Count("pairs", math.MaxInt32, 2)
	sensors := in.Bool()
	var a, b uint64
	var lastLoad int64
	for range count {
		var gap uint64
		if step := uint64(in.Limited("a pair's place", len(members))); step != 0 {
			a += step
			b = a + 1
			gap = k.scalars.firstPartner.Read(in)
		} else {
			gap = k.scalars.partner.Read(in)
		}
		b += min(gap, uint64(len(members)))
		if a >= b || b >= uint64(len(members)) {
			in.Fail("a pair names a body that it lacks")
		}
		if in.Err() != nil {
			return
		}
		p, owner := pair{pairKey: pairKey{members[a].id, members[b].id}, flags: touching}, &k.w.contacts
		if sensors {
			p.flags |= pairFlags(in.Bits(2)) * sensorA
		}
		if in.Bool() {
			lastLoad += k.scalars.load.ReadSigned(in)
			if lastLoad < 0 || lastLoad > maxWarmImpulse {
				in.Fail("a pair's load is out of range")
			}
			p.flags = p.flags.withWarmImpulse(warmImpulse(lastLoad))
		}
		for _, member := range [...]*listedBody{&members[a], &members[b]} {
			if member.inSleepingIsland() && in.Bool() {
				owner = &k.islands[member.island].contacts
				break
			}
		}
		owner.pairs = append(owner.pairs, p)
	}
}

func (k *keyframeReader) readRemoved() []listedBody {
	var removed []BodyID
	var id BodyID
	for range k.in.Count("removed bodies", limits.MaxBodies, 1) {
		id = k.readID(id)
		if _, exists := searchListed(k.bodies, id); exists {
			k.in.Fail("body %d is both present and removed", id)
		}
		removed = append(removed, id)
	}
	return withRemoved(k.bodies, slices.Clip(removed))
}

// populate puts the bodies into the world.
func (k *keyframeReader) populate() {
	for i := range k.bodies {
		k.w.addProxy(&k.bodies[i].body)
	}
	for _, b := range k.bodies {
		if b.island == 0 {
			k.w.awake = append(k.w.awake, b.body)
		} else if gathered := k.islands[b.id]; gathered != nil {
			k.w.hashIsland(gathered)
			k.w.addIsland(gathered)
		}
	}
}
