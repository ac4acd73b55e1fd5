package physics_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// queryScene is a row along X: a sensor (1), a cube in group 2 (2), and two balls in one place (3 and 4).
func queryScene(t *testing.T) *physics.World {
	t.Helper()
	defs := []physics.BodyDef{at(cube, 2, 0, 0), at(cube, 4, 0, 0), at(ball, 6, 0, 0), at(ball, 6, 0, 0)}
	defs[0].Sensor, defs[1].Filter.Groups, defs[2].Motion, defs[3].Asleep = true, 2, physics.Static, true
	return newWorld(t, weightless, defs...)
}

func TestQueriesFilterAndOrder(t *testing.T) {
	w, along := queryScene(t), vec.XYZ(10, 0, 0)
	for name, c := range map[string]struct {
		query physics.Query
		want  []physics.BodyID
	}{
		"default": {physics.Query{}, []physics.BodyID{2, 3, 4}},
		"sensors": {physics.Query{Sensors: true}, []physics.BodyID{1, 2, 3, 4}},
		"filter":  {physics.Query{Filter: shape.Filter{Mask: 1}}, []physics.BodyID{3, 4}},
		"ignore":  {physics.Query{Ignore: 3}, []physics.BodyID{2, 4}},
		"accept":  {physics.Query{Accept: func(id physics.BodyID) bool { return id == 4 }}, []physics.BodyID{4}},
	} {
		check := func(first physics.Hit, all []physics.Hit, radius float32) {
			var ids []physics.BodyID
			for _, hit := range all {
				surface := body(t, w, hit.Body).Position.X - 0.5
				near(t, name+": point", hit.Point, vec.XYZ(surface, 0, 0), 0.005)
				near(t, name+": normal", hit.Normal, vec.XYZ(-1, 0, 0), 0.005)
				near(t, name+": travel", along.Scale(hit.Fraction), vec.XYZ(surface-radius, 0, 0), 0.005)
				ids = append(ids, hit.Body)
			}
			if !slices.Equal(ids, c.want) || first != all[0] {
				t.Errorf("%s: the first hit is %v, of %v", name, first, all)
			}
		}
		first, err := w.CastRay(vec.Vec3{}, along, c.query)
		must(t, err)
		all, err := w.AppendRayHits(nil, vec.Vec3{}, along, c.query)
		must(t, err)
		check(first, all, 0)
		first, err = w.CastShape(ball, vec.Pose{}, along, c.query)
		must(t, err)
		all, err = w.AppendShapeHits(nil, ball, vec.Pose{}, along, c.query)
		must(t, err)
		check(first, all, 0.5)

		var ids []physics.BodyID
		for _, x := range []float32{3, 6} {
			ids, err = w.AppendOverlaps(ids, solids[3], vec.At(vec.XYZ(x, 0, 0)), c.query)
			must(t, err)
		}
		if !slices.Equal(ids, c.want) {
			t.Errorf("%s: overlaps are %v", name, ids)
		}
	}
}

func TestQueriesSeeThePresentAndLeaveNoTrace(t *testing.T) {
	seeds(t, 6, func(t *testing.T, c randomScene) {
		w, unqueried, random := c.world(), c.world(), rand.New(rand.NewPCG(c.seed, 3))
		for range 100 {
			c.advance(w)
			c.advance(unqueried)
			fresh := newWorld(t, physics.Settings{})
			var now physics.Snapshot
			w.Save(&now)
			fresh.Restore(&now)
			from, along, q := randomPose(random), scatter(random, 8), physics.Query{Sensors: true}
			got, err := w.AppendShapeHits(nil, pill, from, along, q)
			must(t, err)
			want, err := fresh.AppendShapeHits(nil, pill, from, along, q)
			must(t, err)
			first, err := w.CastShape(pill, from, along, q)
			must(t, err)
			if !slices.Equal(got, want) || first != append(want, physics.Hit{})[0] || w.Hash() != unqueried.Hash() {
				t.Fatalf("tick %d: got hits %v and first %v, want %v", w.Tick(), got, first, want)
			}
		}
	})
}

