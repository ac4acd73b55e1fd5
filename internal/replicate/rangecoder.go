package replicate

import "math/bits"

// odds is the learnt chance that a decision is true, out of 65,536, in its upper half.
// The lower half counts the decisions seen, so that it learns fast at first and then settles.
type odds uint32

const (
	settled   = 255 // decisions
	leastOdds = 24
)

func newOdds(chance, seen int) odds { return odds(chance<<16 | seen) }

// learningRates holds 32,768/(seen+1.5).
var learningRates = func() (rates [settled + 1]int32) {
	for seen := range rates {
		rates[seen] = int32(65536 / (2*seen + 3))
	}
	return rates
}()

func (o *odds) learn(outcome uint16) {
	chance, seen := int32(*o>>16), uint8(*o)
	target := leastOdds + int32(outcome)*(65536-2*leastOdds)
	chance += ((target-chance)*learningRates[seen] + 1<<14) >> 15
	*o = odds(chance)<<16 | min(odds(seen)+1, settled)
}

// coder is a binary range coder that runs either way, so that one description of
// the format serves both ends. Each method takes the value to write, which it
// ignores when reading, and returns the value coded.
type coder struct {
	reading bool
	data    []byte
	next    int    // reading: the index of the next byte; past the end they are zero
	low     uint64 // writing: the interval's start; reading: the code's offset from it
	width   uint32
	model   *model
	lessons []uint16 // each decision's context and, in the lowest bit, outcome
	before  []odds   // what each lesson changed
}

func (c *coder) startWriting(m *model, data []byte, lessons []uint16) {
	c.reading, c.data, c.low, c.width, c.model, c.lessons = false, data[:0], 0, 1<<32-1, m, lessons[:0]
}

func (c *coder) startReading(m *model, data []byte, lessons []uint16) {
	c.reading, c.data, c.next, c.low, c.width, c.model, c.lessons = true, data, 0, 0, 1<<32-1, m, lessons[:0]
	for range 4 {
		c.shiftIn()
	}
}

// unlearn puts the model back as it was, since the message may be lost, and returns what it taught.
func (c *coder) unlearn() (lessons []uint16) {
	for i := len(c.before) - 1; i >= 0; i-- {
		c.model[c.lessons[i]>>1] = c.before[i]
	}
	c.before = c.before[:0]
	return c.lessons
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
			if c.data[i]++; c.data[i] != 0 {
				break
			}
		}
	}
	c.data = append(c.data, byte(c.low>>24))
	c.low = uint64(uint32(c.low) << 8)
}

func (c *coder) widen() {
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

// flag codes a decision at the odds of its context, and learns from it.
func (c *coder) flag(at context, value bool) bool {
	o := &c.model[at]
	split := (c.width >> 16) * uint32(*o>>16)
	if c.reading {
		value = c.low < uint64(split)
	}
	var outcome uint16
	if value {
		outcome, c.width = 1, split
	} else if c.width -= split; c.reading {
		c.low -= uint64(split)
	} else {
		c.low += uint64(split)
	}
	c.lessons, c.before = append(c.lessons, uint16(at)<<1|outcome), append(c.before, *o)
	o.learn(outcome)
	if c.width < 1<<24 {
		c.widen()
	}
	return value
}

// plain codes the lowest count bits of value at even odds.
func (c *coder) plain(value uint64, count int) (coded uint64) {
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
		c.widen()
	}
	return coded
}
