package scene

import (
	"cmp"
	"math"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
)

func (r *reader) readSofts(section *tomlfile.Value) {
	var defined names[physics.SoftID]
	for _, v := range section.Tables(limits.MaxSofts) {
		def := r.readSoft(v)
		if !v.Done() {
			return
		}
		id, err := r.world.AddSoft(def)
		if err != nil {
			v.Check(cmp.Or(def.Check(), err)) // Unlike AddSoft, Check does not repeat the name.
		}
		r.scene.Softs = append(r.scene.Softs, def)
		if def.Name != "" {
			defined.define(def.Name, v.Get("name"), id)
		}
	}
}

func (r *reader) readSoft(v *tomlfile.Value) physics.SoftDef {
	name := readName(v.Get("name"), limits.MaxTextLen)
	v.Label(name)
	def := readSoftType(v)
	def.Name, def.Kind = name, readName(v.Get("kind"), limits.MaxTextLen)
	def.Look = physics.Look{Color: readColor(v.Get("color")), Model: readName(v.Get("model"), limits.MaxTextLen)}
	def.Owner = physics.PlayerID(v.Get("owner").Int(0, math.MaxUint16))
	def.Velocity = readVectorIn(v.Get("velocity"), limits.MaxSoftSpeed)

	def.Mass, def.Stiffness = readPositive(v.Get("mass")), readPositive(v.Get("stiffness"))
	def.Bending, def.Thickness = v.Get("bending").FloatIn(0, 1), readPositive(v.Get("thickness"))
	def.Damping, def.Drag = optional(v.Get("damping"), (*tomlfile.Value).Float), optional(v.Get("drag"), (*tomlfile.Value).Float)

	def.Material, def.Filter = r.readMaterial(v.Get("material")), r.readFilter(v.Get("filter"))
	def.CollidePinned, def.NoSleep, def.Asleep = v.Get("collide_pinned").Bool(), isOff(v.Get("sleep")), v.Get("asleep").Bool()
	for _, pin := range v.Get("pins").Tables(limits.MaxSoftPoints) {
		if len(def.Pins) <= limits.MaxSoftPoints { // Past that, some point is pinned twice.
			def.Pins = append(def.Pins, r.readSoftPins(pin, &def)...)
		}
	}
	return def
}

// readSoftType reads the keys that depend on the soft body's type.
func readSoftType(v *tomlfile.Value) physics.SoftDef {
	count := func(v *tomlfile.Value, usual int) int { return cmp.Or(v.Int(2, limits.MaxSoftPoints), usual) }
	switch v.Require("type").Word("rope", "cloth", "box", "ball") {
	case "rope":
		return physics.Rope(readVector(v.Require("from")), readVector(v.Require("to")), count(v.Get("points"), 20))
	case "cloth":
		counts := v.Get("points").Tuple(2)
		return physics.Cloth(readVector(v.Require("corner")), readVector(v.Require("across")), readVector(v.Require("down")), count(counts[0], 16), count(counts[1], 16))
	case "box":
		return physics.SoftBox(readVector(v.Get("position")), readTriple(v.Require("size"), readPositive), count(v.Get("points"), 5))
	}
	return physics.SoftBall(readVector(v.Get("position")), readPositive(v.Require("radius")), count(v.Get("points"), 5))
}

// readSoftPins reads one point, or a row. Numbers below 0 count back from the end.
func (r *reader) readSoftPins(v *tomlfile.Value, def *physics.SoftDef) []physics.SoftPin {
	index := func(v *tomlfile.Value, count int) int { return (v.Int(-count, count-1) + count) % count }
	body, rows := r.bodies.find("body", v.Get("body")), max(def.Points[1], 1)
	if row := v.Get("row"); row != nil {
		return physics.SoftDef{}.WithPins(body, def.Row(index(row, rows))...).Pins
	}
	points := max(1, min(def.Points[0]*rows, limits.MaxSoftPoints)*max(def.Points[2], 1))
	return []physics.SoftPin{{Point: index(v.Require("point"), points), Body: body, At: optional(v.Get("at"), readVector)}}
}
