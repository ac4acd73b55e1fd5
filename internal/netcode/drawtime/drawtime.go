// Package drawtime decides the time at which a client with an exact neighbourhood draws each body: the predicted present,
// the server's last word, or a time between. The client draws by it, and the server's lag compensation follows it.
//
// A body's lead is that time as a fraction, from 0 at the last word to 1 at the present. The lag is the span between the two.
package drawtime

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// FadeTimeConstants fit into a client's blend time, which leaves 5% of a correction.
const FadeTimeConstants = 3

// ramp gives the lead by the gap to the player's bodies. It is 1 up to margin plus reach times the lag, and then falls to 0
// over width times the lag, plus the distance that the body itself covers in the lag. With that last term a body
// is drawn less than its gap from its present place, and so never inside the player, and its own speed never makes it run backward.
type ramp struct {
	margin       float32 // m
	reach, width float32 // m/s
}

var (
	// Nothing but a player makes a prediction wrong, so other bodies have a wide ramp, on which neighbours are drawn at nearly one time.
	propRamp   = ramp{margin: 0.5, reach: 6, width: 30}
	playerRamp = ramp{margin: 0.1, width: 4}
)

func (r ramp) lead(gap, travel, lagSeconds float32) float32 {
	beyond := gap - r.margin - r.reach*lagSeconds
	if beyond <= 0 {
		return 1
	}
	return max(1-beyond/(r.width*lagSeconds+travel), 0)
}

// View is one player's picture at one instant.
type View struct {
	Match  *match.Match // at the present
	Player uint16
	Draw   wire.Draw
	Lag    time.Duration
	// Travel returns how far a body has moved within the lag, in metres, or 0 if it was teleported.
	Travel func(physics.BodyID) float32
}

// Leads works out the leads of a view. The zero Leads is ready for Reset.
type Leads struct {
	view  View
	own   []geom.AABB // of the bodies that the player controls
	known map[physics.BodyID]float32
	group []physics.BodyID
	ids   []uint64
}

// Reset starts on a view, whose match must not change until the next Reset.
func (l *Leads) Reset(view View) {
	l.view = view
	if l.known == nil {
		l.known = map[physics.BodyID]float32{}
	}
	clear(l.known)
	l.own = l.own[:0]
	for _, controller := range view.Match.Controllers() {
		if controller.Player != view.Player {
			continue
		}
		if body, exists := view.Match.World().Body(controller.Body); exists {
			l.own = append(l.own, boundsOf(&body))
		}
	}
}

// uniform returns the lead of every body, if they all have the same.
func (l *Leads) uniform() (lead float32, same bool) {
	switch {
	case l.view.Player == 0 || l.view.Draw == wire.DrawAllPast:
		return 0, true
	case l.view.Draw == wire.DrawPresent:
		return 1, true
	}
	return 0, false
}

// Body returns a body's lead. Bodies that joints connect share the greatest of theirs.
func (l *Leads) Body(id physics.BodyID) float32 {
	if lead, same := l.uniform(); same {
		return lead
	}
	if lead, found := l.known[id]; found {
		return lead
	}
	var asProp, asPlayer float32
	var controlled bool
	world, lag := l.view.Match.World(), float32(l.view.Lag.Seconds())
	l.group = append(l.group[:0], id)
	l.known[id] = 0
	for i := 0; i < len(l.group); i++ {
		body, exists := world.Body(l.group[i])
		if !exists {
			continue
		}
		controller, hasController := l.view.Match.Controller(body.ID)
		controlled = controlled || hasController
		gap := l.gap(boundsOf(&body))
		if controller.Player == l.view.Player || !hasController && uint16(body.Owner) == l.view.Player {
			gap = 0
		}
		travel := l.view.Travel(body.ID)
		asProp = max(asProp, propRamp.lead(gap, travel, lag))
		asPlayer = max(asPlayer, playerRamp.lead(gap, travel, lag))
		l.addAttached(body.ID)
	}
	lead := asProp
	if controlled {
		lead = asPlayer
	}
	for _, member := range l.group {
		l.known[member] = lead
	}
	return lead
}

func (l *Leads) addAttached(id physics.BodyID) {
	l.ids = worldsync.Of(l.view.Match.World()).AppendAttached(l.ids[:0], uint64(id))
	for _, attached := range l.ids {
		other := physics.BodyID(attached)
		if _, found := l.known[other]; !found {
			l.known[other] = 0
			l.group = append(l.group, other)
		}
	}
}

// Soft returns the lead of a soft body, given its present points. One that is pinned to bodies which can move goes with them.
func (l *Leads) Soft(id physics.SoftID, points []vec.Vec3) float32 {
	if lead, same := l.uniform(); same || len(points) == 0 {
		return lead
	}
	world, lag := l.view.Match.World(), float32(l.view.Lag.Seconds())
	if soft, _ := world.Soft(id); uint16(soft.Owner) == l.view.Player {
		return 1
	}
	bounds := geom.AABB{Min: points[0], Max: points[0]}
	for _, point := range points {
		bounds.Min = bounds.Min.Min(point)
		bounds.Max = bounds.Max.Max(point)
	}
	pinned := worldsync.Of(world).AppendAttached(nil, worldsync.SoftBody.ID(uint64(id)))
	if len(pinned) == 0 {
		return propRamp.lead(l.gap(bounds), 0, lag)
	}
	lead := playerRamp.lead(l.gap(bounds), 0, lag)
	for _, body := range slices.Compact(pinned) {
		lead = max(lead, l.Body(physics.BodyID(body)))
	}
	return lead
}

// gap returns the distance from some bounds to the nearest of the player's, in metres.
func (l *Leads) gap(bounds geom.AABB) float32 {
	least := float32(math.MaxFloat32)
	for _, own := range l.own {
		least = min(least, bounds.Min.Sub(own.Max).Max(own.Min.Sub(bounds.Max)).Max(vec.Vec3{}).Len())
	}
	return least
}

func boundsOf(body *physics.Body) geom.AABB { return (*geom.Shape)(body.Shape).Bounds(body.Pose()) }
