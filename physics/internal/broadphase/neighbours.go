package broadphase

import (
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

const (
	// pairsPerSearch is about how many pairs can be listed in the time of one search of the trees.
	pairsPerSearch = 32
	// maxChangedScanned is the count of changed proxies past which the trees are quicker than the lists.
	maxChangedScanned = 64
)

// neighbourLists hold each proxy's fat pairs. They are out of date only for the proxies that have changed since.
type neighbourLists struct {
	valid bool
	last  []int32 // by proxy: one more than the index of its last link, or 0
	links []neighbourLink
}

type neighbourLink struct {
	of, other Proxy
	previous  int32 // as in neighbourLists.last
}

func (n *neighbourLists) add(of, other Proxy) {
	n.links = append(n.links, neighbourLink{of, other, n.last[of]})
	n.last[of] = int32(len(n.links))
}

// PrepareSearches speeds up about a count of calls of [Index.AppendAround], if they are enough to pay for it. The pool may be nil.
func (x *Index) PrepareSearches(count int, pool *workers.Pool) {
	if count*pairsPerSearch < len(x.fatPairs) {
		return
	}
	pairs, n := x.Candidates(pool), &x.neighbours
	if n.valid {
		return
	}
	for _, link := range n.links {
		n.last[link.of] = 0
	}
	n.links = n.links[:0]
	n.last = append(n.last, make([]int32, len(x.proxies)-len(n.last))...)
	for _, pair := range pairs {
		n.add(pair.A, pair.B)
		n.add(pair.B, pair.A)
	}
	n.valid = true
}

// AppendAround is [Index.AppendSwept] with no move, for a box that is likely to be within a proxy's own.
func (x *Index) AppendAround(dst []Proxy, p Proxy, box Box) []Proxy {
	n, entry, start := &x.neighbours, &x.proxies[p], len(dst)
	if !n.valid || !entry.active || entry.changed || len(x.changed) > maxChangedScanned || !x.fat[p].Contains(&box) {
		return x.AppendSwept(dst, box, vec.Vec3{})
	}
	if x.boxes[p].Overlaps(&box) {
		dst = append(dst, p)
	}
	for next := n.last[p]; next != 0; next = n.links[next-1].previous {
		if q := n.links[next-1].other; !x.proxies[q].changed && x.boxes[q].Overlaps(&box) {
			dst = append(dst, q)
		}
	}
	for _, q := range x.changed {
		if x.proxies[q].exists && x.boxes[q].Overlaps(&box) {
			dst = append(dst, q)
		}
	}
	x.sortByID(dst[start:])
	return dst
}
