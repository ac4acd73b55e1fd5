package merge

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// A body that is within these of where it started has only settled.
const (
	settledDistance = 0.05 // m
	settledTurn     = 0.05 // m that a point 1 m away has moved
)

func near(a, b vec.Pose) bool {
	turn := func(axis vec.Vec3) float32 { return a.Rotation.Rotate(axis).Sub(b.Rotation.Rotate(axis)).Len() }
	return a.Position.Sub(b.Position).Len() < settledDistance && turn(vec.Vec3{X: 1}) < settledTurn && turn(vec.Vec3{Y: 1}) < settledTurn
}

func poseOf(def *physics.BodyDef) vec.Pose {
	return vec.Pose{Position: def.Position, Rotation: def.Rotation}
}

func (m *merger) mergeBodies() error {
	for body := range m.old.Bodies() {
		if exists(m.new, body.ID) {
			continue
		}
		m.report.remove(bodyTitle(m.old, body.ID))
		_ = m.world.Remove(body.ID) // it may be gone already
	}
	for body := range m.new.Bodies() {
		if err := m.mergeBody(body.ID); err != nil {
			return fmt.Errorf("%s: %w", bodyTitle(m.new, body.ID), err)
		}
	}
	return nil
}

func (m *merger) mergeBody(id physics.BodyID) error {
	edited, _ := m.new.Def(id)
	old, existed := m.old.Def(id)
	saved, present := m.world.Def(id)
	switch {
	case !existed:
		m.report.Added = append(m.report.Added, bodyTitle(m.new, id))
		return m.addBody(id)
	case same(old, edited):
		return nil
	case !present && onlyNumbersDiffer(old, edited):
		return nil
	case !present:
		return m.restoreBody(id)
	}

	merged := saved
	c := m.mergeDef(old, edited, &merged)
	// What stops being dynamic would otherwise stay for good wherever it happened to be.
	if !same(poseOf(&old), poseOf(&edited)) || old.Motion != edited.Motion && edited.Motion != physics.Dynamic {
		c.add("pose", !near(poseOf(&saved), poseOf(&old)) && !near(poseOf(&saved), poseOf(&edited)))
		place(&merged, &edited)
		m.placed[id] = true
	}
	if !onlyNumbersDiffer(old, edited) {
		m.report.note(bodyTitle(m.new, id), c)
	}
	m.reshaped[id] = m.placed[id] || !same(collider(&saved), collider(&merged))
	m.grown[id] = !same(saved.Shape, merged.Shape)
	if err := m.world.Edit(id, func(def *physics.BodyDef) { *def = merged }); err != nil {
		return err
	}
	if old.Asleep && !edited.Asleep {
		return m.world.Wake(id)
	}
	return nil
}

// onlyNumbersDiffer reports whether a body differs only by what the importer derives from its place in the file.
func onlyNumbersDiffer(old, edited physics.BodyDef) bool {
	old.Name = ownName(old.Name)
	old.Look.Model = edited.Look.Model
	edited.Name = ownName(edited.Name)
	return same(old, edited)
}

// collider holds what decides where a body is solid, but for its pose.
func collider(def *physics.BodyDef) physics.BodyDef {
	return physics.BodyDef{Shape: def.Shape, Sensor: def.Sensor, Filter: def.Filter, OneWay: def.OneWay, Motion: def.Motion}
}

func place(def, authored *physics.BodyDef) {
	def.Position, def.Rotation = authored.Position, authored.Rotation
	def.Velocity, def.AngularVelocity = authored.Velocity, authored.AngularVelocity
	if def.Motion == physics.Static {
		def.Velocity, def.AngularVelocity = vec.Vec3{}, vec.Vec3{}
	}
}

