package merge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// These are in metres.
const (
	// contactDepth is the overlap that counts as a contact, which the solver resolves.
	contactDepth = 0.03
	// farthestMove bounds the search for free space, and rayLength that for ground.
	farthestMove = 500
	rayLength    = limits.MaxCoordinate
	// rayStep takes a ray past the surface that it has just hit.
	rayStep = 0.005
)

// maxCrossings bounds the surfaces of one mesh that a ray counts.
const maxCrossings = 64

// depenetrator takes dynamic bodies out of what a merge has put in their place.
type depenetrator struct {
	*merger
	up       vec.Vec3
	sideways [4]vec.Vec3
	joined   map[physics.BodyID][]physics.BodyID
	exempt   map[physics.BodyID][]physics.BodyID // by filter joints
	waiting  map[physics.BodyID]bool             // they make way for those below them, and so are no obstacle yet
}

// clearOverlaps moves each body that now lies inside something to the nearest free space. It also counts those that have lost their ground.
func (m *merger) clearOverlaps() error {
	v := depenetrator{merger: m, joined: map[physics.BodyID][]physics.BodyID{}, waiting: map[physics.BodyID]bool{}}
	v.up = cmp.Or(m.world.Settings().Gravity.Scale(-1).Unit(), vec.Vec3{Y: 1})
	turn := vec.Between(vec.Vec3{Y: 1}, v.up)
	for i, axis := range [...]vec.Vec3{{X: 1}, {X: -1}, {Z: 1}, {Z: -1}} {
		v.sideways[i] = turn.Rotate(axis)
	}
	v.exempt = map[physics.BodyID][]physics.BodyID{}
	for joint := range m.world.Joints() {
		if def, _ := m.world.JointDef(joint.ID); !def.Constrains() {
			v.exempt[joint.A] = append(v.exempt[joint.A], joint.B)
			v.exempt[joint.B] = append(v.exempt[joint.B], joint.A)
			continue
		}
		v.joined[joint.A] = append(v.joined[joint.A], joint.B)
		v.joined[joint.B] = append(v.joined[joint.B], joint.A)
	}
	var bodies []physics.Body
	for body := range m.world.Bodies() {
		if body.Motion == physics.Dynamic && !body.Sensor && !m.placed[body.ID] {
			bodies = append(bodies, body)
			v.waiting[body.ID] = true
		}
	}
	slices.SortStableFunc(bodies, func(a, b physics.Body) int { return cmp.Compare(a.Center.Dot(v.up), b.Center.Dot(v.up)) })
	for _, body := range bodies {
		if !v.waiting[body.ID] {
			continue
		}
		if err := v.free(body.ID); err != nil {
			return fmt.Errorf("%s: %w", bodyTitle(m.world, body.ID), err)
		}
	}
	return nil
}

func (v *depenetrator) free(id physics.BodyID) error {
	delete(v.waiting, id)
	body, _ := v.world.Body(id)
	lift, falls := v.underground(body)
	inTheWay := func(other physics.BodyID) bool {
		return (v.reshaped[other] || v.grown[id]) && !v.waiting[other] && !slices.Contains(v.joined[id], other)
	}
	if lift == 0 && !v.stuck(id, vec.Vec3{}, inTheWay) {
		if falls {
			v.report.Discarded++
		}
		return nil
	}
	assembly, movable := v.assembly(id)
	if !movable {
		return nil // its joints hold it, so the solver must push it out
	}
	offset, found := v.freeSpace(assembly, v.up.Scale(lift))
	if !found {
		return nil
	}
	for _, member := range assembly {
		pose, _ := v.world.Pose(member)
		pose.Position = pose.Position.Add(offset)
		if err := v.world.Teleport(member, pose); err != nil {
			return err
		}
		delete(v.waiting, member)
		v.reshaped[member] = true
		v.report.Moved = append(v.report.Moved, bodyTitle(v.world, member))
	}
	return nil
}

// assembly returns a body with all that joints connect it to, and whether all of those may be moved.
func (v *depenetrator) assembly(id physics.BodyID) (members []physics.BodyID, movable bool) {
	members = []physics.BodyID{id}
	seen := map[physics.BodyID]bool{id: true}
	for i := 0; i < len(members); i++ {
		for _, other := range v.joined[members[i]] {
			body, found := v.world.Body(other)
			if !found || body.Motion != physics.Dynamic || v.placed[other] {
				return nil, false
			}
			if !seen[other] {
				seen[other] = true
				members = append(members, other)
			}
		}
	}
	return members, true
}

