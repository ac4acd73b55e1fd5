package delta

import "math/bits"

// context selects the probability that a binary decision is coded with.
type context uint16

const (
	countSteps = 8 // contexts of a count
	activities = 8 // classes of how lately and how fast a body moved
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
	sameShiftContexts         = unmovedContexts + 4*activities
	strideContexts            = sameShiftContexts + 2
	sameStateContexts         = strideContexts + 6
	skipContexts              = sameStateContexts + 1
	spanContexts              = skipContexts + countSteps
	newContexts               = spanContexts + countSteps
	gapContexts               = newContexts + countSteps
	teleportsContexts         = gapContexts + countSteps
	pointsContexts            = teleportsContexts + countSteps
	escapeContexts            = pointsContexts + countSteps
	contexts                  = escapeContexts + countSteps
)

// model is the range coder's adaptive model, for one connection.
type model struct {
	probabilities [contexts]probability
	slots         [int(channels) * scales]uint16 // of each histogram in adapted, from 1; 0 until its first update
	adapted       []histogram
	sum           uint16 // means nothing, but keeps the compiler from dropping prefetch
}

func (m *model) histogram(at int) *histogram {
	if place := m.slots[at]; place > 0 {
		return &m.adapted[place-1]
	}
	return &priors[at%scales]
}

// prefetch brings the histograms into the cache, all at once. Many clients' models do not stay there from one update
// to the next, and the coder would wait for each histogram in turn, which takes longer than the coding.
func (m *model) prefetch() {
	var sum uint16
	for i := range m.adapted {
		sum += m.adapted[i].starts[0]
	}
	m.sum = sum
}

// modelUpdate lists what one message coded. The model adapts to it once the message is acknowledged.
type modelUpdate struct {
	flags   []uint16 // a context and, in the lowest bit, the outcome
	symbols []uint16 // a histogram and, in the lowest symbolBits, the symbol
}

func (l modelUpdate) emptied() modelUpdate { return modelUpdate{l.flags[:0], l.symbols[:0]} }

func newModel() (m model) {
	for at := range m.probabilities {
		m.probabilities[at] = evenProbability
	}
	return m
}

func (m *model) apply(l modelUpdate) {
	for _, observation := range l.flags {
		m.probabilities[observation>>1].update(observation & 1)
	}
	for _, observation := range l.symbols {
		at := observation >> symbolBits
		if m.slots[at] == 0 {
			m.adapted = append(m.adapted, priors[at%scales])
			m.slots[at] = uint16(len(m.adapted))
		}
		m.adapted[m.slots[at]-1].update(observation % (1 << symbolBits))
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
	return 1<<(length-1) | c.rawBits(value, length-1)
}
