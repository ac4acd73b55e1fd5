package host

import (
	"cmp"
	"time"

	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// Reload starts the sector of a scene's name afresh from that scene, as [sector.Server.Reload] does.
func (s *Server) Reload(sc *scene.Scene) (err error) {
	stopped := s.Do(func(now time.Duration, core *sector.Server) { _, err = core.Reload(now, sc) })
	return cmp.Or(stopped, err)
}
