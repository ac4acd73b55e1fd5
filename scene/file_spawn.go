package scene

import (
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/vec"
)

const maxSpawns = 4096

func (r *reader) readSpawns(section *tomlfile.Value) {
	for _, v := range section.Tables(maxSpawns) {
		r.scene.Spawns = append(r.scene.Spawns, vec.Pose{
			Position: readVector(v.Require("position")),
			Rotation: readRotation(v.Get("rotation")).Unit(),
		})
	}
}
