package sources

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

func varying(scores map[string]int, ready chan int, seeded *rand.Rand) {
	_ = math.Sin(1)            // want `math.Sin differs between machines`
	_ = math.Pow               // want `math.Pow differs between machines`
	_ = seeded.NormFloat64()   // want `differs between machines`
	_ = time.Now()             // want `time.Now reads the wall clock`
	_ = rand.IntN(6)           // want `rand.IntN is a global random source`
	for name := range scores { // want `map order is random`
		_ = name
	}
	_ = slices.Collect(maps.Keys(scores)) // want `maps.Keys yields in random order`
	for range maps.All(scores) {          // want `maps.All yields in random order`
	}
	go close(ready) // want `goroutines`
	select {        // want `select`
	case <-ready:
	default:
	}
}

func generic[M ~map[int]int](m M) {
	for _, v := range m { // want `map order is random`
		_ = v
	}
}

func steady(scores map[string]int, then time.Time) {
	_ = math.Floor(math.Sqrt(math.Pi))
	_ = then.After(then.Add(time.Second))
	_ = rand.New(rand.NewPCG(1, 2)).IntN(6)
	for range scores {
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		_ = name
	}
}
