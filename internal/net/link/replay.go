package link

const (
	replayWindow = 1024 // how many packets late one may arrive and still be accepted
	lookBehind   = 4096 // a short counter is read as at most this far back; the rest of its range lies ahead
)

// replayFilter remembers which packet counters have been accepted.
type replayFilter struct {
	next uint64 // one more than the highest accepted
	seen [replayWindow / 64]uint64
}

// expand recovers a full counter from its low 16 bits. A wrong guess gives a wrong nonce, and so fails authentication.
func (f *replayFilter) expand(short uint16) uint64 {
	lowest := f.next - min(f.next, lookBehind)
	return lowest + uint64(short-uint16(lowest))
}

func (f *replayFilter) isFresh(counter uint64) bool {
	if counter >= f.next {
		return true
	}
	word, bit := f.slot(counter)
	return f.next-counter <= replayWindow && *word&bit == 0
}

// accept records a fresh counter. Only authentic packets may move the window.
func (f *replayFilter) accept(counter uint64) {
	if counter >= f.next+replayWindow {
		clear(f.seen[:])
		f.next = counter
	}
	for ; f.next <= counter; f.next++ {
		word, bit := f.slot(f.next)
		*word &^= bit
	}
	word, bit := f.slot(counter)
	*word |= bit
}

func (f *replayFilter) slot(counter uint64) (word *uint64, bit uint64) {
	return &f.seen[counter%replayWindow/64], 1 << (counter % 64)
}
