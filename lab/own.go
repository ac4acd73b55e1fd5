package lab

import (
	"maps"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// finalAfter is how long after it ran a tick is taken as final. It is above the longest late window.
const finalAfter = 3 * time.Second

// ownErrorMeter measures how far the player's bodies were from their final places, when each tick was first drawn.
type ownErrorMeter struct {
	latest  map[physics.BodyID]physics.Tick // drawn of each body
	pending []firstDrawn                    // in the order drawn
	places  map[bodyAtTick]lastSeen

	sum     float64
	samples int
}

func newOwnErrorMeter() ownErrorMeter {
	return ownErrorMeter{latest: map[physics.BodyID]physics.Tick{}, places: map[bodyAtTick]lastSeen{}}
}

type bodyAtTick struct {
	body physics.BodyID
	tick physics.Tick
}

type firstDrawn struct {
	bodyAtTick
	position vec.Vec3
}

// watchClient notes where the client has each of its bodies, if it has reached a new tick. One that it does
// not simulate has no tick of its own, and stands for the server's present.
func (m *ownErrorMeter) watchClient(c *client.Client, serverTick physics.Tick) {
	if c.Match() == nil {
		return
	}
	world := c.Match().World()
	for _, control := range c.Controls() {
		tick := world.Tick()
		pose, held := world.Pose(control.Body)
		if !c.Simulates(control.Body) {
			tick = serverTick
			pose, held = c.Drawn(control.Body)
		}
		if held && tick > m.latest[control.Body] {
			m.latest[control.Body] = tick
			m.pending = append(m.pending, firstDrawn{bodyAtTick{control.Body, tick}, pose.Position})
		}
	}
}

// watchServer notes where a step has left the player's bodies. A tick that is run again replaces its earlier result.
func (m *ownErrorMeter) watchServer(server *match.Match, player uint16) {
	for _, controller := range server.Controllers() {
		if controller.Player != player {
			continue
		}
		if body, exists := server.World().Body(controller.Body); exists {
			m.places[bodyAtTick{body.ID, server.Tick()}] = lastSeen{body.Position, body.Teleports}
		}
	}
}

// countUpTo counts the errors of the ticks up to one. The places must be final for a grace period after it.
func (m *ownErrorMeter) countUpTo(tick, grace physics.Tick) {
	for len(m.pending) > 0 && m.pending[0].tick <= tick {
		drawn := m.pending[0]
		m.pending = m.pending[1:]
		final, controlled := m.places[drawn.bodyAtTick]
		metres := drawn.position.Sub(final.position).Len()
		if controlled && (metres <= minTeleport/2.0 || !m.teleportsNear(drawn.bodyAtTick, grace)) {
			m.sum += float64(metres)
			m.samples++
		}
	}
	maps.DeleteFunc(m.places, func(at bodyAtTick, _ lastSeen) bool { return at.tick < tick-grace })
}

// teleportsNear reports whether the server teleported a body within some ticks of one.
func (m *ownErrorMeter) teleportsNear(at bodyAtTick, grace physics.Tick) bool {
	for tick := at.tick - grace; tick <= at.tick+grace; tick++ {
		if other, known := m.places[bodyAtTick{at.body, tick}]; known && other.teleports != m.places[at].teleports {
			return true
		}
	}
	return false
}

func (m *ownErrorMeter) mean() Distance {
	return Distance{Metres: ratio(m.sum, float64(m.samples)), Measured: m.samples > 0}
}

// drawnSlack is how far, in metres, a body may be drawn from where the client's world has it.
const drawnSlack = 5

// overlapMeter measures how deep the player's bodies are drawn inside others.
type overlapMeter struct {
	deepest Distance
	near    []physics.BodyID
}

func (m *overlapMeter) sample(c *client.Client) {
	world := c.Match().World()
	for _, control := range c.Controls() {
		def, held := world.Def(control.Body)
		if !held {
			continue
		}
		m.deepest.Measured = true
		pose, _ := c.Drawn(control.Body)
		bounds := (*geom.Shape)(def.Shape).Bounds(pose)
		m.near = m.near[:0]
		collect := func(id physics.BodyID) bool {
			m.near = append(m.near, id)
			return false
		}
		around := shape.Sphere(bounds.Max.Sub(bounds.Min).Len() + drawnSlack)
		// A body too large to be searched round has no neighbours.
		_, _ = world.AppendOverlaps(nil, around, vec.At(pose.Position), physics.Query{Filter: def.Filter, Ignore: control.Body, Accept: collect})
		for _, id := range m.near {
			otherPose, _ := c.Drawn(id)
			depth := float64(worldsync.Of(world).OverlapDepth(uint64(control.Body), uint64(id), pose, otherPose))
			if depth <= m.deepest.Metres {
				continue
			}
			if other, _ := world.Def(id); other.OneWay == (vec.Vec3{}) && def.OneWay == (vec.Vec3{}) {
				m.deepest.Metres = depth
			}
		}
	}
}