// mergeDef merges all but the pose.
func (m *merger) mergeDef(old, edited physics.BodyDef, saved *physics.BodyDef) changes {
	before, oldForces, newForces := *saved, old.Forces, edited.Forces
	edited.Position = old.Position
	edited.Rotation = old.Rotation
	edited.Asleep = old.Asleep
	edited.Forces = oldForces
	c := mergeFields(old, edited, saved)

	// A mass that was set in play would hide the author's new density.
	if old.Density != edited.Density && saved.Mass != edited.Mass {
		c.add("mass", true)
		saved.Mass = edited.Mass
	}
	saved.Forces = mergeList(&c, "forces", oldForces, newForces, saved.Forces, func(f physics.Force) string { return f.Name })
	for i, force := range saved.Forces {
		isNew := func(f physics.Force) bool { return same(f, force) }
		if slices.ContainsFunc(newForces, isNew) && !slices.ContainsFunc(oldForces, isNew) {
			saved.Forces[i] = m.startingNow(force)
		}
	}
	if saved.Motion == physics.Static {
		saved.Velocity, saved.AngularVelocity = vec.Vec3{}, vec.Vec3{}
	}
	if saved.Check() != nil { // the two sides' changes do not go together
		c.add("every property", true)
		*saved = edited
		saved.Position = before.Position
		saved.Rotation = before.Rotation
		saved.Forces = newForces
	}
	return c
}

// startingNow gives a scene's force, whose end counts from tick 0, the same time to act from the present.
func (m *merger) startingNow(force physics.Force) physics.Force {
	if force.Until != 0 {
		force.Until += m.world.Tick()
	}
	return force
}

func (m *merger) addBody(id physics.BodyID) error {
	def, _ := m.new.Def(id)
	for i, force := range def.Forces {
		def.Forces[i] = m.startingNow(force)
	}
	m.placed[id] = true
	m.reshaped[id] = true
	return editorOf(m.world).AddBody(id, def)
}

// restoreBody brings back a body that was removed in play, if it was.
func (m *merger) restoreBody(id physics.BodyID) error {
	if id == 0 || exists(m.world, id) {
		return nil
	}
	m.report.override("the removal of " + bodyTitle(m.new, id))
	m.restored[id] = true
	return m.addBody(id)
}

// resetPose places a body as the new scene does, and reports false if that was already done or cannot be.
func (m *merger) resetPose(id physics.BodyID) (bool, error) {
	authored, inScene := m.new.Def(id)
	pose, present := m.world.Pose(id)
	if !inScene || !present || m.placed[id] {
		return false, nil
	}
	if !near(pose, poseOf(&authored)) {
		m.report.override("the pose of " + bodyTitle(m.new, id))
	}
	m.placed[id] = true
	m.reshaped[id] = true
	return true, m.world.Edit(id, func(def *physics.BodyDef) { place(def, &authored) })
}

// mergeCopies keeps the models of copied bodies consistent with their colliders. A copy of a scene's body names the same model, which may
// now have another name, or show another shape. A copy that has lost its model is drawn as its shape.
func (m *merger) mergeCopies() error {
	type look struct {
		model string
		shape uint64
	}
	lookOf := func(body physics.Body) look { return look{body.Look.Model, body.Shape.Hash()} }
	models, inUse := map[look]string{}, map[string]bool{}
	for body := range m.new.Bodies() {
		inUse[body.Look.Model] = true
	}
	for old := range m.old.Bodies() {
		edited, kept := m.new.Body(old.ID)
		_, decided := models[lookOf(old)]
		switch {
		case old.Look.Model == "":
		case kept && edited.Shape.Hash() == old.Shape.Hash() && (!decided || models[lookOf(old)] != old.Look.Model):
			models[lookOf(old)] = edited.Look.Model
		case !decided && inUse[old.Look.Model]:
			models[lookOf(old)] = ""
		}
	}
	for body := range m.world.Bodies() {
		model, changed := models[lookOf(body)]
		if !changed || model == body.Look.Model || exists(m.new, body.ID) {
			continue
		}
		if err := m.world.Edit(body.ID, func(def *physics.BodyDef) { def.Look.Model = model }); err != nil {
			return fmt.Errorf("%s: %w", bodyTitle(m.world, body.ID), err)
		}
	}
	return nil
}
