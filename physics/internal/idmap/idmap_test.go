package idmap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryVersionMatchesABuiltInMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	versions, models := []Map[int]{{}}, []map[uint64]*int{{}}
	for range 3000 {
		from := max(0, len(versions)-1-random.IntN(3))
		key := random.Uint64N(16) << (20 * random.IntN(4))
		model := maps.Clone(models[from])
		var value *int
		delete(model, key)
		if random.IntN(3) > 0 {
			value = new(int)
			model[key] = value
		}
		m := versions[from].With(key, value)
		versions, models = append(versions, m), append(models, model)

		other := random.IntN(len(versions))
		var all, missing []*int
		for _, k := range slices.Sorted(maps.Keys(model)) {
			all = append(all, model[k])
			if models[other][k] != model[k] {
				missing = append(missing, model[k])
			}
		}
		if m.Get(key) != value || !slices.Equal(slices.Collect(m.Values()), all) {
			t.Fatalf("version %d holds the wrong records", len(versions))
		}
		if !slices.Equal(m.AppendMissing(nil, versions[other]), missing) {
			t.Fatalf("version %d differs wrongly from version %d", len(versions), other)
		}
	}
}
