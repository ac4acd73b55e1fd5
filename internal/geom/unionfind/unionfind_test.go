package unionfind

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEachRootIsTheLowestItemOfItsSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var f Forest
	for range 200 {
		n := 1 + random.Int32N(40)
		f.Reset(int(n))
		want := make([]int32, n)
		for i := range want {
			want[i] = int32(i)
		}
		for range random.Int32N(n + 1) {
			a, b := random.Int32N(n), random.Int32N(n)
			f.Union(a, b)
			low, high := min(want[a], want[b]), max(want[a], want[b])
			for i := range want {
				if want[i] == high {
					want[i] = low
				}
			}
		}
		if i := random.Int32N(n); f.Find(i) != want[i] {
			t.Fatalf("the root of %d is %d, want %d", i, f.Find(i), want[i])
		}
		f.Flatten()
		if !slices.Equal(f, want) {
			t.Fatalf("the roots are %v, want %v", f, want)
		}
	}
}
