package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// stroke is a bat that turns about Y at the origin, and a ball that waits for it.
type stroke struct {
	rate                      int
	hinged                    bool
	length, thickness, radius float32
	spin, angle, reach        float32 // the bat meets the ball when it has turned by the angle, this far out
	restitution               float32
	massRatio                 float32 // of a hinged bat to the ball
}

// play returns the ball's velocity after the stroke, and what a rigid impact gives.
func (s stroke) play(t *testing.T) (got, want vec.Vec3) {
	t.Helper()
	material := &shape.Material{Restitution: s.restitution}
	bat := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(2*s.length, s.thickness, s.thickness)), AngularVelocity: vec.XYZ(0, s.spin, 0), Material: material}
	turned := vec.AxisAngle(vec.XYZ(0, 1, 0), s.angle)
	target := physics.BodyDef{Shape: shape.Sphere(s.radius), Position: turned.Rotate(vec.XYZ(s.reach, 0, -s.radius-s.thickness/2)), Mass: 1, Material: material}
	speed := (1 + s.restitution) * s.spin * s.reach
	if s.hinged {
		bat.Motion, bat.Shape, bat.Mass = physics.Dynamic, shape.Box(vec.XYZ(s.length, s.thickness, s.thickness)), s.massRatio
		bat.Position, bat.Velocity = vec.XYZ(s.length/2, 0, 0), vec.XYZ(0, 0, -s.spin*s.length/2)
		speed /= 1 + s.reach*s.reach/(s.massRatio*(s.length*s.length/3+s.thickness*s.thickness/12))
	}
	w := newWorld(t, physics.Settings{TickRate: s.rate, Gravity: &vec.Vec3{}}, bat, target)
	if s.hinged {
		_, err := w.AddJoint(physics.HingeJoint(0, 1, vec.Vec3{}, vec.XYZ(0, 1, 0)))
		must(t, err)
	}
	spin := s.spin
	for range int((s.angle+1.2)/s.spin*float32(s.rate)) + 1 {
		if isStill := body(t, w, 2).Velocity == (vec.Vec3{}); isStill { // a joint takes a little speed from a fast bat
			spin = body(t, w, 1).AngularVelocity.Y
		}
		w.Step()
	}
	return body(t, w, 2).Velocity, turned.Rotate(vec.XYZ(0, 0, -speed*spin/s.spin))
}

func (s stroke) check(t *testing.T, share, degrees float32) {
	t.Helper()
	got, want := s.play(t)
	angle := vec.Atan2(got.Cross(want).Len(), got.Dot(want)) * 180 / vec.Pi
	off := got.Len()/want.Len() - 1
	if !(vec.Abs(off) <= share && angle <= degrees) {
		t.Errorf("%+.3v: the ball leaves at %.4v, want %.4v: off by %.1f%% and %.1f degrees", s, got, want, 100*off, angle)
	}
}

func TestFastBatSendsTheBallAlongItsNormal(t *testing.T) {
	for _, spin := range []float32{10, 20, 30} {
		for phase := range 5 {
			s := stroke{rate: 60, length: 1, thickness: 0.05, radius: 0.037, spin: spin, angle: 1.0225 + float32(phase)*spin/300, reach: 0.8, restitution: 0.5, massRatio: 6}
			s.check(t, 0.01, 1)
			s.hinged = true
			s.check(t, 0.02, 1)
		}
	}
}

func TestBatsOfAnySize(t *testing.T) {
	// In these the impact comes just before or after the end of a step.
	for _, seed := range seedsAnd(737, 1657, 1738, 1868, 2574) {
		random := rand.New(rand.NewPCG(seed, 20))
		s := stroke{rate: int(drawScale(random, 30, 201)), hinged: seed%2 == 1, length: drawScale(random, 0.07, 10), massRatio: drawScale(random, 3, 100)}
		s.thickness, s.radius = s.length*drawScale(random, 0.03, 0.1), s.length*drawScale(random, 0.03, 0.15)
		s.reach, s.restitution = s.length*(0.8+0.15*random.Float32()), 0.5+0.5*random.Float32()
		s.spin = min(drawScale(random, 3, 30)/s.reach, 3*float32(s.rate)) // a body turns by at most π in a step
		s.angle = 0.3 + random.Float32()
		if s.spin*s.reach > 1.5 { // a slower impact does not bounce
			s.check(t, 0.02, 2)
		}
	}
}

func TestBatMissesABallPastItsTip(t *testing.T) {
	for phase := range 10 {
		bat := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(2, 0.05, 0.05)), AngularVelocity: vec.XYZ(0, 30, 0)}
		place := vec.AxisAngle(vec.XYZ(0, 1, 0), 1+0.05*float32(phase)).Rotate(vec.XYZ(1.042, 0, 0))
		w := newWorld(t, weightless, bat, physics.BodyDef{Shape: shape.Sphere(0.037), Position: place})
		run(w, 0.2)
		near(t, "the ball", body(t, w, 2).Position, place, 0)
	}
}
