package builtin

import (
	"slices"
	"strings"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// portalSites holds the middle of each scene's portal. Each is entered going north.
var portalSites = map[string]vec.Vec3{
	"arena":      {Y: 1.5, Z: -14.4},
	"harbour":    {X: -4.5, Y: 1.5, Z: 3},
	"playground": {X: -6, Y: 1.5, Z: 14},
}

func portalSite(s *scene.Scene) vec.Vec3 {
	family, _, _ := strings.Cut(s.Name, "-")
	return portalSites[family]
}

// AddPortals joins the scenes that have a site in a ring. The scenes themselves have none, since they are benchmarks too.
func AddPortals(scenes []*scene.Scene) {
	ring := slices.DeleteFunc(slices.Clone(scenes), func(s *scene.Scene) bool { return portalSite(s) == vec.Vec3{} })
	for i, s := range ring {
		at := portalSite(s)
		to := ring[(i+1)%len(ring)].Name
		body := s.Add(physics.BodyDef{
			Name: "portal", Kind: scene.PortalKind, Motion: physics.Static, Sensor: true, Shape: box(2.6, 3, 0.3), Position: at,
		})
		s.Play.Portals = append(s.Play.Portals, scene.Portal{Body: body, To: to})
	}
}
