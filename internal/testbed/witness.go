package testbed

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// What rounding for the wire can do, in metres and in the sine of half an angle.
const positionSlack, rotationSlack = 0.002, 0.006

// testimony is the server's state at one tick.
type testimony struct {
	poses map[physics.BodyID]vec.Pose // of the bodies that are not static
	softs map[physics.SoftID][]vec.Vec3
	game  []byte // what every client is told of the game
}

func testify(m *sim.Match) testimony {
	t := testimony{poses: map[physics.BodyID]vec.Pose{}, softs: map[physics.SoftID][]vec.Vec3{}, game: m.AppendRows(nil, sim.Shared, 0)}
	for body := range m.World().Bodies() {
		if body.Motion != physics.Static {
			t.poses[body.ID] = body.Pose()
		}
	}
	for soft := range m.World().Softs() {
		t.softs[soft.ID] = m.World().AppendSoftPoints(nil, soft.ID)
	}
	for _, p := range m.Players() {
		t.game = p.Append(t.game)
	}
	return t
}

// convergeStates requires each node to hold, at some tick, what the server had at that tick.
// Where more moves for ever than a client's byte budget carries, no update is whole:
// each body must then be as the server had it at some tick of the last second.
func (b *Bed) convergeStates(nodes []*Node) (err error) {
	match, history := (*sim.Match)(b.Sector.Match()), map[physics.Tick]testimony{}
	second := b.Sector.Info().TickRate
	b.OnTick = func() {
		history[match.Tick()] = testify(match)
		delete(history, match.Tick()-physics.Tick(second))
	}
	defer func() { b.OnTick = nil }()
	b.RunUntil(patience, func() bool {
		nodes = slices.DeleteFunc(nodes, func(n *Node) bool {
			mismatch := fmt.Errorf("is %v, and has had no whole update since tick %d", n.Status(), n.Stats().Confirmed)
			if server, ok := history[n.Stats().Confirmed]; ok {
				mismatch = b.compare(n, server, server)
			} else if len(history) == second && n.Status() == client.Playing {
				mismatch = b.compare(n, history[match.Tick()], slices.Collect(maps.Values(history))...)
			}
			if mismatch != nil {
				err = fmt.Errorf("player %d %w", n.Player(), mismatch)
			}
			return mismatch == nil
		})
		return len(nodes) == 0
	})
	if len(nodes) == 0 {
		return nil
	}
	return err
}

func (t testimony) hasBody(id physics.BodyID, pose vec.Pose) bool {
	own, exists := t.poses[id]
	turn := own.Relative(pose).Rotation
	return exists && pose.Position.Sub(own.Position).Len() <= positionSlack && vec.XYZ(turn.X, turn.Y, turn.Z).Len() <= rotationSlack
}

func (t testimony) hasSoft(id physics.SoftID, points []vec.Vec3) bool {
	return slices.EqualFunc(t.softs[id], points, func(a, b vec.Vec3) bool { return a.Sub(b).Len() <= positionSlack })
}

// compare requires a node to have the server's game state and bodies, each where one of some testimonies has it.
func (b *Bed) compare(n *Node, server testimony, accepted ...testimony) error {
	own := testify((*sim.Match)(n.Match()))
	if !bytes.Equal(own.game, server.game) {
		return fmt.Errorf("has the game state %x, and the server %x", own.game, server.game)
	}
	for _, id := range slices.Sorted(maps.Keys(own.poses)) {
		got, _ := n.Reported(id)
		if !slices.ContainsFunc(accepted, func(t testimony) bool { return t.hasBody(id, got) }) {
			return fmt.Errorf("has body %d at %v, and the server at %v", id, got, server.poses[id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(server.softs)) {
		got := n.AppendReportedPoints(nil, id)
		if (len(got) > 0 || b.interestRadius == 0) && !slices.ContainsFunc(accepted, func(t testimony) bool { return t.hasSoft(id, got) }) {
			return fmt.Errorf("does not have soft body %d where the server has it", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(server.poses)) {
		wanted := b.interestRadius == 0
		for body := range b.Sector.Match().Controls(n.Player()) {
			wanted = wanted || server.poses[id].Position.Sub(server.poses[body].Position).Len() < b.interestRadius
		}
		if _, has := own.poses[id]; wanted && !has {
			return fmt.Errorf("lacks body %d", id)
		}
	}
	return nil
}
