package replicate

import "math/bits"

// context picks the odds of a decision.
type context uint16

// A channel is a kind of number, with contexts of its own.
type channel uint8

// Each vector has three: for its first, second and third component in the order of coding.
const (
	positionChannel channel = 3 * iota
	rotationChannel
	velocityChannel
	spinChannel
	accelerationChannel
	pointChannel
	sightChannel // any vector of a body that is not in the ledger
	channels
)

const (
	scales     = 20 // classes of a residual's expected size, two to an octave
	countSteps = 8  // contexts of a count
	activities = 8  // classes of how lately and how fast a body moved
)

// The contexts of a residual within its scale. The first asks whether it is longer than expected.
const (
	longerSteps   = 6
	shorterSteps  = 5
	shorterStep   = 1 + longerSteps
	signStep      = shorterStep + shorterSteps
	secondBitStep = signStep + 2
	residualSteps = secondBitStep + 2
)

// The first context of each kind of decision.
const (
	listedContexts    context = 0
	goneContexts              = listedContexts + 4*activities
	statusContexts            = goneContexts + 2
	asleepContexts            = statusContexts + activities + 1
	rareContexts              = asleepContexts + 2
	axisContexts              = rareContexts + 1
	resizedContexts           = axisContexts + 2
	unmovedContexts           = resizedContexts + 2
	strideContexts            = unmovedContexts + 4*activities
	alikeContexts             = strideContexts + 6
	skipContexts              = alikeContexts + 1
	spanContexts              = skipContexts + countSteps
	freshContexts             = spanContexts + countSteps
	gapContexts               = freshContexts + countSteps
	teleportsContexts         = gapContexts + countSteps
	pointsContexts            = teleportsContexts + countSteps
	residualContexts          = pointsContexts + countSteps
	contexts                  = residualContexts + context(channels)*scales*residualSteps
)

// model holds the odds of every context.
type model [contexts]odds

// untaught is the model before any message. It knows only that residuals are near their expected length.
var untaught = func() (m model) {
	for at := range contexts {
		switch {
		case at < residualContexts:
			m[at] = newOdds(1<<15, 0)
		case (at-residualContexts)%residualSteps < signStep:
			m[at] = newOdds(26000, 3)
		default:
			m[at] = newOdds(1<<15, 8)
		}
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

// scaleOf classes an expected size, in steps.
func scaleOf(size float32) int {
	quarters := uint32(max(nearest(float64(float32(4*size))), 0)) + 2
	octave := bits.Len32(quarters) - 2
	return min(2*octave+int(quarters>>octave&1), scales-1)
}

// residual codes a signed number of about the expected size. It finds the length in bits by stepping
// up or down from the expected length, and then gives the sign and the bits below the highest.
func (c *coder) residual(ch channel, expected float32, value int32) int32 {
	scale, size := scaleOf(expected), uint32(max(int64(value), -int64(value)))
	first := residualContexts + context((int(ch)*scales+scale)*residualSteps)
	actual, start := bits.Len32(size), max(scale/2-1, 0)
	length := start
	if c.flag(first, actual > start) {
		for length++; length < 32 && c.flag(first+context(min(length-start, longerSteps)), actual > length); {
			length++
		}
	} else {
		for length > 0 && c.flag(first+shorterStep+context(min(start-length, shorterSteps-1)), actual < length) {
			length--
		}
	}
	if length == 0 {
		return 0
	}
	coded := int32(1)
	negative := c.flag(first+signStep+oneIf(length > start), value < 0)
	if rest := length - 2; rest >= 0 {
		second := c.flag(first+secondBitStep+oneIf(length > start+1), size>>rest&1 == 1)
		coded = (2|int32(oneIf(second)))<<rest | int32(c.plain(uint64(size), rest))
	}
	if negative {
		return -coded
	}
	return coded
}
