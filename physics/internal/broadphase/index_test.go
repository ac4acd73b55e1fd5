package broadphase

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

func TestAnswersMatchBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	point := func(scale float32) vec.Vec3 {
		return vec.XYZ(random.Float32()-0.5, random.Float32()-0.5, random.Float32()-0.5).Scale(scale)
	}
	randomBox := func() Box {
		corner := point(8)
		return Box{corner, corner.Add(point(4).Abs())}
	}
	var index Index
	pool := workers.New(2)
	proxies, active := map[uint64]Proxy{}, map[uint64]bool{}
	for range 500 {
		for range random.IntN(60) {
			id := random.Uint64N(80)
			p, exists := proxies[id]
			switch choice := random.IntN(10); {
			case !exists:
				proxies[id], active[id] = index.Add(id, randomBox(), Layer(choice%2)), false
			case choice == 0:
				index.Remove(p)
				delete(proxies, id)
			case choice < 3:
				active[id] = !active[id]
				index.SetActive(p, active[id])
				index.SetLayer(p, Layer(choice%2))
			default:
				box, move := index.Box(p), point(0.3)
				index.Move(p, &Box{box.Min.Add(move), box.Max.Add(move)}, move)
			}
		}
		var pairs []Pair
		var reached []Proxy
		probe, move := randomBox(), point(float32(10*random.IntN(2)))
		ids := slices.Sorted(maps.Keys(proxies))
		for i, a := range ids {
			box := index.Box(proxies[a])
			if box.OverlapsSwept(&probe, move) {
				reached = append(reached, proxies[a])
			}
			for _, b := range ids[i+1:] {
				if other := index.Box(proxies[b]); (active[a] || active[b]) && box.Overlaps(&other) {
					pairs = append(pairs, Pair{proxies[a], proxies[b]})
				}
			}
		}
		for _, id := range ids { // the lists are from before these changes
			box := index.Box(proxies[id])
			box.Grow(0.1 * random.Float32())
			if got, want := index.AppendAround(nil, proxies[id], box), index.AppendSwept(nil, box, vec.Vec3{}); !slices.Equal(got, want) {
				t.Fatalf("around %d are %v, want %v", id, got, want)
			}
		}
		index.PrepareSearches(random.IntN(2)*100, pool)
		if got := index.AppendOverlapping(nil, index.Candidates(pool)); !slices.Equal(got, pairs) {
			t.Fatalf("got pairs %v, want %v", got, pairs)
		}
		if got := index.AppendSwept(nil, probe, move); !slices.Equal(got, reached) {
			t.Fatalf("reached %v, want %v", got, reached)
		}
	}
}
