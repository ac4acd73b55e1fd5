package geom

import (
	"cmp"

	"github.com/entrain/entrain/internal/encoding/bitpack"
)

// Filter decides what collides, by sets of groups with one bit for each. The
// zero Filter is in the first group and collides with all.
type Filter struct {
	Groups uint32 // the groups that it is in; 0 means 1
	Mask   uint32 // it collides only with what is in one of these; 0 means all
	Ignore uint32 // it never collides with what is in one of these
}

// Collides reports whether each of two filters accepts the other.
func (f Filter) Collides(g Filter) bool { return f.accepts(g) && g.accepts(f) }

func (f Filter) accepts(g Filter) bool {
	groups := cmp.Or(g.Groups, 1)
	return (f.Mask == 0 || f.Mask&groups != 0) && f.Ignore&groups == 0
}

// EncodeFilter writes a filter.
func EncodeFilter(w *bitpack.Writer, f Filter) {
	for _, set := range [...]uint32{f.Groups, f.Mask, f.Ignore} {
		if w.Bool(set != 0) {
			w.Bits(uint64(set), 32)
		}
	}
}

// DecodeFilter reads what [EncodeFilter] wrote.
func DecodeFilter(r *bitpack.Reader) Filter {
	var sets [3]uint32
	for i := range sets {
		if r.Bool() {
			sets[i] = uint32(r.Bits(32))
		}
	}
	return Filter{sets[0], sets[1], sets[2]}
}
