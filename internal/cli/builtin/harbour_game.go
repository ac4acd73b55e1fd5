package builtin

import (
	"errors"
	"slices"
	"sync"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	harbourRules = "harbour"

	rocketMass   = 2   // kg
	rocketThrust = 36  // N
	rocketTicks  = 100 // until it explodes by itself
	blastRadius  = 3   // m
	blastSpeed   = 7   // m/s, given to a body at its centre
	blastMass    = 150 // kg; a heavier body gets less speed
	kickReach    = 2   // m from the middle of a jelly
	kickSpeed    = 5   // m/s
	respawnTicks = 128 // between searches for bodies to respawn
	strayRadius  = 45  // m from the origin
	afloatBelow  = 0.3 // m; the middle of a jelly on the quay is higher
)

// rocket is a player's rocket in flight. They have one at a time.
type rocket struct {
	Body  physics.BodyID
	Burst physics.Tick
}

var (
	rockets     = game.NewPerPlayer[rocket]("rocket")
	rocketShape = shape.TaperedCapsule(0.13, 0.05, 0.25)
	blastShape  = shape.Sphere(blastRadius)

	// harbourHomes holds each body's initial definition.
	harbourHomes = sync.OnceValue(func() []physics.BodyDef { return harbour().Bodies })

	_ = game.Register(game.Rules{
		Name: harbourRules, Version: 1, Tick: tickHarbour,
		Uses: append(slices.Clip(control.Parts), rockets, arena.Hits),
	})
)

// tickHarbour adds to the game "walk": away from a car, Use kicks a jelly or fires a rocket.
func tickHarbour(m *game.Match) error {
	err := control.Tick(m)
	for player := range m.Left() {
		if r := rockets.Get(m, player.ID); r.Body != 0 {
			err = errors.Join(err, explode(m, player.ID, r.Body))
		}
	}
	for player := range m.Players() {
		r := rockets.Get(m, player.ID)
		if r.Body != 0 && (m.World().Tick() >= r.Burst || touchesAnything(m.World(), r.Body)) {
			err = errors.Join(err, explode(m, player.ID, r.Body))
		}
		if body, used := control.Used(m, player.ID); used {
			err = errors.Join(err, use(m, player.ID, body))
		}
	}
	if m.World().Tick()%respawnTicks == 0 {
		err = errors.Join(err, respawnBodies(m.World()), respawnJelly(m.World()))
	}
	return err
}

func touchesAnything(w *physics.World, id physics.BodyID) bool {
	for range w.Contacts(id) {
		return true
	}
	return false
}

func use(m *game.Match, player game.PlayerID, avatar physics.BodyID) error {
	w := m.World()
	self, _ := w.Body(avatar)
	if soft, middle, found := findJelly(w); found && middle.Sub(self.Position).Len() < kickReach {
		way := middle.Sub(self.Position).Mul(vec.XYZ(1, 0, 1)).Unit().AddScaled(up, 0.8)
		return w.ApplySoftImpulse(soft.ID, way.Scale(float32(soft.Mass*kickSpeed)))
	}
	if rockets.Get(m, player).Body != 0 {
		return nil
	}
	aim := self.Rotation.Rotate(vec.XYZ(0, 0.12, 1)).Unit()
	id, err := w.Add(physics.BodyDef{
		Kind: "rocket", Look: self.Look, Owner: self.Owner, Shape: rocketShape, Mass: rocketMass, GravityScale: new(float32(0.25)),
		Position: self.Position.AddScaled(up, 0.3).AddScaled(aim, 1), Rotation: vec.Between(up, aim), Velocity: self.Velocity.AddScaled(aim, 4),
		Forces: []physics.Force{{Name: "thrust", Vector: up.Scale(rocketThrust), Local: true}},
	})
	rockets.Set(m, player, rocket{id, w.Tick() + rocketTicks})
	return err
}

// explode removes a rocket, and throws what is near it outward and up.
func explode(m *game.Match, player game.PlayerID, id physics.BodyID) error {
	w := m.World()
	rockets.Set(m, player, rocket{})
	pose, exists := w.Pose(id)
	if !exists {
		return nil
	}
	arena.Hits.Emit(m, arena.Hit{Point: pose.Position, Speed: 4 * blastSpeed}, id)
	near, err := w.AppendOverlaps(nil, blastShape, pose, physics.Query{Ignore: id})
	for _, other := range near {
		b, _ := w.Body(other)
		away := b.Center.Sub(pose.Position)
		speed := float32(blastSpeed * vec.Max(1-float32(away.Len()/(2*blastRadius)), 0))
		err = errors.Join(err, w.ApplyImpulse(other, away.Unit().Add(up).Unit().Scale(float32(speed*vec.Min(b.Mass, blastMass)))))
	}
	return errors.Join(err, w.Remove(id))
}

// respawnBodies drops a body a little above its start if it is out of bounds, a car that is
// sunk or stranded, or cargo that has come to rest in the sea.
func respawnBodies(w *physics.World) error {
	for i := range harbourHomes() {
		home := &harbourHomes()[i]
		b, _ := w.Body(physics.BodyID(i + 1))
		if home.Motion != physics.Dynamic || b.Name != home.Name {
			continue
		}
		sunk := home.Position.Y > 0 && b.Position.Y < 0
		wrecked := home.Vehicle != nil && (sunk || b.Velocity.Len() < 0.3 && stranded(w, b.ID))
		if wrecked || sunk && b.Velocity.Len() < 0.1 || b.Position.Len() > strayRadius {
			// One at a time, they cannot land in each other.
			above := vec.Pose{Position: home.Position.AddScaled(up, 2.5), Rotation: home.Rotation}
			return errors.Join(w.Teleport(b.ID, above), w.SetVelocity(b.ID, vec.Vec3{}), w.SetAngularVelocity(b.ID, vec.Vec3{}))
		}
	}
	return nil
}

// stranded reports whether two or more of a car's wheels are in the air.
func stranded(w *physics.World, car physics.BodyID) bool {
	var room [4]physics.Wheel
	aloft := 0
	for _, wheel := range w.AppendWheels(room[:0], car) {
		if wheel.Ground == 0 {
			aloft++
		}
	}
	return aloft >= 2
}

// respawnJelly replaces a jelly that has gone off the quay.
func respawnJelly(w *physics.World) error {
	soft, middle, found := findJelly(w)
	if !found || middle.Y > afloatBelow {
		return nil
	}
	fresh := jelly()
	fresh.Origin.Y = 3
	fresh.Asleep = false
	_, err := w.AddSoft(fresh)
	return errors.Join(err, w.RemoveSoft(soft.ID))
}

func findJelly(w *physics.World) (soft physics.Soft, middle vec.Vec3, found bool) {
	id, _ := w.FindSoft("jelly")
	soft, found = w.Soft(id)
	if found {
		middle = middleOf(w, id)
	}
	return soft, middle, found
}

func middleOf(w *physics.World, id physics.SoftID) (middle vec.Vec3) {
	var room [64]vec.Vec3
	points := w.AppendSoftPoints(room[:0], id)
	for _, p := range points {
		middle = middle.Add(p)
	}
	return middle.Scale(float32(1 / float32(len(points))))
}
