package broadphase

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// Flush brings the trees up to date. From then until the next change, searches only read the index.
func (x *Index) Flush() {
	x.trees[Moving].Tree()
	x.trees[NonMoving].Tree()
}

// AppendSwept appends, in id order, the proxies that box touches during a move.
func (x *Index) AppendSwept(dst []Proxy, box Box, move vec.Vec3) []Proxy {
	start := len(dst)
	if move == (vec.Vec3{}) {
		dst = x.appendOverlapping(dst, Moving, &box)
		dst = x.appendOverlapping(dst, NonMoving, &box)
	} else {
		swept := box
		swept.Sweep(move)
		x.Cast(box, move, func(p Proxy) float32 {
			if x.boxes[p].Overlaps(&swept) && x.boxes[p].OverlapsSwept(&box, move) {
				dst = append(dst, p)
			}
			return 1
		})
	}
	x.sortByID(dst[start:])
	return dst
}

// AppendNonMoving is [Index.AppendSwept] for the NonMoving layer alone, with no move.
func (x *Index) AppendNonMoving(dst []Proxy, box Box) []Proxy {
	start := len(dst)
	dst = x.appendOverlapping(dst, NonMoving, &box)
	x.sortByID(dst[start:])
	return dst
}

func (x *Index) appendOverlapping(dst []Proxy, layer Layer, box *Box) []Proxy {
	x.trees[layer].Tree().Overlap((*bvh.Box)(box), func(p int32) bool {
		if x.boxes[p].Overlaps(box) {
			dst = append(dst, Proxy(p))
		}
		return true
	})
	return dst
}

func (x *Index) sortByID(proxies []Proxy) {
	if len(proxies) > 1 {
		slices.SortFunc(proxies, func(p, q Proxy) int { return cmp.Compare(x.proxies[p].id, x.proxies[q].id) })
	}
}

// Cast visits the proxies that box touches during a move, or nearly does. Visit returns the fraction of the move
// that is still of interest, and must not change the index. The order depends on the trees' history, so no result may depend on it.
func (x *Index) Cast(box Box, move vec.Vec3, visit func(Proxy) float32) {
	path := bvh.NewPath(bvh.Box(box), move)
	// The ground often ends a cast early, and so goes first.
	for _, layer := range [...]Layer{NonMoving, Moving} {
		x.trees[layer].Tree().Sweep(&path, func(p int32) {
			if path.Meets((*bvh.Box)(&x.boxes[p])) {
				path.Limit = visit(Proxy(p))
			}
		})
	}
}