// freeSpace searches upward and sideways from an offset, in growing steps.
func (v *depenetrator) freeSpace(members []physics.BodyID, from vec.Vec3) (vec.Vec3, bool) {
	obstacle := func(other physics.BodyID) bool { return !v.waiting[other] && !slices.Contains(members, other) }
	fixed := func(other physics.BodyID) bool {
		body, _ := v.world.Body(other)
		return body.Motion != physics.Dynamic
	}
	for reach := float32(0); reach < farthestMove; reach += vec.Max(contactDepth, float32(reach/16)) {
		for _, direction := range append([]vec.Vec3{v.up}, v.sideways[:]...) {
			offset := from.AddScaled(direction, reach).AddScaled(v.up, contactDepth)
			blocked := func(id physics.BodyID) bool {
				return v.overlaps(id, offset, fixed) || v.stuck(id, offset, obstacle)
			}
			if !slices.ContainsFunc(members, blocked) {
				return offset, true
			}
		}
	}
	return vec.Vec3{}, false
}

// stuck reports whether a body is deeper in something than a contact would leave it.
func (v *depenetrator) stuck(id physics.BodyID, offset vec.Vec3, accept func(physics.BodyID) bool) bool {
	if v.enclosed(id, offset, accept) {
		return true
	}
	steps := [...]float32{0, contactDepth, -contactDepth}
	for _, y := range steps {
		for _, x := range steps {
			for _, z := range steps {
				if !v.overlaps(id, offset.Add(vec.XYZ(x, y, z)), accept) {
					return false
				}
			}
		}
	}
	return true
}

func (v *depenetrator) query(id physics.BodyID, accept func(physics.BodyID) bool) physics.Query {
	def, _ := v.world.Def(id)
	return physics.Query{Filter: def.Filter, Ignore: id, Accept: accept}
}

func (v *depenetrator) overlaps(id physics.BodyID, offset vec.Vec3, accept func(physics.BodyID) bool) bool {
	body, _ := v.world.Body(id)
	pose := vec.Pose{Position: body.Position.Add(offset), Rotation: body.Rotation}
	found, err := v.world.AppendOverlaps(nil, body.Shape, pose, v.query(id, accept))
	solid := func(other physics.BodyID) bool { return !v.mayOverlap(id, other) }
	return err != nil || slices.ContainsFunc(found, solid) // it fails outside the world
}

// mayOverlap reports whether a filter joint or a one-way surface lets a body be inside another.
func (v *depenetrator) mayOverlap(id, other physics.BodyID) bool {
	def, _ := v.world.Def(other)
	return def.OneWay != vec.Vec3{} || slices.Contains(v.exempt[id], other)
}

// enclosed reports whether a mesh has closed round a body. A mesh is hollow, so the two need not overlap.
func (v *depenetrator) enclosed(id physics.BodyID, offset vec.Vec3, accept func(physics.BodyID) bool) bool {
	body, _ := v.world.Body(id)
	changedMesh := v.query(id, func(other physics.BodyID) bool { return v.reshaped[other] && accept(other) })
	return v.insideMesh(v.world, body.Center.Add(offset), changedMesh) && !v.insideMesh(v.before, body.Center, v.query(id, nil))
}

// insideMesh reports whether rays from a point, upward and to each side, all cross meshes an odd number of times.
func (v *depenetrator) insideMesh(w *physics.World, point vec.Vec3, q physics.Query) bool {
	for _, direction := range append([]vec.Vec3{v.up}, v.sideways[:]...) {
		crossings, from := 0, point
		for range maxCrossings {
			hit, _ := w.CastRay(from, direction.Scale(farthestMove), q) // outside the world it is a miss
			if hit.Body == 0 {
				break
			}
			if isMesh(w, hit) {
				crossings++
			}
			from = hit.Point.AddScaled(direction, rayStep)
		}
		if crossings%2 == 0 {
			return false
		}
	}
	return true
}

func isMesh(w *physics.World, hit physics.Hit) bool {
	body, _ := w.Body(hit.Body)
	if parts := body.Shape.Parts(); hit.Part < len(parts) {
		return parts[hit.Part].Shape.Kind() == shape.KindMesh
	}
	return body.Shape.Kind() == shape.KindMesh
}

// underground finds whether a body had ground below it, and now has none. If that has risen over it, lift says by how much.
func (v *depenetrator) underground(body physics.Body) (lift float32, falls bool) {
	cast := func(w *physics.World, direction vec.Vec3, accept func(physics.BodyID) bool) physics.Hit {
		ground := func(other physics.BodyID) bool {
			b, _ := w.Body(other)
			return b.Motion != physics.Dynamic && accept(other)
		}
		hit, _ := w.CastRay(body.Center, direction.Scale(rayLength), v.query(body.ID, ground)) // outside the world it is a miss
		return hit
	}
	anything := func(physics.BodyID) bool { return true }
	down := v.up.Scale(-1)
	if cast(v.world, down, anything).Body != 0 || cast(v.before, down, anything).Body == 0 {
		return 0, false
	}
	above := cast(v.world, v.up, func(other physics.BodyID) bool { return v.reshaped[other] })
	if above.Body == 0 {
		return 0, true
	}
	// What was over it before is a roof, not the ground.
	if roof := cast(v.before, v.up, anything); roof.Body != 0 && roof.Point.Sub(above.Point).Len() < contactDepth {
		return 0, true
	}
	return above.Point.Sub(body.Center).Dot(v.up) + contactDepth, false
}
