package testbed

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// reference is an offline simulation that runs each confirmed entry once, with no rollback and no keyframes.
type reference struct {
	match   *match.Match
	entries []match.Entry // all so far, by tick
	next    int           // the first not yet run
}

func (r *reference) addEntry(e match.Entry) { r.entries = append(r.entries, e) }

// hashAt runs on to a confirmed tick, which must not be before the last one asked for.
func (r *reference) hashAt(tick physics.Tick) uint64 {
	for r.match.Tick() < tick {
		first := r.next
		for r.next < len(r.entries) && r.entries[r.next].Tick == r.match.Tick() {
			r.next++
		}
		_ = r.match.Step(r.entries[first:r.next]) // the sector has reported any error
	}
	return r.match.Hash()
}

// Journal returns the entries that the server has confirmed.
func (b *Bed) Journal() []match.Entry { return b.reference.entries }

// compareHashes requires each node to hold, bit for bit, the state that an offline run of the confirmed entries gives.
func (b *Bed) compareHashes(nodes []*Node) error {
	quiet := b.Sector.Info().Tick
	b.RunUntil(b.Timeout, func() bool {
		return !slices.ContainsFunc(nodes, func(n *Node) bool { return n.Stats().CheckedTick <= quiet })
	})
	slices.SortStableFunc(nodes, func(a, b *Node) int { return int(a.Stats().CheckedTick - b.Stats().CheckedTick) })
	for _, n := range nodes {
		stats := n.Stats()
		if stats.CheckedTick <= quiet {
			return fmt.Errorf("player %d is %v, and has confirmed nothing since tick %d", n.Player(), n.Status(), stats.CheckedTick)
		}
		if want := b.reference.hashAt(stats.CheckedTick); stats.CheckedHash != want {
			return fmt.Errorf("player %d has the hash %016x at tick %d; an offline run gives %016x", n.Player(), stats.CheckedHash, stats.CheckedTick, want)
		}
	}
	return nil
}
