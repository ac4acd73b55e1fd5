package scenelint

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	gridSide        = 25  // columns along each edge of the level
	maxLayers       = 16  // surfaces in one column
	maxGrounds      = 512 // bodies that get a column of their own
	maxSpawnPoints  = 8
	minFloorNormalY = 0.8  // the least upward part of a floor's normal
	floorTolerance  = 0.5  // m; floors that differ by less are at one height
	clearance       = 0.05 // m under a new player's feet
	playerSpacing   = 1.5  // m between two players
)

// Player is the space that a player's body needs.
type Player struct{ shape *shape.Shape }

// PlayerOf returns the space needed by a body. Nil is the standard person.
func PlayerOf(body *physics.BodyDef) Player {
	if body == nil || !collisionShape(body).Solid() {
		return Player{shape.Capsule(0.35, 0.55)}
	}
	return Player{body.Shape}
}

// Standing returns the pose of the player's body, given that of its feet.
func (p Player) Standing(feet vec.Pose) vec.Pose {
	low, _ := p.shape.Bounds()
	feet.Position.Y += clearance - low.Y
	return feet
}

func (p Player) fits(w *physics.World, feet vec.Vec3) bool {
	lifted := p.Standing(vec.At(feet.Add(vec.Vec3{Y: 0.1}))) // clear of a slope
	overlaps, err := w.AppendOverlaps(nil, p.shape, lifted, physics.Query{})
	return err == nil && len(overlaps) == 0
}

// FindSpawnPoints returns some places for a player's feet: on the level's main floor, near
// its middle, and clear of everything. Where there is no floor it gives a place above it all.
func FindSpawnPoints(w *physics.World, p Player) (places []vec.Pose) {
	low, high := boundsOf(w, isGround)
	middle := low.Lerp(high, 0.5)
	floors := func(x, z float32) []vec.Vec3 {
		return slices.DeleteFunc(floorsAt(w, vec.XYZ(x, high.Y+1, z), low.Y-1), func(feet vec.Vec3) bool { return !p.fits(w, feet) })
	}
	var found []vec.Vec3
	span := high.Sub(low).Max(vec.XYZ(gridSide, 0, gridSide)).Scale(1.0 / gridSide)
	for i := range gridSide * gridSide {
		at := middle.Add(span.Mul(vec.XYZ(float32(i%gridSide-gridSide/2), 0, float32(i/gridSide-gridSide/2))))
		found = append(found, floors(at.X, at.Z)...)
	}
	grounds := 0
	for b := range w.Bodies() { // the grid may pass between small platforms
		if isGround(&b) && grounds < maxGrounds && len(found) < maxSpawnPoints {
			a, z := b.Shape.Bounds()
			at := b.Pose().Apply(a.Lerp(z, 0.5))
			found = append(found, floors(at.X, at.Z)...)
			grounds++
		}
	}
	if len(found) == 0 {
		low, high = Bounds(w)
		middle = low.Lerp(high, 0.5)
		return []vec.Pose{vec.At(vec.XYZ(middle.X, vec.Min(high.Y+0.5, limits.MaxCoordinate-100), middle.Z))}
	}
	middle.Y = mainHeight(found)
	distance := func(feet vec.Vec3) float32 { return feet.Sub(middle).Mul(vec.XYZ(1, 10, 1)).LenSq() }
	slices.SortStableFunc(found, func(a, b vec.Vec3) int { return cmp.Compare(distance(a), distance(b)) })
	for _, feet := range found {
		crowded := slices.ContainsFunc(places, func(other vec.Pose) bool { return other.Position.Sub(feet).Len() < playerSpacing })
		if len(places) < maxSpawnPoints && !crowded && !underDynamicBody(w, feet, high.Y) {
			places = append(places, vec.At(feet))
		}
	}
	if len(places) == 0 {
		return []vec.Pose{vec.At(found[0])}
	}
	return places
}

// floorsAt returns the level surfaces under a point, down to a height. A ray goes
// in and out of a mesh by turns, and the places where it goes out are not floors.
func floorsAt(w *physics.World, from vec.Vec3, bottom float32) (floors []vec.Vec3) {
	var inside []physics.BodyID
	ground := physics.Query{Accept: func(id physics.BodyID) bool { b, _ := w.Body(id); return isGround(&b) }}
	for range maxLayers {
		hit, _ := w.CastRay(from, vec.Vec3{Y: bottom - from.Y}, ground)
		if hit.Body == 0 {
			break
		}
		if i := slices.Index(inside, hit.Body); i >= 0 {
			inside = slices.Delete(inside, i, i+1)
		} else {
			inside = append(inside, hit.Body)
			if hit.Normal.Y > minFloorNormalY {
				floors = append(floors, hit.Point)
			}
		}
		from.Y = hit.Point.Y - 0.002
	}
	return floors
}

// mainHeight returns the height of the floor with the most room. Of floors with about as much, as under a roof, the one nearest 0 wins.
func mainHeight(floors []vec.Vec3) (height float32) {
	counts := make([]int, len(floors))
	for i, a := range floors {
		for _, b := range floors {
			if vec.Abs(a.Y-b.Y) < floorTolerance {
				counts[i]++
			}
		}
	}
	most := slices.Max(counts)
	height = floors[slices.Index(counts, most)].Y
	for i, a := range floors {
		if 2*counts[i] >= most && vec.Abs(a.Y) < vec.Abs(height) {
			height = a.Y
		}
	}
	return height
}

// underDynamicBody reports whether the first thing above a place is dynamic, and so about to fall on it.
func underDynamicBody(w *physics.World, feet vec.Vec3, top float32) bool {
	hit, _ := w.CastRay(feet.Add(vec.Vec3{Y: 0.1}), vec.Vec3{Y: top - feet.Y + 100}, physics.Query{})
	b, found := w.Body(hit.Body)
	return found && b.Motion == physics.Dynamic
}
