package physics

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// castGrain is the fewest casts that are worth handing to a worker.
const castGrain = 64

// Cast is the path of one ray or shape in a batch.
type Cast struct {
	Origin, Translation vec.Vec3
	Rotation            vec.Quat // of a shape; zero means none
}

// CastRays appends what [World.CastRay] returns for each of the casts, in order, misses too. Unless the query has
// an Accept, the goroutines of [World.SetWorkers] share them. If any cast is invalid, it appends nothing.
func (w *World) CastRays(dst []Hit, casts []Cast, q Query) ([]Hit, error) {
	return w.castBatch(dst, nil, casts, &q)
}

// CastShapes is like [World.CastRays], for a solid shape that moves without turning.
func (w *World) CastShapes(dst []Hit, s *shape.Shape, casts []Cast, q Query) ([]Hit, error) {
	if err := checkProbeShape(s); err != nil {
		return dst, err
	}
	return w.castBatch(dst, (*geom.Shape)(s).Decomposed(), casts, &q)
}

// sharedCasts is the batch that the workers are casting.
type sharedCasts struct {
	probes []probe
	hits   []Hit
	query  Query
}

func (w *World) castBatch(dst []Hit, s *geom.Shape, casts []Cast, q *Query) ([]Hit, error) {
	if len(casts) > limits.MaxCasts {
		return dst, fmt.Errorf("the batch has %d casts, and the limit is %d", len(casts), limits.MaxCasts)
	}
	// Accept may cast a batch of its own, so this one takes the memory for as long as it runs.
	batch := &w.sharedCasts
	probes := batch.probes[:0]
	batch.probes = nil
	defer func() { *batch = sharedCasts{probes: probes[:0]} }()
	for i, c := range casts {
		probes = append(probes, probe{s, vec.Pose{Position: c.Origin, Rotation: c.Rotation}, c.Translation})
		if err := probes[i].prepare(); err != nil {
			return dst, fmt.Errorf("cast %d: %w", i, err)
		}
	}
	if q.Accept != nil {
		for i := range probes {
			dst = append(dst, w.firstAcceptedHit(&probes[i], q))
		}
		return dst, nil
	}
	start := len(dst)
	dst = slices.Grow(dst, len(probes))[:start+len(probes)]
	*batch = sharedCasts{probes, dst[start:], Query{Filter: q.Filter, Ignore: q.Ignore, Sensors: q.Sensors}}
	w.updateAwakeSlots()
	w.broadPhase.Flush()
	w.runStage(w.firstWorkers(w.solver.Pool.PartsOutsideStep(len(probes), castGrain)), (*World).castTask)
	return dst, nil
}

func (w *World) castTask(share workers.Part) {
	batch, scratch := &w.sharedCasts, &w.workerStates[share.Index].geometry
	for i, end := share.Span(len(batch.probes)); i < end; i++ {
		batch.hits[i] = w.nearestHit(&batch.probes[i], &batch.query, scratch)
	}
}
