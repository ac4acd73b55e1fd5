package merge

import (
	"math"
	"regexp"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// firstRuntimeID is above the id of all that is added before the first step, and below every other.
	firstRuntimeID = 1 << 29
	// maxComparisons bounds the search for nearest neighbours in one group. In a larger one, nothing is paired by distance.
	maxComparisons = 1 << 24
	// layoutTolerance is how much the distances within a group that was moved as one may differ, in metres.
	layoutTolerance = 0.01
)

// item is a body, a joint or a soft body of a scene, reduced to what may identify it.
type item struct {
	index      int
	name       string
	location   uint64 // a hash of where it is
	properties uint64 // of all but that and its name
	geometry   uint64 // of its shape
	class      uint64 // of its type
	position   vec.Vec3
	radius     float32 // m
}

// identify finds which entities of two scenes are the same.
func identify(old, edited *physics.World) match.Renumbering {
	kept := func(id uint64) uint64 { return id }
	ids := match.Renumbering{Body: pair(bodyItems(old), bodyItems(edited))}
	ids.Joint = pair(jointItems(old, ids.Body), jointItems(edited, kept))
	ids.Soft = pair(softItems(old), softItems(edited))
	return ids
}

// nodeNumber ends the name that the glTF importer gives a node that has none. It changes when nodes are inserted.
var nodeNumber = regexp.MustCompile(`(^|[^\pL\d])node\d+( trigger)?$`)

func ownName(name string) string { return nodeNumber.ReplaceAllString(name, "$1$2") }

func bodyItems(w *physics.World) (items []item) {
	for body := range w.Bodies() {
		def, _ := w.Def(body.ID)
		low, high := def.Shape.Bounds()
		it := item{
			index: len(items), name: def.Name, location: digest(body.Pose()), geometry: def.Shape.Hash(),
			class: digest(def.Motion, def.Shape.Kind(), def.Sensor, def.Kind), position: def.Position, radius: float32(high.Sub(low).Len() / 2),
		}
		// A model's name follows from the body's, and from how many before it have the same.
		def.Name = ""
		def.Look.Model = ""
		def.Position = vec.Vec3{}
		def.Rotation = vec.Quat{}
		it.properties = digest(def)
		items = append(items, it)
	}
	return items
}

func jointItems(w *physics.World, bodyID func(uint64) uint64) (items []item) {
	for joint := range w.Joints() {
		def, _ := w.JointDef(joint.ID)
		ends := digest(bodyID(uint64(def.A)), bodyID(uint64(def.B)))
		it := item{
			index: len(items), name: def.Name, location: digest(ends, def.FrameA, def.FrameB), geometry: digest(def.Locked), class: ends,
			position: joint.FrameB.Position, radius: math.MaxFloat32,
		}
		def.Name = ""
		def.A = 0
		def.B = 0
		def.FrameA = vec.Pose{}
		def.FrameB = vec.Pose{}
		it.properties = digest(ends, def)
		items = append(items, it)
	}
	return items
}

func softItems(w *physics.World) (items []item) {
	for soft := range w.Softs() {
		def, _ := editorOf(w).SoftDef(soft.ID)
		diagonal := def.Edges[0].Add(def.Edges[1]).Add(def.Edges[2])
		it := item{
			index: len(items), name: def.Name, location: digest(def.Origin, def.Edges), geometry: digest(def.Points), class: digest(def.Form),
			position: def.Origin.AddScaled(diagonal, 0.5), radius: float32(diagonal.Len() / 2),
		}
		def.Name = ""
		def.Origin = vec.Vec3{}
		def.Pins = nil
		it.properties = digest(def)
		items = append(items, it)
	}
	return items
}

// groupKey is what the items of a group share. Each pass leaves out some of it.
type groupKey struct {
	name                                  string
	location, properties, geometry, class uint64
}

// pass groups the items that are still unpaired, and pairs within each group.
type pass struct {
	key    func(item) groupKey
	choose func(old, edited []item) [][2]item
}

// passes follow the pairing by unique names, and run from the surest sign to the weakest. What none of them pairs was removed or added:
// a doubtful pair would put one entity's state on another.
var passes = []pass{
	{func(i item) groupKey { return groupKey{name: i.name, location: i.location, properties: i.properties} }, inOrder},
	{func(i item) groupKey { return groupKey{location: i.location, properties: i.properties} }, inOrder},
	{func(i item) groupKey { return groupKey{name: i.name, location: i.location, geometry: i.geometry} }, inOrder},
	{func(i item) groupKey { return groupKey{name: i.name, properties: i.properties} }, moved},
	{func(i item) groupKey { return groupKey{name: i.name, location: i.location} }, alone},
	{func(i item) groupKey { return groupKey{name: i.name, class: i.class} }, overlapping},
	{func(i item) groupKey { return groupKey{location: i.location, geometry: i.geometry, class: i.class} }, alone},
}

