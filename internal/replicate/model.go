package replicate

import "math/bits"

// context picks the odds of a decision.
type context uint16

// A channel is a kind of number, with contexts of its own.
type channel uint8

const (
	levelChannel  channel = iota // x and z of a position
	heightChannel                // y
	rotationChannel
	velocityChannel
	spinChannel
	accelerationChannel
	pointChannel
	sightChannel // any number of a body that is not in the ledger
	channels
)

const (
	scales     = 16 // classes of a residual's expected size, two to an octave
	sizeSteps  = 12 // contexts within one scale
	countSteps = 8  // contexts of a count
	activities = 8  // classes of how lately and how much a body moved
)

// The first context of each kind of decision.
const (
	listedContexts   context = 0
	goneContexts             = listedContexts + 4*activities
	statusContexts           = goneContexts + 2
	asleepContexts           = statusContexts + 2*activities
	teleportContexts         = asleepContexts + 2
	axisContexts             = teleportContexts + 1
	resizedContexts          = axisContexts + 4
	unmovedContexts          = resizedContexts + 2
	knownContexts            = unmovedContexts + 4*activities
	skipContexts             = knownContexts + countSteps
	freshContexts            = skipContexts + countSteps
	gapContexts              = freshContexts + countSteps
	pointsContexts           = gapContexts + countSteps
	residualContexts         = pointsContexts + countSteps
	contexts                 = residualContexts + context(channels)*scales*sizeSteps
)

// model holds the odds of every context.
type model [contexts]odds

// untaught is the model before any message: even odds, held loosely.
var untaught = func() (m model) {
	for i := range m {
		m[i] = newOdds(1<<15, 1)
	}
	return m
}()

func (m *model) learn(lessons []uint16) {
	for _, lesson := range lessons {
		m[lesson>>1].learn(lesson & 1)
	}
}

func oneIf(condition bool) context {
	if condition {
		return 1
	}
	return 0
}

// count codes any number: its length in unary, and then its bits.
func (c *coder) count(first context, value uint64) uint64 {
	length := 0
	for length < 64 && c.flag(first+context(min(length, countSteps-1)), bits.Len64(value) > length) {
		length++
	}
	if length == 0 {
		return 0
	}
	return 1<<(length-1) | c.plain(value, length-1)
}

// scaleOf classes an expected size, given in quarters of a step.
func scaleOf(quarters uint32) int {
	n := uint64(quarters) + 2
	octave := bits.Len64(n) - 2
	return min(2*octave+int(n>>octave&1), scales-1)
}

func magnitude(x int32) uint32 { return uint32(max(int64(x), -int64(x))) }

// residual codes a signed number of about the expected size, in quarters of a step. Its length
// in bits is found by stepping up or down from the expected length. Its sign and lower bits are plain.
func (c *coder) residual(ch channel, expected uint32, value int32) int32 {
	const half = sizeSteps / 2
	scale, size := scaleOf(expected), magnitude(value)
	first := residualContexts + context((int(ch)*scales+scale)*sizeSteps)
	actual, start := bits.Len32(size), max(scale/2-1, 0)
	length := start
	if c.flag(first, actual > start) {
		for length++; length < 32 && c.flag(first+context(min(length-start, half)), actual > length); {
			length++
		}
	} else {
		for length > 0 && c.flag(first+context(half+1+min(start-length, half-2)), actual < length) {
			length--
		}
	}
	if length == 0 {
		return 0
	}
	rest := c.plain(uint64(size)<<1|uint64(oneIf(value < 0)), length)
	if size = 1<<(length-1) | uint32(rest>>1); rest&1 == 1 {
		return -int32(size)
	}
	return int32(size)
}
