package bitpack

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	values := []uint64{0, 1, math.MaxUint64, math.MaxUint64 - 1, 1 << 63}
	for range 500 {
		values = append(values, random.Uint64()>>random.IntN(64))
	}
	for k := range 9 {
		var w Writer
		for _, v := range values {
			w.Uint(v, k)
			w.Int(-int64(v), k)
			w.Bits(v, 64)
		}
		w.Text("né")
		w.Float32(-1.5)
		r := NewReader(w.Data())
		for _, v := range values {
			if u, i, b := r.Uint(k), r.Int(k), r.Bits(64); u != v || i != -int64(v) || b != v {
				t.Fatalf("order %d: %d came back as %d, %d, %d", k, v, u, i, b)
			}
		}
		if s, f := r.Text("text", 3), r.Float32(); s != "né" || f != -1.5 || r.Finish() != nil {
			t.Fatalf("got %q, %v, %v", s, f, r.Err())
		}
	}
}

func TestBadDataIsRefused(t *testing.T) {
	var w Writer
	w.Count(1 << 30)
	r := NewReader(w.Data())
	if n := r.Count("the body count", math.MaxInt32, 8); n != 0 || !errors.Is(r.Err(), ErrShort) {
		t.Errorf("a count larger than the data gave %d, %v", n, r.Err())
	}
	r = NewReader(make([]byte, 100))
	r.Uint(0)
	if r.Err() == nil {
		t.Error("an endless number was accepted")
	}
	r = NewReader([]byte{255, 255, 255, 255})
	r.Float32()
	if r.Err() == nil {
		t.Error("NaN was accepted")
	}
}
