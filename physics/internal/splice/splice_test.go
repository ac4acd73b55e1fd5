package splice

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestApplyMatchesBuildingTheResultAfresh(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		items := random.Perm(random.IntN(30))
		var cuts []Cut
		var inserted, want []int
		done := 0
		for range random.IntN(8) {
			c := Cut{At: min(done+random.IntN(6), len(items)), Insert: random.IntN(4)}
			c.Remove = min(random.IntN(4), len(items)-c.At)
			want = append(want, items[done:c.At]...)
			for range c.Insert {
				inserted = append(inserted, -1-len(inserted))
				want = append(want, -len(inserted))
			}
			cuts, done = append(cuts, c), c.At+c.Remove
		}
		want = append(want, items[done:]...)
		if got := Apply(items, cuts, inserted); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the cuts %v gave %v, want %v", seed, cuts, got, want)
		}
	}
}
