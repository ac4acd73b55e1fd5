package physics

import "github.com/entrain/entrain/vec"

// An avatar is wedged when surfaces that are each too steep to stand on hold it up together, as in a pit
// or a groove. Between them they act as one ground, whose normal is the direction nearest to up in which they can push.

// maxWedgeContacts limits the surfaces that are tried, three at a time.
const maxWedgeContacts = 12

// findWedge returns the ground that the steep surfaces which an avatar touches amount to, if it can stand on that.
func (w *World) findWedge(b *body) (ground probeContact, found bool) {
	var room [maxWedgeContacts]*probeContact
	touching := room[:0]
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		if c.gap < groundDistance && len(touching) < len(room) && b.velocity.Sub(c.velocity).Dot(c.normal) < separatingSpeed {
			touching = append(touching, c)
		}
	}
	ground.normal.Y = b.def.avatar.minGroundNormalY
	for i, first := range touching {
		for j, second := range touching[:i] {
			normal := grooveNormal(first.normal, second.normal)
			for _, third := range touching[:j] {
				if enclosesUp(first.normal, second.normal, third.normal) {
					normal = up
				}
			}
			if normal.Y <= ground.normal.Y {
				continue
			}
			ground = *first
			if second.normal.Y > first.normal.Y {
				ground = *second
			}
			ground.normal = normal
			found = true
		}
	}
	ground.surfaceNormal = ground.normal
	ground.lift = 0
	ground.isStair = false
	return ground, found && b.velocity.Sub(ground.velocity).Dot(ground.normal) < separatingSpeed
}

// grooveNormal returns the normal of the line in which two surfaces meet, or zero unless gravity presses on both.
func grooveNormal(a, b vec.Vec3) vec.Vec3 {
	const minSineSq = 1e-4 // between surfaces that are not parallel
	cos := a.Dot(b)
	loadA, loadB := a.Y-float32(cos*b.Y), b.Y-float32(cos*a.Y)
	if loadA <= 0 || loadB <= 0 || 1-float32(cos*cos) < minSineSq {
		return vec.Vec3{}
	}
	return a.Scale(loadA).AddScaled(b, loadB).Unit()
}

// enclosesUp reports whether pushes along three normals can add up to one that is straight up.
func enclosesUp(a, b, c vec.Vec3) bool {
	const minVolume = 1e-4 // spanned by normals that are not in one plane
	loads := vec.XYZ(b.Cross(c).Y, c.Cross(a).Y, a.Cross(b).Y)
	volume := a.Dot(b.Cross(c))
	if volume < 0 {
		loads = loads.Neg()
	}
	return vec.Abs(volume) > minVolume && loads.X >= 0 && loads.Y >= 0 && loads.Z >= 0
}
