package scene

import (
	"cmp"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
)

func (r *reader) readPortals(section *tomlfile.Value) {
	for _, v := range section.Tables(limits.MaxPortals) {
		portal := Portal{
			Body:    r.bodies.find("body", v.Require("body")),
			To:      readName(v.Require("to"), maxNameSize),
			Arrival: optional(v.Get("arrival"), readVector),
		}
		if !v.Done() {
			return
		}
		v.Check(portal.check(r.world))
		body := &r.scene.Bodies[portal.Body-1]
		body.Kind = cmp.Or(body.Kind, PortalKind)
		r.scene.Play.Portals = append(r.scene.Play.Portals, portal)
	}
}
