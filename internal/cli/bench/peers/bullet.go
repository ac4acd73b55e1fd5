//go:build bullet

package main

// #cgo pkg-config: bullet
// #include "bullet.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// measureBulletAlone measures crowd or rays with Bullet's own character controller and queries.
func measureBulletAlone(b builtin.Benchmark) (bench.Result, error) {
	w, err := buildWorld(b.Scene)
	if err != nil {
		return bench.Result{}, err
	}
	least := bench.Result{StepSeconds: math.Inf(1), WorstSecondStepSeconds: math.Inf(1)}
	for range *runs {
		peer := C.peerNewWorld(toPeer(*w.Settings().Gravity))
		characters, err := addBodies(peer, w)
		if err != nil {
			C.peerFreeWorld(peer)
			return least, err
		}
		var run bench.Result
		if b.Casts {
			run = runCasts(peer, b.Ticks(w))
		} else {
			run = runCrowd(peer, w, b.Ticks(w), characters)
		}
		C.peerFreeWorld(peer)
		least.StepSeconds = min(least.StepSeconds, run.StepSeconds)
		least.WorstSecondStepSeconds = min(least.WorstSecondStepSeconds, run.WorstSecondStepSeconds)
		least.Casts = run.Casts.Least(least.Casts)
		least.Qualities = run.Qualities
	}
	return least, nil
}

func toPeer(v vec.Vec3) C.PeerVec { return C.PeerVec{C.float(v.X), C.float(v.Y), C.float(v.Z)} }

// addBodies adds a world's avatars as characters, and its other bodies as static ones.
func addBodies(peer *C.PeerWorld, w *physics.World) (characters int, err error) {
	for body := range w.Bodies() {
		q := body.Rotation
		pose := C.PeerPose{toPeer(body.Position), C.float(q.X), C.float(q.Y), C.float(q.Z), C.float(q.W)}
		radius, halfHeight := C.float(body.Shape.Radius()), C.float(body.Shape.HalfHeight())
		if avatar, ok := w.AvatarDef(body.ID); ok {
			C.peerAddCharacter(peer, pose, radius, halfHeight, C.float(avatar.StepHeight))
			characters++
			continue
		}
		points, indices := body.Shape.Triangles()
		var vertices []C.PeerVec
		for _, point := range points {
			vertices = append(vertices, toPeer(point))
		}
		switch kind := body.Shape.Kind(); kind {
		case shape.KindBox:
			C.peerAddBox(peer, pose, toPeer(body.Shape.Size()))
		case shape.KindSphere, shape.KindCapsule:
			C.peerAddCapsule(peer, pose, radius, halfHeight)
		case shape.KindHull:
			C.peerAddHull(peer, pose, &vertices[0], C.int(len(vertices)))
		case shape.KindMesh:
			C.peerAddMesh(peer, pose, &vertices[0], (*C.uint32_t)(&indices[0]), C.int(len(indices)))
		default:
			return 0, fmt.Errorf("%s is a %v, which this comparison lacks", body.Name, kind)
		}
	}
	return characters, nil
}

func runCrowd(peer *C.PeerWorld, w *physics.World, ticks, characters int) bench.Result {
	var meter bench.StepMeter
	var metres C.double
	rate := w.Settings().TickRate
	velocities := make([]C.PeerVec, characters)
	for first := 0; first < ticks; first += rate {
		spent := 0.0
		for tick := first; tick < first+rate; tick++ {
			for i := range velocities {
				velocities[i] = toPeer(builtin.CrowdVelocity(i, float32(tick)*w.TimeStep()))
			}
			spent += float64(C.peerStep(peer, C.float(w.TimeStep()), &velocities[0], &metres))
		}
		meter.Add(rate, spent)
	}
	pace := float64(metres) * float64(rate) / float64(ticks*characters)
	return bench.Result{StepSeconds: meter.Mean(), WorstSecondStepSeconds: meter.Worst(), Qualities: []bench.Quality{{Value: pace}}}
}

func runCasts(peer *C.PeerWorld, ticks int) bench.Result {
	var figures bench.Casts
	cast := func(casts []builtin.Cast, radius C.float, seconds *float64, hits *int) {
		var paths []C.PeerCast
		for _, c := range casts {
			paths = append(paths, C.PeerCast{toPeer(c.Origin), toPeer(c.Translation)})
		}
		var found C.int
		*seconds += float64(C.peerCast(peer, &paths[0], C.int(len(paths)), radius, &found)) / float64(ticks)
		*hits += int(found)
	}
	for tick := range ticks {
		rays, spheres := builtin.Casts(tick)
		cast(rays, 0, &figures.RaySeconds, &figures.RayHits)
		cast(spheres, builtin.CastSphereRadius, &figures.SphereSeconds, &figures.SphereHits)
	}
	seconds := figures.RaySeconds + figures.SphereSeconds
	return bench.Result{StepSeconds: seconds, WorstSecondStepSeconds: seconds, Casts: &figures}
}
