package scenelint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	maxListed      = 10   // warnings of one sort
	maxMassRatio   = 100  // between bodies that touch
	maxJoinedRatio = 1000 // between bodies that are joined
	touchingGap    = 0.05 // m
	allowedOverlap = 0.01 // m; the solver resolves such an overlap with no visible motion
	hugeBody       = 20   // m
	tinyBody       = 0.02 // m
	hugeLevel      = 2000 // m
	tinyLevel      = 0.5  // m
)

// Warnings lists the likely mistakes in a world at tick 0, whose players appear at the spawns.
func Warnings(w *physics.World, player Player, spawns []vec.Pose) []string {
	overlaps, ratios := checkPairs(w)
	return slices.Concat(checkUnits(w), truncateList(overlaps), truncateList(ratios), truncateList(checkJoints(w)),
		checkSupport(w), truncateList(checkSpawns(w, player, spawns)))
}

func truncateList(warnings []string) []string {
	if more := len(warnings) - maxListed; more > 0 {
		return append(warnings[:maxListed], fmt.Sprintf("and %d more like that", more))
	}
	return warnings
}

func bodyName(b *physics.Body) string {
	if b.Name == "" {
		return fmt.Sprint("body ", b.ID)
	}
	return fmt.Sprintf("%q", b.Name)
}

func checkUnits(w *physics.World) []string {
	var sizes []float32
	unbounded := false
	for b := range w.Bodies() {
		unbounded = unbounded || isUnbounded(b.Shape)
		if b.Motion == physics.Dynamic && !b.Sensor {
			sizes = append(sizes, longest(b.Shape.Size()))
		}
	}
	slices.Sort(sizes)
	low, high := Bounds(w)
	what, size, huge, tiny := "the scene", longest(high.Sub(low)), float32(hugeLevel), float32(tinyLevel)
	if len(sizes) > 0 {
		what, size, huge, tiny = "the typical moving body", sizes[len(sizes)/2], hugeBody, tinyBody
	} else if unbounded {
		return nil
	}
	switch {
	case size > huge:
		return []string{fmt.Sprintf("%s is %.4g m across; if its units are centimetres, include it with scale = 0.01", what, size)}
	case size < tiny && size > 0:
		return []string{fmt.Sprintf("%s is only %.3g m across; if it was shrunk from centimetres twice, include it with scale = 100", what, size)}
	}
	return nil
}

func checkJoints(w *physics.World) (warnings []string) {
	for j := range w.Joints() {
		if gap := vec.Abs(j.Measure(j.Locked & physics.LinearAxes)); gap > touchingGap {
			b, _ := w.Body(cmp.Or(j.B, j.A))
			warnings = append(warnings, fmt.Sprintf("a joint on %s starts %.3g m open, so it will snap shut", bodyName(&b), gap))
		}
	}
	return warnings
}

type pair struct{ a, b physics.BodyID }

