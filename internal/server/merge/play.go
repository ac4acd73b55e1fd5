package merge

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

func (m *merger) bodyID(old physics.BodyID) physics.BodyID {
	return physics.BodyID(m.ids.Body(uint64(old)))
}

// mergeLifts stops each lift whose timetable has changed or gone, at its start. It would otherwise keep its velocity.
func (m *merger) mergeLifts() error {
	old, edited := slices.Clone(m.oldStage.Play().Lifts), m.newStage.Play().Lifts
	sameRate := m.old.Settings().TickRate == m.new.Settings().TickRate
	kept := map[scene.Lift]bool{}
	for _, lift := range edited {
		kept[lift] = sameRate
	}
	for i := range old {
		lift := &old[i]
		lift.Body = m.bodyID(lift.Body)
		if kept[*lift] {
			continue
		}
		if _, err := m.resetPose(lift.Body); err != nil {
			return fmt.Errorf("%s: %w", bodyTitle(m.new, lift.Body), err)
		}
	}
	m.report.compare("the lifts", old, edited)
	return nil
}

// mergePlay reports changes to the gameplay settings, which come from the new stage unmerged, and updates the players'
// bodies.
func (m *merger) mergePlay(saved *match.Match) {
	old, edited := m.oldStage.Play(), m.newStage.Play()
	portals := slices.Clone(old.Portals)
	for i := range portals {
		portals[i].Body = m.bodyID(portals[i].Body)
	}
	oldEngine, _, _ := m.oldStage.Engine()
	newEngine, _, _ := m.newStage.Engine()
	m.report.compare("the engine", oldEngine, newEngine)
	m.report.compare("the spawn points", m.oldStage.Spawns(), m.newStage.Spawns())
	m.report.compare("the portals", portals, edited.Portals)
	m.report.compare("the respawn height", old.RespawnBelow, edited.RespawnBelow)
	m.report.compare("the control scheme", old.Control, edited.Control)
	m.report.compare("the players' body", old.Body, edited.Body)

	switch {
	case old.Control != edited.Control || (old.Body == nil) != (edited.Body == nil):
		for _, controller := range saved.Controllers() {
			m.replacePlayerBody(saved, controller)
		}
	case !same(old.Body, edited.Body):
		m.mergePlayers(saved, *old.Body, *edited.Body)
	}
}

// mergePlayers gives the edits of the players' body to the bodies that the game has made from it.
func (m *merger) mergePlayers(saved *match.Match, old, edited physics.BodyDef) {
	spawned := saved.Spawned()
	for _, controller := range saved.Controllers() {
		id := m.bodyID(controller.Body)
		def, present := m.world.Def(id)
		if !present || exists(m.new, id) || spawned[controller.Body] || def.Shape.Hash() != old.Shape.Hash() {
			continue
		}
		m.mergeDef(old, edited, &def)
		if err := m.world.Edit(id, func(d *physics.BodyDef) { *d = def }); err != nil {
			m.replacePlayerBody(saved, controller)
			continue
		}
		m.grown[id] = old.Shape.Hash() != edited.Shape.Hash()
	}
}

// walker is what a merge reads of the state "walker" of package control.
type walker struct {
	Body   physics.BodyID
	Aboard bool // the body is a vehicle, and not the player's own
}

// replacePlayerBody removes a controller's body if control.Tick made it from the scene, so that the next tick makes
// another. The player keeps their id and state. Any other body stays, since nothing would make it again.
func (m *merger) replacePlayerBody(saved *match.Match, controller match.Controller) {
	part, found := saved.Rules().Named("walker")
	if !found || part.Role != match.PerPlayer {
		return
	}
	layout, _ := fields.Of(reflect.TypeFor[walker]()) // its fields are of types that any state may have
	row := layout.Convert(part.Layout, string(saved.Get(part, uint64(controller.Player))))
	state := fields.Unpack[walker](layout, row)
	if state.Body != controller.Body || state.Aboard {
		return
	}
	id := m.bodyID(controller.Body)
	m.report.override(bodyTitle(m.world, id))
	_ = m.world.Remove(id) // it has a controller, so it exists
}
