package scene

import (
	"cmp"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
)

// playGame is the game that acts on a scene's Play.
const playGame = "walk"

func (r *reader) readPlayer(v *tomlfile.Value) {
	if v == nil {
		return
	}
	play := &r.scene.Play
	r.scene.Game = cmp.Or(r.scene.Game, playGame)
	play.Control, play.Body = v.Get("control").Word(controls...), optional(v.Get("body"), r.readBody)
	play.RespawnBelow = optional(v.Get("respawn_below"), (*tomlfile.Value).Float)
	if v.Done() {
		v.Get("body").Check(play.checkBody())
	}
}

func (r *reader) readLifts(section *tomlfile.Value) {
	for _, v := range section.Tables(limits.MaxBodies) {
		r.scene.Game = cmp.Or(r.scene.Game, playGame)
		lift := Lift{
			Body:  r.bodies.find("body", v.Require("body")),
			To:    readVector(v.Require("to")),
			Time:  readDuration(v.Require("time"), time.Millisecond, maxLiftTime),
			Pause: readDuration(v.Get("pause"), 0, maxLiftTime),
		}
		if !v.Done() {
			return
		}
		pose, _ := r.world.Pose(lift.Body)
		lift.From = pose.Position
		v.Check(lift.check(r.world))
		r.scene.Play.Lifts = append(r.scene.Play.Lifts, lift)
	}
}
