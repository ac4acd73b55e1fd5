package delta

import "math/bits"

// probability is the adaptive chance that a decision is true, out of 65,536, in its upper half.
// The lower half counts the decisions seen, so that it learns fast at first and then settles.
type probability uint32

const (
	maxSeen                     = 255 // decisions
	minProbability              = 24
	evenProbability probability = 1 << 31
)

// learningRates holds 32,768/(seen+1.5).
var learningRates = func() (rates [maxSeen + 1]int32) {
	for seen := range rates {
		rates[seen] = int32(65536 / (2*seen + 3))
	}
	return rates
}()

func (o *probability) update(outcome uint16) {
	chance, seen := int32(*o>>16), uint8(*o)
	target := minProbability + int32(outcome)*(65536-2*minProbability)
	chance += ((target-chance)*learningRates[seen] + 1<<14) >> 15
	*o = probability(chance)<<16 | min(probability(seen)+1, maxSeen)
}

// coder is a range coder that runs either way, so that one description of
// the format serves both ends. Each method takes the value to write, which it
// ignores when reading, and returns the value coded.
type coder struct {
	reading       bool
	data          []byte
	next          int    // reading: the index of the next byte; past the end they are zero
	low           uint64 // writing: the interval's start; reading: the code's offset from it
	width         uint32
	model         *model
	probabilities [contexts]probability // a copy of the model's, which learns as the message goes on
	modelUpdate   modelUpdate
}

func (c *coder) startWriting(m *model, data []byte, spare modelUpdate) {
	c.reading = false
	c.data = data[:0]
	c.next = 0
	c.low = 0
	c.width = 1<<32 - 1
	c.model = m
	c.probabilities = m.probabilities
	c.modelUpdate = spare.emptied()
	m.prefetch()
}

func (c *coder) startReading(m *model, data []byte, spare modelUpdate) {
	c.startWriting(m, nil, spare)
	c.reading = true
	c.data = data
	for range 4 {
		c.shiftIn()
	}
}

func (c *coder) shiftIn() {
	c.low = uint64(uint32(c.low) << 8)
	if c.next < len(c.data) {
		c.low |= uint64(c.data[c.next])
	}
	c.next++
}

func (c *coder) shiftOut() {
	if c.low >= 1<<32 {
		for i := len(c.data) - 1; i >= 0; i-- {
			c.data[i]++
			if c.data[i] != 0 {
				break
			}
		}
	}
	c.data = append(c.data, byte(c.low>>24))
	c.low = uint64(uint32(c.low) << 8)
}

func (c *coder) renormalize() {
	for ; c.width < 1<<24; c.width <<= 8 {
		if c.reading {
			c.shiftIn()
		} else {
			c.shiftOut()
		}
	}
}

// finish ends the code with one byte: with zeros after it, that lies in the interval.
func (c *coder) finish() []byte {
	c.low += 1<<24 - 1
	c.shiftOut()
	return c.data
}

// overrun reports whether reading has gone past all that a writer of these bytes could have coded.
func (c *coder) overrun() bool { return c.reading && c.next > len(c.data)+3 }

// exhausted reports whether reading has used exactly the bytes that were written.
func (c *coder) exhausted() bool { return c.next == len(c.data)+3 }

// bitsWritten is right to within one.
func (c *coder) bitsWritten() int { return 8*len(c.data) + bits.LeadingZeros32(c.width) }

// flag codes a decision with the probability of its context, and adapts that.
func (c *coder) flag(at context, value bool) bool {
	o := &c.probabilities[at]
	split := (c.width >> 16) * uint32(*o>>16)
	if c.reading {
		value = c.low < uint64(split)
	}
	var outcome uint16
	if value {
		outcome = 1
		c.width = split
	} else {
		c.width -= split
		if c.reading {
			c.low -= uint64(split)
		} else {
			c.low += uint64(split)
		}
	}
	c.modelUpdate.flags = append(c.modelUpdate.flags, uint16(at)<<1|outcome)
	o.update(outcome)
	if c.width < 1<<24 {
		c.renormalize()
	}
	return value
}

// symbol codes one of a histogram's symbols.
func (c *coder) symbol(h *histogram, symbol int) int {
	unit := c.width >> probabilityBits
	if c.reading {
		share := uint32(c.low) / unit
		for symbol = 0; symbol < symbols-1 && uint32(h.starts[symbol+1]) <= share; {
			symbol++
		}
		c.low -= uint64(unit * uint32(h.starts[symbol]))
	} else {
		c.low += uint64(unit * uint32(h.starts[symbol]))
	}
	c.width = unit * uint32(h.starts[symbol+1]-h.starts[symbol])
	if c.width < 1<<24 {
		c.renormalize()
	}
	return symbol
}

// rawBits codes the lowest count bits of value without modelling.
func (c *coder) rawBits(value uint64, count int) (coded uint64) {
	for count > 0 {
		n := min(count, 12)
		count -= n
		c.width >>= n
		digit := value >> count & (1<<n - 1)
		if c.reading {
			digit = min(uint64(uint32(c.low)/c.width), 1<<n-1)
			c.low -= digit * uint64(c.width)
		} else {
			c.low += digit * uint64(c.width)
		}
		coded = coded<<n | digit
		if c.width < 1<<24 {
			c.renormalize()
		}
	}
	return coded
}
