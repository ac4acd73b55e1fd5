package lab

import (
	"net/netip"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// disruption is a random event that a soak injects into a match or one of its clients.
type disruption struct {
	perTenSeconds float64
	apply         func(d rng, bed *testbed.Bed, n *testbed.Node) error
}

var disruptions = []disruption{
	{2, func(_ rng, bed *testbed.Bed, _ *testbed.Node) error { return bed.Sector.Restart() }},
	{2, quit}, {5, changePort}, {10, changeDisplay}, {5, changeUpdateRate}, {40, sendRequest},
}

// randomDisruptions picks which kinds of disruption a match has, and returns the function that injects them.
func randomDisruptions(d rng) func(*testbed.Bed) error {
	var chosen []disruption
	for _, m := range disruptions {
		if d.oneIn(3) {
			chosen = append(chosen, m)
		}
	}
	return func(bed *testbed.Bed) error {
		for _, m := range chosen {
			n := pick(d, bed.Nodes...)
			if d.Float64() >= m.perTenSeconds/(10*pollsPerSecond) || n.Suspended || n.Status() != client.Playing {
				continue
			}
			if err := m.apply(d, bed, n); err != nil {
				return err
			}
		}
		return nil
	}
}

// quit spares the first client, so that some client is left to converge.
func quit(_ rng, bed *testbed.Bed, n *testbed.Node) error {
	if n != bed.Nodes[0] {
		n.Close(n.Local(), n.Transmit)
		n.Bot = nil
	}
	return nil
}

// changePort simulates NAT rebinding.
func changePort(_ rng, _ *testbed.Bed, n *testbed.Node) error {
	const clients = limits.MaxPlayers // whose first ports are their numbers
	n.Addr.IP = netip.AddrPortFrom(n.Addr.IP.Addr(), n.Addr.IP.Port()+clients)
	return nil
}

func changeDisplay(d rng, _ *testbed.Bed, n *testbed.Node) error {
	if d.oneIn(2) {
		return n.SetRemote(anyRemote(d))
	}
	return n.SetPrediction(anyPrediction(d))
}

// anyRemote and anyPrediction mostly leave the choice to the sector, as users do.
func anyRemote(d rng) client.Remote {
	if !d.oneIn(5) {
		return 0
	}
	return pick(d, client.Snap, client.Linear, client.Quadratic, client.Interpolate, client.Simulate)
}

func anyPrediction(d rng) client.Prediction {
	if !d.oneIn(4) {
		return 0
	}
	return pick(d, client.PredictAvatar, client.PredictAvatar, client.PredictNearby, client.PredictNothing)
}

func changeUpdateRate(d rng, bed *testbed.Bed, _ *testbed.Node) error {
	if bed.Sector.Info().Mode == scene.Rollback {
		return nil
	}
	return bed.Sector.SetUpdateRate(pick(d, 5, 30, 120))
}

// sendRequest sends the manager a random request, which the scene's access rules may refuse.
func sendRequest(d rng, _ *testbed.Bed, n *testbed.Node) error {
	if n.Match() == nil {
		return nil
	}
	var loose []physics.Body
	for body := range n.Match().World().Bodies() {
		if body.Motion == physics.Dynamic {
			loose = append(loose, body)
		}
	}
	if len(loose) == 0 {
		return nil
	}
	body := pick(d, loose...)
	above := body.Position.Add(vec.XYZ(0, 2, 0))
	toss := vec.XYZ(0, 3*body.Mass, 0)
	// An error here is a refusal too: the client has asked too much, or is only watching.
	_, _ = n.Ask(pick(d,
		manager.Request{Action: manager.Impulse, Body: body.ID, Vector: toss},
		manager.Request{Action: manager.AddForce, Body: body.ID, Name: "lift", Vector: toss, Seconds: 1},
		manager.Request{Action: manager.Teleport, Body: body.ID, Position: above},
		manager.Request{Action: manager.Spawn, Body: body.ID, Position: above},
		manager.Request{Action: manager.Remove, Body: body.ID},
		manager.Request{Action: manager.Grab, Body: body.ID},
		manager.Request{Action: manager.Drag, Position: above},
		manager.Request{Action: manager.Release},
	))
	return nil
}
