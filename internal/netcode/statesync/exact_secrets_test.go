package statesync_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// The bodies of a secretMatch. The first player starts among those that are near.
const (
	lowerCrate physics.BodyID = iota + 2
	upperCrate
	nearPost
	farCrate
	farPost
)

// secretMatch is played twice, with two values of a secret.
type secretMatch struct {
	*yardRig
	value   float32
	far     vec.Vec3 // a place that depends on it
	rival   *testbed.Node
	unknown []physics.BodyID // never in the first player's interest
}

func (m *secretMatch) spawn(def physics.BodyDef) {
	id, err := m.world().Add(def)
	m.must(err)
	m.unknown = append(m.unknown, id)
}

func (m *secretMatch) join(def physics.JointDef) {
	_, err := m.world().AddJoint(def)
	m.must(err)
}

var secrets = map[string]func(*secretMatch){
	"a far body's motion": func(m *secretMatch) { m.must(m.world().SetVelocity(farCrate, vec.XYZ(m.value, 3, 0))) },
	"a far body's definition": func(m *secretMatch) {
		m.must(m.world().Edit(farCrate, func(d *physics.BodyDef) { d.Mass = m.value }))
	},
	"where a far static body is moved":  func(m *secretMatch) { m.must(m.world().Teleport(farPost, vec.At(m.far))) },
	"where a near static body is moved": func(m *secretMatch) { m.must(m.world().Teleport(nearPost, vec.At(m.far))) },
	"where a body is teleported":        func(m *secretMatch) { m.must(m.world().Teleport(lowerCrate, vec.At(m.far))) },
	"a force on a teleported body": func(m *secretMatch) {
		m.must(m.world().Teleport(upperCrate, vec.At(m.far)))
		m.must(m.world().ApplyForce(upperCrate, m.far))
	},
	"a joint on a teleported body": func(m *secretMatch) {
		m.must(m.world().Teleport(upperCrate, vec.At(m.far)))
		m.join(physics.BallJoint(0, upperCrate, m.far, vec.Vec3{}))
	},
	"a body that is teleported and redefined": func(m *secretMatch) {
		m.must(m.world().Edit(upperCrate, func(d *physics.BodyDef) { d.Mass, d.Position = m.value, m.far }))
	},
	"a body once it has flown off": func(m *secretMatch) {
		m.must(m.world().SetVelocity(upperCrate, vec.XYZ(40, 10, 0)))
		m.must(m.Run(600 * ms))
		m.must(m.world().SetVelocity(upperCrate, vec.XYZ(m.value, 0, 0)))
	},
	"a spawned body": func(m *secretMatch) { m.spawn(crate(m.far)) },
	"a spawned static body": func(m *secretMatch) {
		m.spawn(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: m.far})
	},
	"a spawned soft body": func(m *secretMatch) {
		_, err := m.world().AddSoft(physics.Rope(m.far, m.far.Add(vec.XYZ(1, 0, 0)), 4))
		m.must(err)
	},
	"a far body that has a filter joint with a near one": func(m *secretMatch) {
		m.must(m.world().Teleport(farCrate, vec.At(m.far)))
		m.join(physics.FilterJoint(upperCrate, farCrate))
	},
	"another player's input": func(m *secretMatch) {
		m.must(m.rival.SetInput(m.rival.Controls()[0].Body, yardInput{X: 0.1, Bid: uint8(m.value)}))
	},
	"server-only state": func(m *secretMatch) { yardSecret.Set(m.Sector.Match(), uint64(m.value)) },
}

// sentWith plays a match with one value of a secret, and returns all that the first player was sent.
func sentWith(t *testing.T, secret func(*secretMatch), value, interestRadius float32) *tap {
	sc, near := emptyYard(), yardSpawn(1).Add(vec.XYZ(3, 0, 0))
	sc.Updates.InterestRadius = interestRadius
	sc.Add(crate(near))
	sc.Add(crate(near.Add(vec.XYZ(0, 1, 0))))
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: near.Add(vec.XYZ(0, 0.5, -2))})
	sc.Add(crate(vec.XYZ(200, 0, 0)))
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: vec.XYZ(210, 0.5, 0)})
	m := &secretMatch{yardRig: newYardRig(t, sc, 1), value: value, far: vec.XYZ(100+value, 2, 0), unknown: []physics.BodyID{farCrate}}
	n := m.add(client.Config{}, goodLink)
	sent := m.tapFirst()
	m.must(m.Run(500 * ms))
	m.rival = m.add(client.Config{Light: true}, goodLink)
	m.must(m.Run(500 * ms))
	rivalsBody := m.rival.Controls()[0].Body
	m.must(m.world().Teleport(rivalsBody, vec.At(near.Add(vec.XYZ(-3, 1, 3)))))
	m.must(m.Run(500 * ms))
	if !n.Exact(upperCrate) || !n.Exact(rivalsBody) || len(sent.ofKind(wire.OpStart)) != 1 {
		t.Fatal("the player does not hold what is near, or the tap began late")
	}
	secret(m)
	for range 15 {
		m.must(m.Run(100 * ms))
		for _, id := range m.unknown {
			if _, found := n.Match().World().Body(id); found && interestRadius > 0 {
				t.Fatalf("the player has body %d", id)
			}
		}
	}
	if n.Stats().Desyncs > 0 {
		t.Error("the player had a desync")
	}
	return sent
}

// leaks reports whether any byte that the first player is sent, in a frame, a delta, an item or an event, depends on a secret.
func leaks(t *testing.T, secret func(*secretMatch), interestRadius float32) bool {
	return !slices.EqualFunc(sentWith(t, secret, 5, interestRadius).sent, sentWith(t, secret, 23, interestRadius).sent, bytes.Equal)
}

func TestNothingThatAClientIsSentDependsOnASecret(t *testing.T) {
	for name, secret := range secrets {
		t.Run(name, func(t *testing.T) {
			if leaks(t, secret, 9) {
				t.Error("what the player was sent depends on it")
			}
		})
	}
}

func TestALeakIsSeen(t *testing.T) {
	for _, name := range []string{"a far body's motion", "a spawned static body"} {
		if !leaks(t, secrets[name], 0) {
			t.Errorf("%s seems hidden from a player who sees everything", name)
		}
	}
}
