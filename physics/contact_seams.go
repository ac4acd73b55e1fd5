package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// The static and kinematic bodies near a dynamic one act on it as one surface: its contact with one of
// them covers the edges of the others that lie behind that contact's plane (see geom.Cover). So do the
// parts and triangles of any one body. A pair reads only the slots of bodies whose boxes overlap its
// own second body's, so the result is the same on any worker and in a selective rollback.

// seamFinder is one worker's memory for finding covers. It holds for one step.
type seamFinder struct {
	indexed    bool
	bodies     []surroundings // by awake body
	neighbours []neighbour
	covers     []geom.Cover // those of each body that has needed them

	own      []geom.Cover // for one pair's manifolds
	selected []geom.Cover // those of them that stay
	geometry geom.Scratch // for the other pairs of a body
	costs    []bodyCost   // of colliding those
}

// surroundings are the bodies near a dynamic one that are not dynamic.
type surroundings struct {
	last, count          int32 // the last is an index into neighbours, and ends a list
	firstCover, endCover int32
	hasCovers            bool
}

type neighbour struct {
	proxy    broadphase.Proxy
	previous int32
}

// index lists the surroundings of every awake body.
func (f *seamFinder) index(w *World) {
	f.indexed = true
	f.bodies = resize(f.bodies[:0], len(w.awake))
	clear(f.bodies)
	f.neighbours = f.neighbours[:0]
	f.covers = f.covers[:0]
	for _, o := range w.overlaps {
		obstacle, s := o.A, &w.slots[o.B]
		if s.motion != Dynamic {
			obstacle, s = o.B, &w.slots[o.A]
		}
		if w.slots[obstacle].motion == Dynamic || s.motion != Dynamic || s.island != nil || w.slots[obstacle].def.isInert() {
			continue
		}
		around := &f.bodies[s.index]
		f.neighbours = append(f.neighbours, neighbour{obstacle, around.last})
		around.last = int32(len(f.neighbours) - 1)
		around.count++
	}
}

// coversFor returns the covers to collide a pair with again, or nil if none hides any of its manifolds.
func (f *seamFinder) coversFor(w *World, first, second *slot, path *pairPath, manifolds []geom.Manifold, scratch *geom.Scratch) []geom.Cover {
	if len(manifolds) == 0 || len(manifolds) == 1 && first.motion == Dynamic || bothDecomposed(first.def, second.def) {
		return nil
	}
	a, b := first.def.geometry, second.def.geometry
	mayBeGhost := false
	for i := range manifolds {
		mayBeGhost = mayBeGhost || !geom.FacesCenter(a, b, path.Start, &manifolds[i], scratch)
	}
	if !mayBeGhost {
		return nil
	}
	alone := first.motion == Dynamic || f.surroundingsOf(w, second).count == 1
	if alone && (len(manifolds) == 1 || !geom.MayHideEachOther(b, manifolds)) {
		return nil
	}
	f.own = appendCovers(f.own[:0], first, second, path, manifolds)
	var covers []geom.Cover
	if alone {
		f.selected = geom.SelectCovers(append(f.selected[:0], f.own...), scratch)
		covers = f.selected
	} else {
		covers = f.sharedCovers(w, second, scratch)
	}
	for i := range f.own {
		if f.own[i].HiddenBy(covers, scratch) {
			path.Drift = f.own[i].Drift
			return covers
		}
	}
	return nil
}

func (f *seamFinder) surroundingsOf(w *World, s *slot) *surroundings {
	if !f.indexed {
		f.index(w)
	}
	return &f.bodies[s.index]
}

// sharedCovers returns the covers that a body's surroundings give it.
func (f *seamFinder) sharedCovers(w *World, s *slot, scratch *geom.Scratch) []geom.Cover {
	around := f.surroundingsOf(w, s)
	if around.hasCovers {
		return f.covers[around.firstCover:around.endCover]
	}
	start, next := len(f.covers), around.last
	for range around.count {
		obstacle := &w.slots[f.neighbours[next].proxy]
		next = f.neighbours[next].previous
		if obstacle.def.Sensor || !w.shouldCollide(obstacle, s) {
			continue
		}
		costBefore := f.geometry.Cost
		var path pairPath
		path.predict(w, relativePose(obstacle, s, obstacle.offsetTo(s)), closingTravel(obstacle, s), obstacle, s, &f.geometry)
		manifolds, _ := path.collide(obstacle, s, &f.geometry)
		f.covers = appendCovers(f.covers, obstacle, s, &path, manifolds)
		f.costs = append(f.costs, bodyCost{s.id, obstacle.id, int32(f.geometry.Cost-costBefore) + coverCost*int32(len(manifolds))})
	}
	f.covers = f.covers[:start+len(geom.SelectCovers(f.covers[start:], scratch))]
	around.firstCover, around.endCover, around.hasCovers = int32(start), int32(len(f.covers)), true
	return f.covers[start:]
}

func appendCovers(covers []geom.Cover, first, second *slot, path *pairPath, manifolds []geom.Manifold) []geom.Cover {
	var drift vec.Vec3
	if first.island == nil {
		drift = second.basis.ApplyTransposed(first.travel.Add(first.turn.Cross(first.offsetTo(second))))
	}
	for i := range manifolds {
		covers = geom.AppendCovers(covers, second.def.geometry, path.Start, &manifolds[i], drift)
	}
	return covers
}
