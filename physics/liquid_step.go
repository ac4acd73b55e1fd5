package physics

import (
	"cmp"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

const (
	// Below this speed, in m/s, drag falls in proportion to speed and not to its
	// square, so that bodies come to rest.
	minDragSpeed = 1
	// A floating body loses its bobbing to the waves that it would make, at this
	// share of critical damping.
	waveDamping = 0.25
	// maxRate, in 1/s, stops anything within a step, and keeps products finite.
	maxRate = 1e7
)

// applyLiquids adds buoyancy and drag to the solver's problem.
func (w *World) applyLiquids() {
	for p := range w.sensorPairs {
		liquidBody, index := w.splitSensorPair(p)
		if liquidBody.def.Liquid == nil || index == solver.Static {
			continue
		}
		b := &w.awake[index]
		if under := measureSubmersion(b, liquidBody); under.fraction > 0 {
			f := submergedBody{&w.problem.Bodies[index], b.def, under, liquidBody.def.Liquid, liquidBody.current(), w.settings.timeStep}
			weight := w.settings.gravity.Scale(b.def.gravityScale)
			f.applyBuoyancy(weight)
			if b.def.avatar == nil { // a swimmer's velocity controller acts as its drag
				f.applyDrag(weight)
			}
			f.compensateDamping(weight)
			if b.isDrifting() {
				b.stillTicks = 0
			}
		}
	}
}

// submergedBody is a dynamic body in one liquid, for one step.
//
// Whatever grows with velocity goes through the solver's damping, which is
// implicit. So no liquid is too thick and no body too light.
type submergedBody struct {
	*solver.Body
	def *definition
	submersion
	liquid  *Liquid
	current vec.Vec3
	dt      float32
}

// applyBuoyancy adds the buoyant force, given the acceleration of the body's weight.
func (f *submergedBody) applyBuoyancy(weight vec.Vec3) {
	density := f.liquid.density()
	if f.def.avatar != nil {
		density = float32(density * f.def.buoyantFraction())
	}
	displaced := float32(f.displaced * density)
	lift := limitVector(weight.Scale(-displaced), limits.MaxForce)
	f.Force, f.Torque = f.Force.Add(lift), f.Torque.Add(f.arm.Cross(lift))
	limitAcceleration(f.Body)

	// Buoyancy is a spring whose force is constant through the step. Damping of ω²·dt takes back the
	// energy that this would add. A plate rocks as fast as it bobs.
	bobSq := clampRate(float32(float32(density*weight.Len()) * float32(f.waterline*f.InverseMass)))
	swingSq := clampRate(float32(float32(lift.Len()*f.arm.Len()) * f.meanInverseInertia()))
	bob := float32(2*waveDamping*vec.Sqrt(bobSq)) + float32(bobSq*f.dt)
	rock := bob + float32(swingSq*f.dt)

	// Slow it across the surface alone, so that a boat is free to sail and turn.
	// Only a spring too stiff for that needs damping in all directions.
	lost := func(rate float32) float32 { return 1 - float32(1/(1+float32(rate*f.dt))) }
	f.Velocity = f.Velocity.AddScaled(f.up, float32(f.current.Sub(f.Velocity).Dot(f.up)*lost(bob)))
	tilting := f.AngularVelocity.AddScaled(f.up, -f.AngularVelocity.Dot(f.up))
	f.AngularVelocity = f.AngularVelocity.AddScaled(tilting, -lost(rock))
	mild := float32(0.5 / f.dt)
	f.dampTowardCurrent(vec.Max(bob-mild, 0))
	f.AngularDamping += vec.Max(rock-mild, 0)
}

// applyDrag adds the pressure and the viscous drag on the part that is under.
func (f *submergedBody) applyDrag(weight vec.Vec3) {
	g := f.def.geometry
	pressure := float32(float32(0.5*f.liquid.density()) * float32(cmp.Or(f.liquid.Drag, 1)*f.fraction))
	viscosity := float32(f.liquid.Viscosity * f.fraction)
	radius := vec.Exp(float32(vec.Log(float32(g.Mass().Volume*(0.75/vec.Pi))) / 3)) // of a ball of the same volume

	// The speed that counts is the one that the step will end with.
	slip := f.Velocity.Sub(f.current)
	free := slip.AddScaled(weight.AddScaled(f.Force, f.InverseMass), f.dt)
	heading := cmp.Or(slip.Unit(), free.Unit(), f.up)
	perSpeed := clampRate(float32(float32(pressure*g.ProjectedArea(f.Rotation.Unrotate(heading))) * f.InverseMass))
	viscous := clampRate(float32(float32(6*vec.Pi*viscosity) * float32(radius*f.InverseMass)))
	linear := clampRate(viscous + float32(perSpeed*f.endSpeed(free.Len(), perSpeed, viscous)))
	f.dampTowardCurrent(linear)
	force := slip.Scale(float32(float32(-linear*f.def.mass) / (1 + float32(linear*f.dt))))
	f.Torque = f.Torque.Add(f.arm.Cross(force))

	// Rotation moves the outline through the liquid, at up to the body's outer radius. For a plate, the
	// torque is about a quarter of what it would be if all were that far out.
	reach := f.def.outerRadius
	axis := f.Rotation.Unrotate(cmp.Or(f.AngularVelocity.Unit(), f.up))
	side := axis.Perpendicular()
	outline := float32(0.125 * (g.ProjectedArea(side) + g.ProjectedArea(axis.Cross(side))))
	rim := vec.Max(float32(f.AngularVelocity.Len()*reach), minDragSpeed)
	resistance := float32(float32(pressure*outline)*float32(float32(reach*reach)*rim)) +
		float32(float32(8*vec.Pi*viscosity)*float32(float32(radius*radius)*radius))
	f.AngularDamping += clampRate(float32(resistance * f.InverseInertia.Apply(axis).Dot(axis)))
}

// compensateDamping makes up for the solver damping what forces add in a substep,
// but not what contacts and joints add, which would float a loaded raft too low.
// It scales forces and damping alike, so terminal speeds stay as they are.
func (f *submergedBody) compensateDamping(weight vec.Vec3) {
	factor := func(added float32) float32 {
		return float32(1 / (1 - vec.Min(float32(added*float32(f.dt/solver.Substeps)), 0.5)))
	}
	linear := factor(f.LinearDamping - f.def.LinearDamping)
	angular := factor(f.AngularDamping - f.def.AngularDamping)
	f.Force = f.Force.Scale(linear).AddScaled(weight, float32((linear-1)*f.def.mass))
	f.Torque = f.Torque.Scale(angular)
	f.LinearDamping = float32(f.LinearDamping * linear)
	f.AngularDamping = float32(f.AngularDamping * angular)
	limitAcceleration(f.Body)
}

// endSpeed solves v·(1 + dt·(viscous + perSpeed·v)) = free for v.
func (f *submergedBody) endSpeed(free, perSpeed, viscous float32) float32 {
	half := float32(0.5 * (1 + float32(f.dt*viscous)))
	speed := float32(free / (half + vec.Sqrt(float32(half*half)+float32(float32(f.dt*perSpeed)*free))))
	return vec.Max(speed, minDragSpeed)
}

func (f *submergedBody) dampTowardCurrent(rate float32) {
	f.LinearDamping += rate
	f.Force = f.Force.AddScaled(f.current, float32(rate*f.def.mass))
}

// meanInverseInertia returns the mean of the body's inverse moments of inertia.
func (f *submergedBody) meanInverseInertia() float32 {
	m := &f.InverseInertia
	return float32((m.X.X + m.Y.Y + m.Z.Z) / 3)
}

// clampRate limits a damping rate to the useful range. NaN, from zero times an overflow, gives 0.
func clampRate(x float32) float32 { return vec.Clamp(x, 0, maxRate) }
