package gltf

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// godotStiffness is the most that Godot writes for a limit. It tunes Godot's solver, and is not in N/m.
const godotStiffness = 1

func (im *importer) makeJoints() {
	for i := range im.nodes {
		if n, s := &im.nodes[i], &im.states[i]; s.joint != nil && im.err == nil {
			im.makeJoint(n, s)
		}
	}
}

func (im *importer) makeJoint(n *node, s *nodeState) {
	v := s.joint
	im.noteUnknownKeys(v, "connectedNode joint jointLimits enableCollision constraints nodeA nodeB")
	joint := physics.JointDef{Name: n.name, Collide: v.get("enableCollision").flag()}
	a, b, atB := n, (*node)(nil), s.world
	if constraints := v.get("constraints"); constraints != nil {
		a, b = im.node(v.require("nodeA")), im.node(v.require("nodeB"))
		im.readConstraints(constraints, s.world, &joint)
	} else {
		b = im.node(v.require("connectedNode"))
		if b != nil {
			atB = im.states[b.index].world
			im.readLimitsAndDrives(v, s, &joint)
		}
	}
	if im.err != nil {
		return
	}
	joint.A, joint.FrameA = im.anchor(a, s.world)
	joint.B, joint.FrameB = im.anchor(b, atB)
	if joint.A == joint.B || !im.isDynamic(joint.A) && !im.isDynamic(joint.B) {
		im.notes.add(v, "a joint that does not hold a dynamic body to another is left out")
		return
	}
	v.check(joint.Check())
	im.level.Joints = append(im.level.Joints, joint)
}

// anchor returns the body that carries a node, or 0 for the world, and a frame as seen from it.
func (im *importer) anchor(n *node, at frame) (physics.BodyID, vec.Pose) {
	if d := im.states[n.index].body; d != nil && d.id != 0 {
		return d.id, at.within(im.pose(d)).Pose
	}
	return 0, at.Pose
}

func (im *importer) isDynamic(id physics.BodyID) bool {
	return id != 0 && im.level.Bodies[id-1].Motion == physics.Dynamic
}

func (im *importer) readLimitsAndDrives(v *value, s *nodeState, joint *physics.JointDef) {
	list, index := im.table(false, "physicsJoints", "physicsJointLimits"), v.get("joint", "jointLimits")
	if s.omi {
		list = im.root.extension(omiJoint).get("physicsJoints")
	}
	if index == nil {
		v.require("joint")
	}
	ranges := index.pick(list, "physics joints")
	var drives *value
	if is[object](ranges) { // in the first draft it is the list itself
		im.noteUnknownKeys(ranges, "limits drives")
		ranges, drives = ranges.get("limits"), ranges.get("drives")
	}
	if ranges.len()+drives.len() > 4*limits.MaxJointRules {
		index.fail("has %d limits and drives, but the most is %d", ranges.len()+drives.len(), limits.MaxJointRules)
		return
	}
	for _, limit := range ranges.items() {
		im.noteUnknownKeys(limit, "linearAxes angularAxes min max stiffness damping springConstant springDamping")
		for _, axes := range readAxes(limit) {
			im.addLimit(joint, limit, s.omi, s.world, physics.Limit{Axes: axes, Min: limit.get("min").number(-infinity), Max: limit.get("max").number(infinity)})
		}
	}
	for _, drive := range drives.items() {
		im.addDrive(joint, drive, s.world)
	}
}

// readConstraints reads a draft of OMI_physics_joint, in which each axis is separate, and its last constraint wins.
func (im *importer) readConstraints(indices *value, at frame, joint *physics.JointDef) {
	var done physics.Axes
	for _, index := range slices.Backward(indices.items()) {
		v := index.pick(im.root.extension(omiJoint).get("constraints"), "constraints")
		for _, axes := range readAxes(v) {
			for axis := physics.LinearX; axis <= physics.AngularZ; axis <<= 1 {
				if axes&^done&axis != 0 {
					im.addLimit(joint, v, true, at, physics.Limit{Axes: axis, Min: v.get("lowerLimit").number(0), Max: v.get("upperLimit").number(0)})
				}
			}
			done |= axes
		}
	}
}

// readAxes returns a limit's linear axes and its angular ones, each if it has any.
func readAxes(limit *value) (sets []physics.Axes) {
	for i, key := range [...]string{"linearAxes", "angularAxes"} {
		var set physics.Axes
		for _, axis := range limit.get(key).items() {
			set |= readAxis(axis) << (3 * i)
		}
		if set != 0 {
			sets = append(sets, set)
		}
	}
	return sets
}

func readAxis(v *value) physics.Axes {
	axis := v.integer(0)
	if axis > 2 {
		v.fail("is %d, but an axis is 0, 1 or 2", axis)
	}
	return physics.LinearX << (axis % 3)
}

// factor converts a measure on some axes of a node to one in its body: a mirror reverses it, and a length has a scale.
func (im *importer) factor(axes physics.Axes, at frame) float32 {
	linear, angular := at.signs().Scale(im.Scale), at.angularSigns()
	for i, factor := range [...]float32{linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z} {
		if axes == physics.LinearX<<i {
			return factor
		}
	}
	if axes&physics.LinearAxes != 0 {
		return im.Scale
	}
	return 1
}

func (im *importer) addLimit(joint *physics.JointDef, v *value, omi bool, at frame, limit physics.Limit) {
	if limit.Min > limit.Max {
		im.notes.add(v, "a limit whose min is above its max leaves the axis free")
		return
	}
	factor := im.factor(limit.Axes, at)
	limit.Min, limit.Max = float32(limit.Min*factor)+0, float32(limit.Max*factor)+0
	if factor < 0 {
		limit.Min, limit.Max = limit.Max, limit.Min
	}
	stiffness := v.get("stiffness", "springConstant").number(-1)
	if rigid := stiffness < 0 || stiffness > limits.MaxForce || omi && stiffness <= godotStiffness; !rigid {
		limit.Stiffness, limit.Damping = stiffness, vec.Clamp(v.get("damping", "springDamping").number(0), 0, limits.MaxForce)
		if limit.Stiffness == 0 && limit.Damping == 0 {
			im.notes.add(v, "a limit with a stiffness of 0 holds nothing")
			return
		}
	}
	joint.Limits = append(joint.Limits, limit)
}

func (im *importer) addDrive(joint *physics.JointDef, v *value, at frame) {
	im.noteUnknownKeys(v, "type mode axis positionTarget velocityTarget stiffness damping maxForce")
	axis := readAxis(v.require("axis")) << (3 * max(v.require("type").choice("linear", "angular"), 0))
	force := func(key string) float32 { return vec.Clamp(v.get(key).number(0), 0, limits.MaxForce) }
	factor := im.factor(axis, at)
	drive := physics.Drive{
		Axis: axis, Acceleration: v.get("mode").choice("force", "acceleration") == 1,
		Position: float32(v.get("positionTarget").number(0) * factor), Velocity: float32(v.get("velocityTarget").number(0) * factor),
		Stiffness: force("stiffness"), Damping: force("damping"), MaxForce: force("maxForce"),
	}
	if cmp.Or(drive.Stiffness, drive.Damping) == 0 || v.get("maxForce").number(1) == 0 {
		im.notes.add(v, "a drive with no stiffness and no damping, or a maxForce of 0, does nothing")
		return
	}
	joint.Drives = append(joint.Drives, drive)
}