func TestBatchesMatchSingleCasts(t *testing.T) {
	seeds(t, 3, func(t *testing.T, c randomScene) {
		w, random := c.world(), rand.New(rand.NewPCG(c.seed, 4))
		must(t, w.SetWorkers(2))
		casts := make([]physics.Cast, 200)
		nested := physics.Query{Accept: func(id physics.BodyID) bool {
			_, err := w.CastRays(nil, casts[5:7], physics.Query{})
			return err == nil && id%2 == 0
		}}
		for _, q := range []physics.Query{{}, {Sensors: true, Ignore: 1}, nested} {
			c.advance(w)
			for i := range casts {
				from := randomPose(random)
				casts[i] = physics.Cast{Origin: from.Position, Rotation: from.Rotation, Translation: scatter(random, 8)}
			}
			got, err := w.CastRays(nil, casts, q)
			must(t, err)
			got, err = w.CastShapes(got, pill, casts, q)
			must(t, err)
			want := make([]physics.Hit, 2*len(casts))
			for i, cast := range casts {
				want[i], _ = w.CastRay(cast.Origin, cast.Translation, q)
				want[len(casts)+i], _ = w.CastShape(pill, vec.Pose{Position: cast.Origin, Rotation: cast.Rotation}, cast.Translation, q)
			}
			if !slices.Equal(got, want) || !slices.ContainsFunc(got, func(hit physics.Hit) bool { return hit.Body != 0 }) {
				t.Fatalf("got %v, want %v, and a hit among them", got, want)
			}
		}
	})
}

func TestABadCastFailsItsBatch(t *testing.T) {
	w := queryScene(t)
	for _, x := range badNumbers {
		hits, err := w.CastRays(make([]physics.Hit, 1), []physics.Cast{{}, {Origin: vec.XYZ(x, 0, 0)}}, physics.Query{})
		if len(hits) != 1 || err == nil || !strings.HasPrefix(err.Error(), "cast 1: ") {
			t.Errorf("with %v: %d hits, and the error %v", x, len(hits), err)
		}
	}
}

func TestABatchHasALimit(t *testing.T) {
	hits, err := queryScene(t).CastRays(nil, make([]physics.Cast, 1<<20+1), physics.Query{})
	if len(hits) > 0 || err == nil || !strings.Contains(err.Error(), "the limit is 1048576") {
		t.Errorf("%d hits, and the error %v", len(hits), err)
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	w, along := queryScene(t), vec.XYZ(10, 0, 0)
	hits, ids := make([]physics.Hit, 0, 8), make([]physics.BodyID, 0, 8)
	casts := []physics.Cast{{Translation: along}, {Translation: along.Neg()}}
	if allocations := testing.AllocsPerRun(5, func() {
		q := physics.Query{Accept: func(id physics.BodyID) bool { return int(id) < cap(hits) }}
		_, _ = w.CastRay(vec.Vec3{}, along, q)
		_, _ = w.CastShape(cube, vec.Pose{}, along, q)
		_, _ = w.AppendRayHits(hits, vec.Vec3{}, along, q)
		_, _ = w.AppendShapeHits(hits, pill, vec.Pose{}, along, q)
		_, _ = w.AppendOverlaps(ids, cube, vec.At(vec.XYZ(6, 0, 0)), q)
		_, _ = w.CastRays(hits, casts, q)
		_, _ = w.CastShapes(hits, pill, casts, physics.Query{})
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestBadQueriesAreNamed(t *testing.T) {
	w := queryScene(t)
	for _, x := range badNumbers {
		_, err := w.CastRay(vec.XYZ(x, 0, 0), vec.Vec3{}, physics.Query{})
		refuses(t, err, "position")
		_, err = w.CastShape(ball, vec.Pose{}, vec.XYZ(x, 0, 0), physics.Query{})
		refuses(t, err, "translation")
	}
	_, err := w.AppendOverlaps(nil, nil, vec.Pose{}, physics.Query{})
	refuses(t, err, "shape")
}
