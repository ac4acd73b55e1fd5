package physics

import (
	"cmp"
	"errors"
	"math"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// bodyRecord is all of a state that belongs to one body, except its effort, pairs and joints.
type bodyRecord struct {
	body
	resting  bool
	avatar   optional[avatarState]
	vehicle  optional[vehicleState]
	crush    *crushState // the state's own, or nil
	reaction optional[softReaction]
}

// optional is a value that has no pointers and no padding, and may be absent. It is zero then.
type optional[T any] struct {
	value   T
	present bool
}

func optionalOf[T any](value *T) optional[T] {
	if value == nil {
		return optional[T]{}
	}
	return optional[T]{*value, true}
}

func (o *optional[T]) same(other *optional[T]) bool {
	return o.present == other.present && sameBits(&o.value, &other.value)
}

func (o *optional[T]) orNil() *T {
	if o.present {
		return &o.value
	}
	return nil
}

func (s *state) recordOf(b *body, resting bool) bodyRecord {
	f := &s.features
	r := bodyRecord{body: *b, resting: resting, crush: f.crushes.table.find(b.id)}
	r.force = vec.Vec3{}
	r.torque = vec.Vec3{}
	r.avatar = optionalOf(f.avatars.find(b.id))
	r.avatar.value.setIntent(AvatarIntent{})
	r.vehicle = optionalOf(f.vehicles.find(b.id))
	r.vehicle.value.VehicleIntent = VehicleIntent{}
	if i, found := f.softs.searchReactions(b.id); found {
		r.reaction = optionalOf(&f.softs.reactions[i])
	}
	return r
}

// expect changes a record as [World.applyEffort] would.
func (r *bodyRecord) expect(e *effort) {
	if e.wakes() {
		r.resting = false
		r.stillTicks = 0
	}
	r.avatar.present = r.avatar.present || e.movesAvatar()
	r.vehicle.present = r.vehicle.present || e.drivesVehicle()
}

func (r *bodyRecord) sameFeatures(other *bodyRecord) bool {
	return r.avatar.same(&other.avatar) && r.vehicle.same(&other.vehicle) && r.reaction.same(&other.reaction) &&
		(r.crush == nil) == (other.crush == nil) && (r.crush == nil || sameBits(r.crush, other.crush))
}

// setFeatures gives the features a record's state.
func (w *World) setFeatures(r *bodyRecord) {
	f := &w.features
	f.avatars.set(r.id, r.avatar.orNil())
	f.vehicles.set(r.id, r.vehicle.orNil())
	f.crushes.table.set(r.id, r.crush)
	f.softs.setReaction(r.id, r.reaction.orNil())
}

// recordCoder packs a sequence of records exactly, each against a reference that both sides have.
// What a rebase has rounded takes fewest bits.
type recordCoder struct {
	position, velocity, angularVelocity quantize.Vectors
	rotation                            quantize.Rotations
}

func newRecordCoder() recordCoder {
	var c recordCoder
	c.position.Grid = positionGrid
	c.velocity.Grid = velocityGrid
	c.angularVelocity.Grid = angularVelocityGrid
	c.rotation.Last = smallRotationGrid
	return c
}

// write writes all of a record but its id, definition, label and whether it rests.
func (c *recordCoder) write(out *bitpack.Writer, r, reference *bodyRecord) {
	if !out.Bool(!sameBits(&r.bodyState, &reference.bodyState) || !r.sameFeatures(reference)) {
		return
	}
	writeMotion(out, &c.position, r.pose.Position, reference.pose.Position)
	c.rotation.Write(out, r.pose.Rotation, reference.pose.Rotation, r.def.rotationGrid())
	writeMotion(out, &c.velocity, r.velocity, reference.velocity)
	writeMotion(out, &c.angularVelocity, r.angularVelocity, reference.angularVelocity)
	out.Bool(r.stepped)
	if out.Bool(r.stillTicks != 0) {
		out.Bits(uint64(r.stillTicks), 8)
	}
	sameRest := quantize.Identical(r.remainder, reference.remainder) && r.teleports == reference.teleports && r.steady == reference.steady
	if out.Bool(!sameRest) {
		quantize.WriteVector(out, r.remainder)
		out.Count(int(r.teleports))
		out.Count(int(r.steady.ticks))
		out.Count(int(r.steady.direction))
	}
	if out.Bool(!r.sameFeatures(reference)) {
		r.writeFeatures(out)
	}
}

// read changes a record from the reference that was written against.
func (c *recordCoder) read(in *bitpack.Reader, r *bodyRecord) {
	if !in.Bool() {
		return
	}
	r.pose.Position = readMotion(in, &c.position, r.pose.Position)
	r.pose.Rotation = c.rotation.Read(in, r.pose.Rotation)
	r.velocity = readMotion(in, &c.velocity, r.velocity)
	r.angularVelocity = readMotion(in, &c.angularVelocity, r.angularVelocity)
	r.stepped = in.Bool()
	r.stillTicks = 0
	if in.Bool() {
		r.stillTicks = min(uint8(in.Bits(8)), math.MaxUint8-1)
	}
	if in.Bool() {
		r.remainder = quantize.ReadVector(in)
		r.teleports = uint16(in.Limited("a count of teleports", math.MaxUint16))
		r.steady.ticks = uint8(in.Limited("a count of steady steps", math.MaxUint8-1))
		r.steady.direction = uint8(in.Limited("a direction", maxSteadyDirection))
	}
	if in.Bool() {
		r.readFeatures(in)
	}
}

func writeMotion(out *bitpack.Writer, packer *quantize.Vectors, v, reference vec.Vec3) {
	switch {
	case out.Bool(quantize.Identical(v, reference)):
	case out.Bool(quantize.Identical(v, packer.Grid.Round(v))):
		packer.Write(out, v, reference)
	default:
		writeVectorChange(out, v, reference)
	}
}

func readMotion(in *bitpack.Reader, packer *quantize.Vectors, reference vec.Vec3) vec.Vec3 {
	if same := in.Bool(); same {
		return reference
	}
	if rounded := in.Bool(); rounded {
		return packer.Read(in, reference)
	}
	return readVectorChange(in, reference)
}

func (r *bodyRecord) writeFeatures(out *bitpack.Writer) {
	if out.Bool(r.avatar.present) {
		r.avatar.value.write(out)
	}
	if out.Bool(r.vehicle.present) {
		r.vehicle.value.write(out)
	}
	if out.Bool(r.crush != nil) {
		r.crush.write(out)
	}
	if out.Bool(r.reaction.present) {
		writeFloats(out, &[...]vec.Vec3{r.reaction.value.force, r.reaction.value.torque})
	}
}

func (r *bodyRecord) readFeatures(in *bitpack.Reader) {
	*r = bodyRecord{body: r.body, resting: r.resting}
	var err error
	r.avatar.present = in.Bool()
	if r.avatar.present {
		err = r.avatar.value.read(in)
	}
	r.vehicle.present = in.Bool()
	if r.vehicle.present {
		err = cmp.Or(err, r.vehicle.value.read(in))
	}
	if in.Bool() {
		r.crush = new(crushState)
		err = cmp.Or(err, r.crush.read(in))
	}
	r.reaction.present = in.Bool()
	if r.reaction.present {
		r.reaction.value.body = r.id
		readFloats(in, &r.reaction.value.force)
		readFloats(in, &r.reaction.value.torque)
	}
	if err != nil {
		in.Fail("%w", bodyError(r.id, err))
	}
}

func (r *bodyRecord) check() error {
	listed := listedBody{body: r.body}
	if r.resting {
		listed.island = r.id
	} else if r.def.Motion == Static {
		return bodyError(r.id, errors.New("it is both static and awake"))
	}
	return bodyError(r.id, listed.check())
}

// EntityHash leaves out contacts and joints, where a difference shows in the bodies a step later.
func (w syncWorld) EntityHash(id uint64) uint64 {
	d := &w.digest
	*d = (*d)[:0]
	if kind, own := worldsync.Split(id); kind == worldsync.SoftBody {
		if b := w.features.softs.get(SoftID(own)); b != nil {
			b.addTo(d)
		}
		return d.sum()
	}
	if b, resting := w.lookup(BodyID(id)); b != nil {
		r := w.recordOf(b, resting != nil)
		d.add(r.def.hash + r.label.hash)
		addMemory(d, &r.bodyState)
		addMemory(d, &r.resting)
		addMemory(d, &r.avatar.value)
		addMemory(d, &r.vehicle.value)
	}
	return d.sum()
}
