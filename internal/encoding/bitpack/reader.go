package bitpack

import (
	"errors"
	"fmt"
	"math"
)

// ErrShort reports data that ends inside a value.
var ErrShort = errors.New("the data ends too soon")

// Reader reads what a [Writer] wrote, and is safe on any bytes. After its first
// error every read gives zero, so a caller checks Err once, at the end.
type Reader struct {
	data []byte
	at   int // bits read
	err  error
}

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail records a caller's own error, unless there is one already.
func (r *Reader) Fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// Left returns the number of unread bits.
func (r *Reader) Left() int { return 8*len(r.data) - r.at }

// Finish returns the first error, or an error if more than padding is left.
func (r *Reader) Finish() error {
	if r.Left() >= 8 {
		r.Fail("%d bytes are left over", r.Left()/8)
	}
	return r.err
}

// Bits reads n bits, for n up to 64.
func (r *Reader) Bits(n int) uint64 {
	if r.err == nil && n > r.Left() {
		r.err = ErrShort
	}
	if r.err != nil {
		return 0
	}
	var v uint64
	for got := 0; got < n; {
		take := min(n-got, 8-r.at&7)
		v |= uint64(r.data[r.at>>3]>>(r.at&7)) & (1<<take - 1) << got
		got += take
		r.at += take
	}
	return v
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Uint reads an Exp-Golomb code of order k.
func (r *Reader) Uint(k int) uint64 {
	extra := 0
	for !r.Bool() && r.err == nil {
		extra++
		if extra > 64-k {
			r.Fail("a number has more than 64 bits")
		}
	}
	high := uint64(1)<<extra | r.Bits(extra)
	v := (high-1)<<k | r.Bits(k)
	if r.err != nil {
		return 0
	}
	return v
}

// Int reads what [Writer.Int] wrote.
func (r *Reader) Int(k int) int64 {
	v := r.Uint(k)
	return int64(v>>1) ^ -int64(v&1)
}

// Limited reads what [Writer.Count] wrote, and fails if it is over limit.
// The error calls the value what.
func (r *Reader) Limited(what string, limit int) int {
	n := r.Uint(countOrder)
	if limit < 0 || n > uint64(limit) {
		r.Fail("%s is %d, over the limit of %d", what, n, limit)
		return 0
	}
	return int(n)
}

// Count reads the number of items that follow, each at least itemBits long.
// It fails if the data cannot hold them, so the result is safe to allocate.
func (r *Reader) Count(what string, limit, itemBits int) int {
	n := r.Limited(what, limit)
	if n > r.Left()/max(itemBits, 1) {
		r.Fail("%s is %d: %w", what, n, ErrShort)
		return 0
	}
	return n
}

// Float32 reads 32 bits. It fails on NaN, whose bits differ between targets.
func (r *Reader) Float32() float32 {
	v := math.Float32frombits(uint32(r.Bits(32)))
	if math.IsNaN(float64(v)) {
		r.Fail("a number is NaN")
		return 0
	}
	return v
}

// Bytes reads at most limit bytes into a new slice.
func (r *Reader) Bytes(what string, limit int) []byte {
	data := make([]byte, r.Count(what, limit, 8))
	in, skipped := r.data[r.at>>3:], uint(r.at&7)
	r.at += 8 * len(data)
	if skipped == 0 {
		copy(data, in)
		return data
	}
	for i := range data {
		data[i] = in[i]>>skipped | in[i+1]<<(8-skipped)
	}
	return data
}

// Text reads a string of at most limit bytes.
func (r *Reader) Text(what string, limit int) string { return string(r.Bytes(what, limit)) }
