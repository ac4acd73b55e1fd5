package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
)

// tableRecord is a pointer to a value that has no pointers and no padding.
type tableRecord[T any] interface {
	*T
	write(out *bitpack.Writer)
	read(in *bitpack.Reader) error
}

// bodyTable holds a record for each of a few bodies, which steps change in place.
type bodyTable[T any, P tableRecord[T]] struct {
	ids     []BodyID // sorted
	records []T
}

func (r *bodyTable[T, P]) find(id BodyID) *T {
	if i, found := slices.BinarySearch(r.ids, id); found {
		return &r.records[i]
	}
	return nil
}

// findOrAdd returns a body's record, which starts as zero.
func (r *bodyTable[T, P]) findOrAdd(id BodyID) *T {
	i, found := slices.BinarySearch(r.ids, id)
	if !found {
		r.ids = slices.Insert(r.ids, i, id)
		r.records = slices.Insert(r.records, i, *new(T))
	}
	return &r.records[i]
}

func (r *bodyTable[T, P]) remove(id BodyID) {
	if i, found := slices.BinarySearch(r.ids, id); found {
		r.ids = slices.Delete(r.ids, i, i+1)
		r.records = slices.Delete(r.records, i, i+1)
	}
}

// set replaces a body's record, or with nil removes it.
func (r *bodyTable[T, P]) set(id BodyID, record *T) {
	if record == nil {
		r.remove(id)
	} else {
		*r.findOrAdd(id) = *record
	}
}

// eachDifference visits the bodies whose records are in only one of two tables, or differ.
func (r *bodyTable[T, P]) eachDifference(old *bodyTable[T, P], visit func(BodyID)) {
	if slices.Equal(r.ids, old.ids) {
		for i, id := range r.ids {
			if !sameBits(&old.records[i], &r.records[i]) {
				visit(id)
			}
		}
		return
	}
	for i, id := range r.ids {
		if before := old.find(id); before == nil || !sameBits(before, &r.records[i]) {
			visit(id)
		}
	}
	for _, id := range old.ids {
		if r.find(id) == nil {
			visit(id)
		}
	}
}

func (r *bodyTable[T, P]) assign(from *bodyTable[T, P]) {
	r.ids = append(r.ids[:0], from.ids...)
	r.records = append(r.records[:0], from.records...)
}

func (r *bodyTable[T, P]) addTo(d *digest, tag string) {
	if len(r.ids) > 0 {
		*d = append(*d, tag...)
		addSlice(d, r.ids)
		addSlice(d, r.records)
	}
}

func (r *bodyTable[T, P]) write(out *bitpack.Writer, _ *features) {
	var last BodyID
	for i, id := range r.ids {
		out.Bool(true)
		out.Uint(uint64(id-last-1), 8)
		P(&r.records[i]).write(out)
		last = id
	}
	out.Bool(false)
}

func (r *bodyTable[T, P]) read(in *bitpack.Reader, w *World, _ *features) {
	r.ids, r.records = r.ids[:0], r.records[:0]
	for last := BodyID(0); in.Err() == nil && in.Bool(); {
		id := last + 1 + BodyID(in.Uint(8))
		if b, _ := w.lookup(id); b == nil || id <= last {
			in.Fail("it has state for body %d, which is missing or out of order", id)
		} else if err := P(r.findOrAdd(id)).read(in); err != nil {
			in.Fail("%w", bodyError(id, err))
		}
		last = id
	}
}