func checkPairs(w *physics.World) (overlaps, ratios []string) {
	joined, apart := map[pair]bool{}, map[pair]bool{}
	checkMassRatio := func(a, b *physics.Body, how string, most float32) {
		if a.Mass < b.Mass {
			a, b = b, a
		}
		if b.Mass > 0 && !b.Sensor && a.Mass > float32(most*b.Mass) {
			ratios = append(ratios, fmt.Sprintf("%s (%.4g kg) %s %s (%.4g kg): at a mass ratio of %.0f to 1 they may sag or jitter",
				bodyName(a), a.Mass, how, bodyName(b), b.Mass, float32(a.Mass/b.Mass)))
		}
	}
	for j := range w.Joints() {
		def, _ := w.JointDef(j.ID)
		key := pair{min(def.A, def.B), max(def.A, def.B)}
		if a, found := w.Body(key.a); found && !joined[key] && def.Constrains() {
			b, _ := w.Body(key.b)
			checkMassRatio(&a, &b, "is joined to", maxJoinedRatio)
		}
		joined[key], apart[key] = true, apart[key] || !def.Collide
	}
	var scratch geom.Scratch
	var near []physics.BodyID
	for a := range w.Bodies() {
		if a.Motion != physics.Dynamic || a.Sensor {
			continue
		}
		def, _ := w.Def(a.ID)
		low, high := a.Shape.Bounds()
		around := vec.Pose{Position: a.Pose().Apply(low.Lerp(high, 0.5)), Rotation: a.Rotation}
		near, _ = w.AppendOverlaps(near[:0], shape.Box(high.Sub(low).Add(vec.XYZ(2, 2, 2).Scale(touchingGap))), around, physics.Query{Filter: shape.Filter{Groups: ^uint32(0)}})
		for _, id := range near {
			b, _ := w.Body(id)
			key := pair{min(a.ID, id), max(a.ID, id)}
			if b.Motion == physics.Dynamic && id <= a.ID || apart[key] {
				continue
			}
			other, _ := w.Def(id)
			gap := separation(&def, &other, &scratch)
			if gap < -allowedOverlap && def.OneWay == (vec.Vec3{}) && other.OneWay == (vec.Vec3{}) {
				overlaps = append(overlaps, fmt.Sprintf("%s and %s overlap by %.3g m at the start", bodyName(&a), bodyName(&b), -gap))
			}
			if gap < touchingGap && !joined[key] {
				checkMassRatio(&a, &b, "touches", maxMassRatio)
			}
		}
	}
	return overlaps, ratios
}

func collisionShape(d *physics.BodyDef) *geom.Shape {
	if d.Motion == physics.Dynamic {
		return (*geom.Shape)(d.Shape).Decomposed()
	}
	return (*geom.Shape)(d.Shape)
}

// separation returns the least gap between the parts of two bodies that collide, up to touchingGap.
func separation(a, b *physics.BodyDef, scratch *geom.Scratch) float32 {
	filter := func(d *physics.BodyDef, part int32) shape.Filter {
		if parts := collisionShape(d).Parts(); len(parts) > 0 {
			return *cmp.Or(parts[part].Filter, &d.Filter)
		}
		return d.Filter
	}
	gap := float32(touchingGap)
	pose := vec.Pose{Position: a.Position, Rotation: a.Rotation}.Relative(vec.Pose{Position: b.Position, Rotation: b.Rotation})
	for _, m := range geom.Collide(collisionShape(a), collisionShape(b), pose, touchingGap, scratch) {
		for _, point := range m.Points[:m.Count] {
			if filter(a, m.PartA).Collides(filter(b, m.PartB)) {
				gap = vec.Min(gap, point.Separation)
			}
		}
	}
	return gap
}

func checkSupport(w *physics.World) []string {
	for b := range w.Bodies() {
		if isGround(&b) || b.Liquid {
			return nil
		}
	}
	if bodies, _ := w.Count(); bodies == 0 || *w.Settings().Gravity == (vec.Vec3{}) {
		return nil
	}
	return []string{"nothing is static or kinematic, and no ground is added, so whatever is loose falls for ever"}
}

func checkSpawns(w *physics.World, player Player, spawns []vec.Pose) (warnings []string) {
	for i, spawn := range spawns {
		spawn.Position.Y += clearance
		inside, _ := w.AppendOverlaps(nil, player.shape, spawn, physics.Query{})
		if len(inside) > 0 {
			b, _ := w.Body(inside[0])
			warnings = append(warnings, fmt.Sprintf("a player at spawn point %d would overlap %s", i+1, bodyName(&b)))
		} else if hit, _ := w.CastShape(player.shape, spawn, vec.Vec3{Y: -unboundedSize}, physics.Query{Sensors: true}); hit.Body == 0 {
			warnings = append(warnings, fmt.Sprintf("spawn point %d has nothing under it", i+1))
		}
	}
	return warnings
}
