package bvh

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/vec"
)

type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 1))} }

func (r random) point(scale float32) vec.Vec3 {
	return vec.XYZ(r.Float32()-0.5, r.Float32()-0.5, r.Float32()-0.5).Scale(scale)
}

func (r random) box(scale float32) Box {
	corner := r.point(scale)
	return Box{corner, corner.Add(r.point(4).Abs())}
}

// path is sometimes level, or along an axis.
func (r random) path(scale float32) Path {
	axes := vec.XYZ(float32(r.IntN(2)), float32(r.IntN(2)), float32(r.IntN(2)))
	return NewPath(r.box(scale), r.point(2*scale).Mul(axes))
}

func TestWideKernelsGiveTheBitsOfTheirSource(t *testing.T) {
	r := seeded(1)
	for range 2000 {
		var n node
		for lane := range Width {
			n.setBox(lane, new(r.box(6)))
		}
		box, path, lanes := r.box(6), r.path(6), r.Uint32N(1<<Width)
		type results struct {
			masks [3]uint32
			times Times
			costs insertionCosts
		}
		var want, portable, fastest results
		for lane := range Width {
			for k, isTrue := range []bool{boxMisses(&box, &n, lane), pathMisses(&path, &n, &want.times, lane), growsMuch(&box, &n, &want.costs, lane)} {
				if isTrue {
					want.masks[k] |= 1 << lane & lanes
				}
			}
		}
		portable.masks = [3]uint32{boxMissesPortable(&box, &n, lanes), pathMissesPortable(&path, &n, &portable.times, lanes), growsMuchPortable(&box, &n, &portable.costs, lanes)}
		fastest.masks = [3]uint32{boxMissesLanes(&box, &n, lanes), pathMissesLanes(&path, &n, &fastest.times, lanes), growsMuchLanes(&box, &n, &fastest.costs, lanes)}
		for _, got := range []*results{&portable, &fastest} {
			same := got.masks == want.masks
			for rest := lanes; rest != 0; rest &= rest - 1 {
				i := firstLane(rest)
				same = same && got.times.Entry[i] == want.times.Entry[i] && got.costs.union[i] == want.costs.union[i] && got.costs.growth[i] == want.costs.growth[i]
			}
			if !same {
				t.Fatalf("in lanes %08b, got %v, want %v", lanes, *got, want)
			}
		}
	}
}

// checkSearches compares a tree's answers with those of a look at every box.
func checkSearches(t *testing.T, r random, tree *Tree, boxes map[int32]Box) {
	t.Helper()
	box, path := r.box(30), r.path(30)
	var near, along, swept []int32
	for id, b := range boxes {
		if box.Gap(b.Min, b.Max) <= 0 {
			near = append(near, id)
		}
		if path.Meets(&b) {
			along = append(along, id)
		}
	}
	tree.Sweep(&path, func(id int32) { swept = append(swept, id) })
	for _, pair := range [][2][]int32{{AppendOverlapping[int32](nil, tree, &box), near}, {swept, along}} {
		slices.Sort(pair[0])
		slices.Sort(pair[1])
		if !slices.Equal(pair[0], pair[1]) {
			t.Fatalf("found %v, want %v", pair[0], pair[1])
		}
	}
}

func TestDynamicTreeMatchesBruteForce(t *testing.T) {
	r := seeded(2)
	var d Dynamic
	boxes := map[int32]Box{}
	for round := range 1200 {
		removals := 1 + round/200%2*8 // in ten, so that it fills and empties
		for range r.IntN(80) {
			id := r.Int32N(600)
			box, exists := boxes[id]
			switch choice := r.IntN(10); {
			case choice < removals && exists:
				d.Remove(id)
				delete(boxes, id)
			case choice < removals:
			case !exists:
				boxes[id] = r.box(30)
				d.Insert(id, new(boxes[id]))
			default:
				move := r.point(float32(1 + choice/9*9))
				boxes[id] = Box{box.Min.Add(move), box.Max.Add(move)}
				d.Move(id, new(boxes[id]))
			}
		}
		checkSearches(t, r, d.Tree(), boxes)
		if _, leaves := d.tree.measure(0); leaves != len(boxes) || int(d.tree.nodes[0].leaves) != leaves {
			t.Fatalf("it has %d leaves and counts %d, want %d", leaves, d.tree.nodes[0].leaves, len(boxes))
		}
	}
	if len(d.tree.nodes) > 600 {
		t.Errorf("it has leaked nodes, and has %d", len(d.tree.nodes))
	}
}

func (t *Tree) measure(index int32) (depth, leaves int) {
	n := &t.nodes[index]
	leaves = bits.OnesCount32(n.used)
	for used := n.used; used != 0; used &= used - 1 {
		if child := n.children[firstLane(used)]; child >= 0 {
			below, count := t.measure(child)
			depth, leaves = max(depth, below), leaves+count-1
		}
	}
	return depth + 1, leaves
}

func TestTreesStayShallow(t *testing.T) {
	for name, place := range map[string]func(i int) vec.Vec3{
		"line":        func(i int) vec.Vec3 { return vec.XYZ(float32(2*i), 0, 0) },
		"grid":        func(i int) vec.Vec3 { return vec.XYZ(float32(i%64*2), 0, float32(i/64*2)) },
		"one place":   func(int) vec.Vec3 { return vec.Vec3{} },
		"ever wider":  func(i int) vec.Vec3 { return vec.XYZ(vec.Exp(float32(i)/300), 0, 0) },
		"not numbers": func(int) vec.Vec3 { return vec.XYZ(float32(math.NaN()), 0, 0) },
	} {
		var d Dynamic
		var items []Item
		for i := range 4096 {
			items = append(items, Item{Box{place(i), place(i).Add(vec.XYZ(1, 1, 1))}, int32(i)})
			d.Insert(int32(i), &items[i].Box)
			d.Tree()
		}
		for _, tree := range []Tree{*d.Tree(), Build(items)} {
			if depth, leaves := tree.measure(0); depth > 16 || leaves != len(items) {
				t.Errorf("%s: the tree is %d deep, with %d leaves", name, depth, leaves)
			}
		}
	}
}

func TestSweepSkipsWhatIsPastItsLimit(t *testing.T) {
	var items []Item
	for i := range int32(500) {
		items = append(items, Item{Box{vec.XYZ(float32(2*i+1), -1, -1), vec.XYZ(float32(2*i+2), 1, 1)}, i})
	}
	tree, path := Build(items), NewPath(Box{}, vec.XYZ(1000, 0, 0))
	var visited []int32
	tree.Sweep(&path, func(id int32) {
		visited = append(visited, id)
		path.Limit = 0.004
	})
	if !slices.Equal(visited, []int32{0, 1}) {
		t.Errorf("it visited %v", visited)
	}
}
