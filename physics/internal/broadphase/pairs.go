package broadphase

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/physics/internal/workers"
)

// findGrain is the fewest searches that are worth handing to a worker.
const findGrain = 16

type keyedPair struct {
	a, b uint64 // ids
	Pair
}

func (p *keyedPair) precedes(a, b uint64) bool { return p.a < a || p.a == a && p.b < b }

func compareKeys(p, q keyedPair) int {
	if p.a != q.a {
		return cmp.Compare(p.a, q.a)
	}
	return cmp.Compare(p.b, q.b)
}

// pairFinder lists the pairs of some of the changed proxies.
type pairFinder struct {
	near []Proxy
	// The pairs whose first proxy has changed, and the rest. The former are found nearly in order.
	first, second []keyedPair
	found         []keyedPair // both, in order
	_             workers.CacheLine
}

// Candidates returns, in id order, pairs that have an active member. Among them are all that overlap;
// [Index.AppendOverlapping] picks those. The pool may be nil.
func (x *Index) Candidates(pool *workers.Pool) []Pair {
	if len(x.changed) == 0 && !x.anyDeactivated {
		return x.fatPairs
	}
	x.Flush()
	x.sortByID(x.changed)
	parts := pool.Parts(len(x.changed), findGrain)
	for len(x.finders) < parts {
		x.finders = append(x.finders, pairFinder{})
	}
	x.stage.Run(pool, parts, x, (*Index).findPairs)
	all := &x.finders[0].found
	for i := 1; i < parts; i++ {
		x.merged = mergeSorted(x.merged[:0], *all, x.finders[i].found)
		*all = append((*all)[:0], x.merged...)
	}
	x.replacePairs(*all)
	return x.fatPairs
}

// AppendOverlapping appends those of some pairs whose exact boxes overlap. It only reads the index.
func (x *Index) AppendOverlapping(dst, pairs []Pair) []Pair {
	n, boxes := len(dst), x.boxes
	dst = slices.Grow(dst, len(pairs))[:n+len(pairs)]
	for _, pair := range pairs {
		dst[n] = pair
		n += int(1 - boxes[pair.A].disjointBit(&boxes[pair.B]))
	}
	return dst[:n]
}

func (x *Index) findPairs(part workers.Part) {
	f := &x.finders[part.Index]
	from, to := part.Span(len(x.changed))
	first, second := f.first[:0], f.second[:0]
	for _, p := range x.changed[from:to] {
		entry := &x.proxies[p]
		if !entry.exists {
			continue
		}
		start := len(first)
		for layer := range x.trees {
			f.near = bvh.AppendOverlapping(f.near[:0], x.trees[layer].Tree(), x.fatBox(p))
			for _, q := range f.near {
				switch other := &x.proxies[q]; {
				case !entry.active && !other.active:
				case entry.id < other.id:
					first = append(first, keyedPair{entry.id, other.id, Pair{p, q}})
				case !other.changed: // or else it finds this pair itself
					second = append(second, keyedPair{other.id, entry.id, Pair{q, p}})
				}
			}
		}
		slices.SortFunc(first[start:], compareKeys)
	}
	slices.SortFunc(second, compareKeys)
	f.first, f.second = first, second
	f.found = mergeSorted(f.found[:0], first, second)
}

func mergeSorted(dst, p, q []keyedPair) []keyedPair {
	for len(p) > 0 && len(q) > 0 {
		if q[0].precedes(p[0].a, p[0].b) {
			p, q = q, p
		}
		dst, p = append(dst, p[0]), p[1:]
	}
	return append(append(dst, p...), q...)
}

// replacePairs replaces the changed proxies' pairs with those just found, and drops those with no active member.
func (x *Index) replacePairs(found []keyedPair) {
	merged, proxies := x.spare[:0], x.proxies
	for _, pair := range x.fatPairs {
		a, b := &proxies[pair.A], &proxies[pair.B]
		if a.changed || b.changed || !a.active && !b.active {
			continue
		}
		for len(found) > 0 && found[0].precedes(a.id, b.id) {
			merged = append(merged, found[0].Pair)
			found = found[1:]
		}
		merged = append(merged, pair)
	}
	for i := range found {
		merged = append(merged, found[i].Pair)
	}
	x.fatPairs, x.spare = merged, x.fatPairs
	for _, p := range x.changed {
		proxies[p].changed = false
	}
	x.changed = x.changed[:0]
	x.anyDeactivated = false
	x.neighbours.valid = false
}