// pair returns the new id of each old one. What the new scene lacks gets an id above the new scene's,
// so that it can be removed like any body, and a stale id in the game's state names nothing else.
func pair(old, edited []item) func(uint64) uint64 {
	ids, taken := make([]uint64, len(old)), make([]bool, len(edited))
	join := func(was, is item) { ids[was.index], taken[is.index] = uint64(is.index+1), true }

	oldNames, newNames := uniqueNames(old), uniqueNames(edited)
	for name, was := range oldNames {
		if is, found := newNames[name]; found {
			join(was, is)
		}
	}
	for _, items := range [...][]item{old, edited} {
		for i := range items {
			items[i].name = ownName(items[i].name)
		}
	}
	for _, p := range passes {
		groups := map[groupKey][2][]item{}
		for side, items := range [...][]item{old, edited} {
			for _, it := range items {
				if side == 0 && ids[it.index] != 0 || side == 1 && taken[it.index] {
					continue
				}
				key := p.key(it)
				group := groups[key]
				group[side] = append(group[side], it)
				groups[key] = group
			}
		}
		for _, group := range groups { // they share no item, so their order does not matter
			for _, found := range p.choose(group[0], group[1]) {
				join(found[0], found[1])
			}
		}
	}

	last := uint64(len(edited))
	for i := range ids {
		if ids[i] == 0 {
			last++
			ids[i] = last
		}
	}
	return func(id uint64) uint64 {
		switch {
		case id == 0 || id >= firstRuntimeID:
			return id
		case id <= uint64(len(ids)):
			return ids[id-1]
		}
		return id - uint64(len(ids)) + last
	}
}

// uniqueNames finds the items that an author gave a name which no other has.
func uniqueNames(items []item) map[string]item {
	counts, named := map[string]int{}, map[string]item{}
	for _, it := range items {
		counts[it.name]++
	}
	for _, it := range items {
		if counts[it.name] == 1 && it.name != "" && !nodeNumber.MatchString(it.name) {
			named[it.name] = it
		}
	}
	return named
}

func inOrder(old, edited []item) (pairs [][2]item) {
	for i := range min(len(old), len(edited)) {
		pairs = append(pairs, [2]item{old[i], edited[i]})
	}
	return pairs
}

func alone(old, edited []item) [][2]item {
	if len(old) != 1 || len(edited) != 1 {
		return nil
	}
	return inOrder(old, edited)
}

// moved pairs like items that are in other places: by distance or, if they have all moved far and kept their layout, in order.
func moved(old, edited []item) [][2]item {
	pairs := nearest(old, edited)
	if len(old) != len(edited) || len(pairs) == len(old) {
		return pairs
	}
	for i := 1; i < len(old); i++ {
		if vec.Abs(distance(old[i], old[i-1])-distance(edited[i], edited[i-1])) > layoutTolerance {
			return pairs
		}
	}
	return inOrder(old, edited)
}

// overlapping pairs items that were both moved and changed, if they are still about where they were.
func overlapping(old, edited []item) (pairs [][2]item) {
	for _, p := range nearest(old, edited) {
		if distance(p[0], p[1]) <= vec.Max(p[0].radius, p[1].radius) {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// nearest pairs items that are each clearly the other's nearest.
func nearest(old, edited []item) (pairs [][2]item) {
	if len(old)*len(edited) > maxComparisons {
		return nil
	}
	for _, was := range old {
		is, found := nearestTo(was, edited)
		if !found {
			continue
		}
		if back, mutual := nearestTo(is, old); mutual && back.index == was.index {
			pairs = append(pairs, [2]item{was, is})
		}
	}
	return pairs
}

// nearestTo reports whether the nearest item is under half as far as the next.
func nearestTo(from item, items []item) (best item, found bool) {
	first, second := float32(math.MaxFloat32), float32(math.MaxFloat32)
	for _, it := range items {
		switch d := distance(from, it); {
		case d < first:
			best, first, second = it, d, first
		case d < second:
			second = d
		}
	}
	return best, first < float32(second/2)
}

func distance(a, b item) float32 { return a.position.Sub(b.position).Len() }
