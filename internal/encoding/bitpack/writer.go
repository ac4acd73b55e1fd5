// Package bitpack writes and reads values that are not whole bytes long.
// Bits fill each byte from its low end.
package bitpack

import (
	"math"
	"math/bits"
)

// Writer appends bits to a byte slice. The zero Writer is empty and ready.
type Writer struct {
	data []byte
	free int // unused bits in the last byte
}

// NewWriter returns a Writer that appends to dst.
func NewWriter(dst []byte) *Writer { return &Writer{data: dst} }

// Reset empties w and keeps its memory.
func (w *Writer) Reset() { w.data, w.free = w.data[:0], 0 }

// Data returns what was written, padded with zeros to a whole byte.
func (w *Writer) Data() []byte { return w.data }

// Len returns the length in bits.
func (w *Writer) Len() int { return 8*len(w.data) - w.free }

// Bits writes the low n bits of v, for n up to 64.
func (w *Writer) Bits(v uint64, n int) {
	v &= 1<<n - 1
	if w.free > 0 {
		w.data[len(w.data)-1] |= byte(v << (8 - w.free))
		v >>= w.free
	}
	w.free -= n
	for ; w.free < 0; w.free += 8 {
		w.data = append(w.data, byte(v))
		v >>= 8
	}
}

// Bool writes one bit, and returns v so that a caller can branch on it.
func (w *Writer) Bool(v bool) bool {
	if v {
		w.Bits(1, 1)
	} else {
		w.Bits(0, 1)
	}
	return v
}

// Uint writes v in an Exp-Golomb code of order k: values under 2^k take k+1
// bits, and each doubling past that takes two more.
func (w *Writer) Uint(v uint64, k int) {
	high := v>>k + 1
	extra := 64 // high wrapped: v is the largest value and k is 0
	if high != 0 {
		extra = bits.Len64(high) - 1
	}
	w.Bits(0, extra)
	w.Bits(1, 1)
	w.Bits(high, extra)
	w.Bits(v, k)
}

// Int writes a signed value as Uint does, with small magnitudes shortest.
func (w *Writer) Int(v int64, k int) { w.Uint(uint64(v<<1)^uint64(v>>63), k) }

// Count writes a length or an index, to be read by [Reader.Count] or [Reader.Limited].
func (w *Writer) Count(n int) { w.Uint(uint64(n), countOrder) }

// Float32 writes all 32 bits of v.
func (w *Writer) Float32(v float32) { w.Bits(uint64(math.Float32bits(v)), 32) }

// Bytes writes a length and then the bytes.
func (w *Writer) Bytes(data []byte) {
	w.Count(len(data))
	if w.free == 0 {
		w.data = append(w.data, data...)
		return
	}
	last := len(w.data) - 1
	w.data = append(w.data, data...)
	out, used := w.data[last:], uint(8-w.free)&7
	carry := out[0]
	for i, b := range out[1:] {
		out[i] = carry | b<<used
		carry = b >> (8 - used)
	}
	out[len(out)-1] = carry
}

// Text writes a string as Bytes does.
func (w *Writer) Text(s string) { w.Bytes([]byte(s)) }

const countOrder = 2
