package physics_test

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var perfectlyElastic = &shape.Material{Restitution: 1}

// passBlow throws the first bodies of a row at the rest. It returns the worst error in their speeds, as a
// share of the throw.
func passBlow(t *testing.T, rate int, s *shape.Shape, count, strikers int, gap, speed float32) (worst float32) {
	t.Helper()
	pitch := s.Size().X + gap
	w := newWorld(t, physics.Settings{TickRate: rate, Gravity: &vec.Vec3{}})
	for i := range count {
		def := physics.BodyDef{Shape: s, Position: xAxis.Scale(float32(i) * pitch), Material: perfectlyElastic}
		if i < strikers {
			def.Position.X -= 0.1234 * speed
			def.Velocity.X = speed
		}
		add(t, w, def)
	}
	seconds := 0.4 + float32(count)*gap/speed
	run(w, seconds)
	for i := range count {
		b, want := body(t, w, physics.BodyID(i+1)), xAxis.Scale(speed)
		if i < count-strikers {
			want = vec.Vec3{}
			near(t, fmt.Sprint("where body ", b.ID, " stops"), b.Position, xAxis.Scale(float32(i)*pitch+float32(strikers)*gap), 0.2*pitch+b.Velocity.Len()*seconds)
		}
		worst = max(worst, b.Velocity.Sub(want).Len()/speed)
	}
	return worst
}

func TestClosedFormBlowAlongARow(t *testing.T) {
	var worst float32
	for _, gap := range []float32{0, 0.001} {
		for strikers := 1; strikers <= 3; strikers++ {
			worst = max(worst, passBlow(t, 60, shape.Sphere(0.0286), 5, strikers, gap, 2))
		}
	}
	for _, speed := range []float32{2, 10} {
		worst = max(worst, passBlow(t, 60, shape.Sphere(0.0286), 5, 1, 0.02, speed))
	}
	offBy(t, "the speeds after a blow along a row", 100*worst, 0.01, "%")
}

func TestBlowsPassAlongRowsOfAnySize(t *testing.T) {
	eachStackTrial(t, func(t *testing.T, r stackTrial) {
		size, speed, count := r.spread(0.01, 10), r.spread(1.1, 30), 3+r.IntN(8)
		s := []*shape.Shape{shape.Sphere(size / 2), shape.Box(vec.XYZ(size, size, size)), shape.Capsule(size/2, size/2), shape.Cylinder(size/2, size/4)}[r.IntN(4)]
		strikers, gap := 1+r.IntN(count/2), 0.001*float32(r.IntN(2))
		t.Logf("%d of %d, %v of %v m, %v apart, at %v m/s and %d Hz", strikers, count, s.Kind(), size, gap, speed, r.settings.TickRate)
		offBy(t, "the speeds", 100*passBlow(t, r.settings.TickRate, s, count, strikers, gap, speed), 2, "%")
	})
}

func TestSpinDoesNotTiltABlow(t *testing.T) {
	const radius = 0.01
	for _, s := range []*shape.Shape{shape.Sphere(radius), shape.Capsule(radius, radius), shape.Cylinder(radius, radius)} {
		for gap := float32(0.035); gap < 0.05; gap += 0.002 {
			striker := physics.BodyDef{Shape: s, Velocity: xAxis, AngularVelocity: yAxis.Scale(30), Material: perfectlyElastic}
			target := physics.BodyDef{Shape: s, Position: xAxis.Scale(2*radius + gap), Material: perfectlyElastic}
			w := newWorld(t, physics.Settings{Gravity: &vec.Vec3{}}, striker, target)
			run(w, 0.1)
			near(t, fmt.Sprintf("the velocity of a %v struck from %v", s.Kind(), gap), body(t, w, 2).Velocity, xAxis, 0.02)
		}
	}
}

func TestNewtonsCradle(t *testing.T) {
	const radius, length, angle = 0.0286, 0.4, 0.6
	halfPeriod := vec.Pi * vec.Sqrt(length/gravity) * (1 + angle*angle/16)
	for name, hang := range map[string]func(id physics.BodyID, pivot, center vec.Vec3) physics.JointDef{
		"ball joints": func(id physics.BodyID, pivot, _ vec.Vec3) physics.JointDef {
			return physics.BallJoint(0, id, pivot, pivot)
		},
		"hinges": func(id physics.BodyID, pivot, _ vec.Vec3) physics.JointDef {
			return physics.HingeJoint(0, id, pivot, zAxis)
		},
		"ropes": func(id physics.BodyID, pivot, center vec.Vec3) physics.JointDef {
			return physics.DistanceJoint(0, id, pivot, center, 0, length)
		},
	} {
		for strikers := 1; strikers <= 2; strikers++ {
			w := newWorld(t, physics.Settings{})
			for i := range 5 {
				pivot, down := xAxis.Scale(2*radius*float32(i)), yAxis.Neg()
				if i < strikers {
					down = vec.XYZ(-vec.Sin(angle), -vec.Cos(angle), 0)
				}
				def := physics.BodyDef{Shape: shape.Sphere(radius), Position: pivot.AddScaled(down, length), Material: perfectlyElastic}
				join(t, w, hang(add(t, w, def), pivot, def.Position))
			}
			var worst float32
			for swing := 1; swing <= 4; swing++ {
				run(w, float32(swing)*halfPeriod-float32(w.Tick())*w.TimeStep())
				for i := range 5 {
					out := (body(t, w, physics.BodyID(i+1)).Position.X - 2*radius*float32(i)) / (length * vec.Sin(angle))
					if swing%2 == 1 && i >= 5-strikers {
						out--
					} else if swing%2 == 0 && i < strikers {
						out++
					}
					worst = max(worst, vec.Abs(out))
				}
			}
			offBy(t, fmt.Sprintf("four swings of %d balls on %s", strikers, name), 100*worst, 3, "%")
		}
	}
}

func TestBouncyHeapGainsNoEnergy(t *testing.T) {
	w := newWorld(t, physics.Settings{}, room()[:5]...)
	for i := range 27 {
		def := at(ball, float32(i%3)+0.1*float32(i/9), 2+float32(i/9), float32(i/3%3))
		def.Material = perfectlyElastic
		add(t, w, def)
	}
	energy := func() (sum float32) {
		for b := range w.Bodies() {
			if b.Motion == physics.Dynamic {
				sum += b.Velocity.LenSq()/2 + gravity*b.Position.Y
			}
		}
		return sum
	}
	start := energy()
	for range 180 {
		if w.Step(); energy() > 1.01*start {
			t.Fatalf("the energy rose from %v to %v by tick %d", start, energy(), w.Tick())
		}
	}
}
