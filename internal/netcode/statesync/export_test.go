package statesync

import (
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// Held returns the entities that the client holds.
func (r *Replica) Held() []uint64 { return r.exact.held }

// EditConfirmed changes the client's world at its confirmed tick.
func (r *Replica) EditConfirmed(edit func(*physics.World)) {
	r.rewindTo(r.exact.confirmed)
	edit(r.match.World())
	r.exact.stage = confirmedOnly
}

// Downlinks returns the clients' downlinks, in the order in which they connected.
func (s *Server) Downlinks() (all []mode.Downlink) {
	for _, d := range s.downlinks {
		all = append(all, d)
	}
	return all
}

// PeerOf returns where a downlink keeps its peer, so that a test can wrap it.
func PeerOf(d mode.Downlink) *mode.Peer { return &d.(*downlink).Peer }

// Config returns what a client was made from.
func (c *Client) Config() mode.ClientConfig { return c.config }

// ReceiveFrame takes a frame, by the count of those before it, that brings the neighbourhood to a tick.
func (r *Replica) ReceiveFrame(count int64, tick physics.Tick, data []byte) error {
	return r.receiveProgress(tick, &wire.Progress{First: frameNumber(count), Frames: [][]byte{data}})
}
