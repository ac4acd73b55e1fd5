package match

import (
	"cmp"

	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// edit teleports a body, or sets one of its properties.
func (m *Match) edit(cmd *Command, def physics.BodyDef) error {
	r, before := &cmd.Request, def
	if r.Action == manager.Teleport {
		def.Position, def.Rotation = r.Position, cmp.Or(r.Rotation, def.Rotation)
		def.Velocity, def.AngularVelocity = vec.Vec3{}, vec.Vec3{}
	} else {
		p, err := property.Find(r.Path)
		if err != nil {
			return err
		}
		if err := p.Set(&def, r.Value); err != nil {
			return err
		}
	}
	if err := def.Check(); err != nil {
		return err
	}
	if needsSpace(&before, &def) {
		if err := m.claimSpace(cmd, &def, r.Body); err != nil {
			return err
		}
	}
	m.beforeEdit(r.Body)
	return m.world.Edit(r.Body, func(d *physics.BodyDef) { *d = def })
}
