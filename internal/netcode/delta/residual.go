package delta

import (
	"math"
	"math/bits"
)

// A channel is a kind of residual, with histograms of its own.
type channel uint8

// Each vector has three: for its first, second and third component in the order of coding.
const (
	positionChannel channel = 3 * iota
	rotationChannel
	velocityChannel
	angularVelocityChannel
	accelerationChannel
	pointChannel
	newBodyChannel // any vector of a body that is not in the baseline
	channels
)

// A residual is one symbol, and then raw bits. Symbol 0 is zero, and the
// others are a class of size and a sign. There are two classes to an octave.
const (
	scales          = 24 // classes of a residual's expected size
	escapeClass     = 14 // sizes too large for the other classes
	symbols         = 1 + 2*(escapeClass+1)
	symbolBits      = 5
	probabilityBits = 15
)

// scaleOf classes an expected size, in steps, by its exponent and highest fraction bit.
func scaleOf(size float32) int {
	if size >= 0 && size < 1<<(scales/2-1)-1 {
		return int(math.Float32bits(size+0.5)>>22) - 2*126
	}
	return scales - 1
}

// shiftOf is how many low bits of a size are raw in every class.
func shiftOf(scale int) int { return max(scale/2-5, 0) }

// classRange returns a class's least member, and the bits that tell its members apart.
func classRange(class int) (least uint32, extra int) {
	if class < 4 {
		return uint32(class), 0
	}
	extra = class/2 - 1
	return uint32(2+class%2) << extra, extra
}

func classOf(n uint32) int {
	extra := max(bits.Len32(n)-2, 0)
	return min(2*extra+int(n>>extra), escapeClass)
}

// histogram holds the adaptive probabilities of the symbols in one channel at one scale.
type histogram struct {
	starts [symbols + 1]uint16 // each symbol's share of 2^probabilityBits begins here
	counts [symbols]uint16
	due    uint16 // updates until starts is next worked out
}

const (
	countIncrement = 32                 // what an update adds to a count
	priorCount     = 8 * countIncrement // the sum of counts before any
	fullCount      = 1 << 15            // past this sum all counts are halved, so that old symbols fade
)

// priors take the chance of a size below x to be x/(x+expected), which has a long tail.
var priors = func() (all [scales]histogram) {
	for scale := range all {
		h, expected, below := &all[scale], max((2+scale%2)<<(scale/2)-1, 1), 0 // in quarters of a step
		for class := 0; class <= escapeClass+1; class++ {
			reached := priorCount
			if least, _ := classRange(class); class <= escapeClass {
				x := 4*int(least)<<shiftOf(scale) + 2
				reached = priorCount * x / (x + expected)
			}
			if class == 0 {
				h.counts[0] = uint16(reached + 1)
			} else {
				h.counts[2*class-1], h.counts[2*class] = uint16((reached-below)/2+1), uint16((reached-below)/2+1)
			}
			below = reached
		}
		h.normalize()
	}
	return all
}()

func (h *histogram) update(symbol uint16) {
	h.counts[symbol] += countIncrement
	h.due--
	if h.due == 0 {
		h.normalize()
	}
}

// normalize gives every symbol at least one share, and the rest by its count.
func (h *histogram) normalize() {
	var total, sum uint32
	for _, count := range h.counts {
		total += uint32(count)
	}
	perCount := (1<<probabilityBits - symbols) << 16 / total
	for i, count := range h.counts {
		sum += uint32(count)
		h.starts[i+1] = uint16(sum*perCount>>16) + uint16(i+1)
		if total > fullCount {
			h.counts[i] -= count / 2
		}
	}
	h.due = uint16(min(total/(8*countIncrement), 64))
}

// residual codes a signed number of about the expected size.
func (c *coder) residual(ch channel, expected float32, value int32) int32 {
	scale := scaleOf(expected)
	at, shift := int(ch)*scales+scale, shiftOf(scale)
	negative := uint32(value) >> 31
	rest := (uint32(value) ^ -negative) + negative - 1 // the size, less one
	symbol := 0
	if value != 0 {
		symbol = 1 + 2*classOf(rest>>shift) + int(negative)
	}
	symbol = c.symbol(c.model.histogram(at), symbol)
	c.modelUpdate.symbols = append(c.modelUpdate.symbols, uint16(at<<symbolBits|symbol))
	if symbol == 0 {
		return 0
	}
	class := (symbol - 1) / 2
	least, extra := classRange(class)
	least, extra = least<<shift, extra+shift
	if class == escapeClass {
		extra = int(c.count(escapeContexts, uint64(max(bits.Len32(rest-least)-extra, 0)))%32) + extra
	}
	rest = least + uint32(c.rawBits(uint64(rest-least), extra))
	negative = uint32(symbol-1) % 2
	return int32(((rest + 1) ^ -negative) + negative)
}
