package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
)

// record is a pointer to a value that has no pointers and no padding.
type record[T any] interface {
	*T
	write(out *bitpack.Writer)
	read(in *bitpack.Reader) error
}

// roster holds a record for each of a few bodies, which steps change in place.
type roster[T any, P record[T]] struct {
	ids     []BodyID // sorted
	records []T
}

func (r *roster[T, P]) find(id BodyID) *T {
	if i, found := slices.BinarySearch(r.ids, id); found {
		return &r.records[i]
	}
	return nil
}

// enter returns a body's record, which starts as zero.
func (r *roster[T, P]) enter(id BodyID) *T {
	i, found := slices.BinarySearch(r.ids, id)
	if !found {
		r.ids, r.records = slices.Insert(r.ids, i, id), slices.Insert(r.records, i, *new(T))
	}
	return &r.records[i]
}

func (r *roster[T, P]) strike(id BodyID) {
	if i, found := slices.BinarySearch(r.ids, id); found {
		r.ids, r.records = slices.Delete(r.ids, i, i+1), slices.Delete(r.records, i, i+1)
	}
}

func (r *roster[T, P]) assign(from *roster[T, P]) {
	r.ids, r.records = append(r.ids[:0], from.ids...), append(r.records[:0], from.records...)
}

func (r *roster[T, P]) addTo(d *digest, tag string) {
	if len(r.ids) > 0 {
		*d = append(*d, tag...)
		addSlice(d, r.ids)
		addSlice(d, r.records)
	}
}

func (r *roster[T, P]) write(out *bitpack.Writer, _ *features) {
	var last BodyID
	for i, id := range r.ids {
		out.Bool(true)
		out.Uint(uint64(id-last-1), 8)
		P(&r.records[i]).write(out)
		last = id
	}
	out.Bool(false)
}

func (r *roster[T, P]) read(in *bitpack.Reader, w *World, _ *features) {
	r.ids, r.records = r.ids[:0], r.records[:0]
	for last := BodyID(0); in.Err() == nil && in.Bool(); {
		id := last + 1 + BodyID(in.Uint(8))
		if b, _ := w.lookup(id); b == nil || id <= last {
			in.Fail("it steers body %d, which is missing or out of order", id)
		} else if err := P(r.enter(id)).read(in); err != nil {
			in.Fail("%w", bodyError(id, err))
		}
		last = id
	}
}

func (r *roster[T, P]) writeExact(out *bitpack.Writer, bodies []body) {
	for i := range bodies {
		if kept := r.find(bodies[i].id); out.Bool(kept != nil) {
			P(kept).write(out)
		}
	}
}

func (r *roster[T, P]) readExact(in *bitpack.Reader, _ *World, bodies []body) {
	for i := range bodies {
		id := bodies[i].id
		r.strike(id)
		if !in.Bool() {
			continue
		}
		if err := P(r.enter(id)).read(in); err != nil {
			in.Fail("%w", bodyError(id, err))
		}
	}
}

var _, _ exactState = (*avatarSet)(nil), (*vehicleSet)(nil)
