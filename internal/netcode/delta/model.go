package delta

import "math/bits"

// context picks the odds of a decision.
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
	inStepContexts            = unmovedContexts + 4*activities
	strideContexts            = inStepContexts + 2
	alikeContexts             = strideContexts + 6
	skipContexts              = alikeContexts + 1
	spanContexts              = skipContexts + countSteps
	freshContexts             = spanContexts + countSteps
	gapContexts               = freshContexts + countSteps
	teleportsContexts         = gapContexts + countSteps
	pointsContexts            = teleportsContexts + countSteps
	escapeContexts            = pointsContexts + countSteps
	contexts                  = escapeContexts + countSteps
)

// model holds all that has been learnt about the messages of one connection.
type model struct {
	odds   [contexts]odds
	places [int(channels) * scales]uint16 // of each histogram in learnt, from 1; 0 until it has had a lesson
	learnt []histogram
	sum    uint16 // means nothing, but keeps the compiler from dropping fetch
}

func (m *model) histogram(at int) *histogram {
	if place := m.places[at]; place > 0 {
		return &m.learnt[place-1]
	}
	return &priors[at%scales]
}

// fetch brings the histograms into the cache, all at once. A crowd's models do not stay there from one update
// to the next, and the coder would wait for each histogram in turn, which takes longer than the coding.
func (m *model) fetch() {
	var sum uint16
	for i := range m.learnt {
		sum += m.learnt[i].starts[0]
	}
	m.sum = sum
}

// lessons are what one message teaches a model.
type lessons struct {
	flags   []uint16 // a context and, in the lowest bit, the outcome
	symbols []uint16 // a histogram and, in the lowest symbolBits, the symbol
}

func (l lessons) emptied() lessons { return lessons{l.flags[:0], l.symbols[:0]} }

func newModel() (m model) {
	for at := range m.odds {
		m.odds[at] = evenOdds
	}
	return m
}

func (m *model) learn(l lessons) {
	for _, lesson := range l.flags {
		m.odds[lesson>>1].learn(lesson & 1)
	}
	for _, lesson := range l.symbols {
		at := lesson >> symbolBits
		if m.places[at] == 0 {
			m.learnt = append(m.learnt, priors[at%scales])
			m.places[at] = uint16(len(m.learnt))
		}
		m.learnt[m.places[at]-1].learn(lesson % (1 << symbolBits))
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
