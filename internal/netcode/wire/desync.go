package wire

import (
	"math"

	"github.com/entrain/entrain/physics"
)

// MaxDesyncHashes limits the hashes in a [Desync].
const MaxDesyncHashes = 1024

// Desync tells the server that a client's hash of a confirmed tick differs, and asks for a repair.
type Desync struct {
	Tick   physics.Tick
	Hashes []uint32 // the client's, of Tick and each tick before it in turn
}

func (m *Desync) code(c coder) {
	number(c, "the tick", &m.Tick, 12, maxTick)
	list(c, "hashes", &m.Hashes, MaxDesyncHashes, func(c coder, hash *uint32) { fixed(c, hash, 32) })
}

// DesyncState may answer a Desync, ahead of the repair: the server's state at the earliest tick known to differ.
type DesyncState struct {
	Tick  physics.Tick
	First bool   // the tick before it agrees
	State []byte // from match.Match.EncodeState
}

func (m *DesyncState) code(c coder) {
	number(c, "the tick", &m.Tick, 12, maxTick)
	c.flag(&m.First)
	c.bytes("the state's size", &m.State, math.MaxInt32)
}

// Diagnosis answers a DesyncState with what differs, in words, and the client's hash of that tick.
type Diagnosis struct {
	Tick physics.Tick
	Hash uint64
	Text string
}

func (m *Diagnosis) code(c coder) {
	number(c, "the tick", &m.Tick, 12, maxTick)
	fixed(c, &m.Hash, 64)
	c.text("the diagnosis's size", &m.Text, MaxReasonSize)
}
