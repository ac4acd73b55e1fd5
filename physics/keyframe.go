package physics

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// A keyframe's precision, in steps per unit.
const (
	positionGrid        quantize.Grid = 4096 // 0.24 mm
	velocityGrid        quantize.Grid = 256  // 3.9 mm/s
	angularVelocityGrid quantize.Grid = 128  // 7.8 mrad/s

	smallRotationGrid quantize.RotationGrid = 13
)

// rotationGrid gives a body one more bit for each doubling of its radius past
// a metre, so that rounding moves its farthest point no more than a small body's.
func (d *definition) rotationGrid() quantize.RotationGrid {
	return smallRotationGrid + quantize.RotationGrid(bits.Len(uint(vec.Clamp(d.outerRadius, 0, 511))))
}

// listedBody is a body, and the first body of the island in which it rests, or 0 if it is awake.
type listedBody struct {
	body
	island BodyID
}

// listBodies returns every body in id order. It only reads, so worlds on several goroutines may share a base.
func (s *state) listBodies() []listedBody {
	var list []listedBody
	for _, b := range s.awake {
		list = append(list, listedBody{body: b})
	}
	for resting := range s.resting.Values() {
		for _, b := range resting.bodies {
			list = append(list, listedBody{b, resting.bodies[0].id})
		}
	}
	slices.SortFunc(list, compareListed)
	return list
}

// searchListed is a binary search. Unlike the library's, it does not copy the bodies that it compares.
func searchListed(list []listedBody, id BodyID) (int, bool) {
	low, high := 0, len(list)
	for low < high {
		if middle := (low + high) >> 1; list[middle].id < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(list) && list[low].id == id
}

func (b *listedBody) sameAs(old *listedBody) bool {
	return b.island == old.island && b.same(&old.body)
}

// inSleepingIsland reports whether a body is asleep and not static, so that its island can own pairs.
func (b *listedBody) inSleepingIsland() bool { return b.island != 0 && b.def.Motion != Static }

// fingerprint identifies a keyframe's base. Stored keyframes hold it, so
// it covers only what is the same in every release, and must never change.
func (s *state) fingerprint() uint64 {
	var d digest
	d.add(uint64(s.settings.tickRate))
	for _, b := range s.listBodies() {
		d.add(uint64(b.id))
		addMemory(&d, &b.pose.Position)
	}
	return d.sum() >> 32
}

// keyframeContext is what the writer and the reader of a keyframe both know, as they go.
type keyframeContext struct {
	baseBodies []listedBody
	// definitions holds each definition seen so far: a later body may name one, or its shape.
	definitions     []*definition
	definitionIndex map[uint64]int // by hash
	shapeIndex      map[uint64]int // by the shape's hash
	last            listedBody     // the baseline for a body that the base lacks
	scalars         struct{ unchanged, idTick, still, partner, firstPartner, load quantize.Series }

	position, velocity, angularVelocity quantize.Vectors
	rotation                            quantize.Rotations
}

func newKeyframeContext(base *state) keyframeContext {
	k := keyframeContext{baseBodies: base.listBodies(), definitionIndex: map[uint64]int{}, shapeIndex: map[uint64]int{}}
	k.position.Grid, k.velocity.Grid, k.angularVelocity.Grid, k.rotation.Last = positionGrid, velocityGrid, angularVelocityGrid, smallRotationGrid
	k.last.def, k.last.label, k.last.pose.Rotation = &definition{}, &label{}, vec.Identity()
	for i := range k.baseBodies {
		k.addDefinition(k.baseBodies[i].def)
	}
	return k
}

func (k *keyframeContext) addDefinition(d *definition) {
	if _, found := k.definitionIndex[d.hash]; !found {
		k.definitionIndex[d.hash], k.shapeIndex[d.givenGeometry().Hash()] = len(k.definitions), len(k.definitions)
		k.definitions = append(k.definitions, d)
	}
}

// setLast makes b the baseline for the next new body.
func (k *keyframeContext) setLast(b *listedBody) {
	k.last.id, k.last.def, k.last.label, k.last.pose.Position = b.id, b.def, b.label, b.pose.Position
}

// withRemoved returns bodies with a placeholder for each removed id.
func withRemoved(bodies []listedBody, removed []BodyID) []listedBody {
	placeholders := make([]listedBody, len(removed))
	for i, id := range removed {
		placeholders[i].id = id
	}
	return mergeSorted(slices.Clip(bodies), placeholders, compareListed)
}

func compareListed(a, b listedBody) int { return cmp.Compare(a.id, b.id) }
