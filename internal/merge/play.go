package merge

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/sim"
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
		if _, err := m.putBack(lift.Body); err != nil {
			return fmt.Errorf("%s: %w", bodyTitle(m.new, lift.Body), err)
		}
	}
	m.report.compare("the lifts", old, edited)
	return nil
}

// mergePlay sees to what the new stage holds whole, since play cannot change it.
func (m *merger) mergePlay(saved *sim.Match) {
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
		m.report.Rejoin = true // only the game knows what body goes with a scheme
	case !same(old.Body, edited.Body):
		m.mergePlayers(saved, *old.Body, *edited.Body)
	}
}

// mergePlayers gives the edits of the players' body to the bodies that the game has made from it.
func (m *merger) mergePlayers(saved *sim.Match, old, edited physics.BodyDef) {
	spawned := saved.Spawned()
	for _, seat := range saved.Seats() {
		id := m.bodyID(seat.Body)
		def, present := m.world.Def(id)
		if !present || exists(m.new, id) || spawned[seat.Body] || def.Shape.Hash() != old.Shape.Hash() {
			continue
		}
		m.mergeDef(old, edited, &def)
		if err := m.world.Edit(id, func(d *physics.BodyDef) { *d = def }); err != nil {
			m.report.Rejoin = true
		}
		m.grown[id] = old.Shape.Hash() != edited.Shape.Hash()
	}
}
