package statesync

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// jointLink is a body's place in a spanning tree of its island's joints. Bodies turn
// along arcs, so interpolating each alone would open the joints between updates.
type jointLink struct {
	parent          *track // nil for a root
	anchored        bool   // a root that is joined to something that does not move
	onBody, onOther vec.Vec3

	// The last estimate, which the body's children need too.
	at       float64
	revision uint64
	estimate Estimate
}

// rebuildJointTrees rebuilds the trees from the joints that the client holds.
func (r *Replica) rebuildJointTrees() {
	type edge struct {
		other           physics.BodyID
		onBody, onOther vec.Vec3
	}
	world := r.match.World()
	edges := map[physics.BodyID][]edge{}
	var anchored, loose []physics.BodyID
	for _, t := range r.tracks {
		t.link = nil
	}
	for joint := range world.Joints() {
		def, _ := world.JointDef(joint.ID)
		if !def.Constrains() {
			continue
		}
		onA, onB := def.FrameA.Position, def.FrameB.Position
		a, b := r.tracks[uint64(def.A)], r.tracks[uint64(def.B)]
		switch {
		case a != nil && b != nil:
			edges[def.A], edges[def.B] = append(edges[def.A], edge{def.B, onA, onB}), append(edges[def.B], edge{def.A, onB, onA})
			loose = append(loose, def.A)
		case a != nil:
			a.link = &jointLink{anchored: true, onBody: onA}
			anchored = append(anchored, def.A)
		case b != nil:
			b.link = &jointLink{anchored: true, onBody: onB}
			anchored = append(anchored, def.B)
		}
	}
	spread := func(queue []physics.BodyID) {
		for ; len(queue) > 0; queue = queue[1:] {
			for _, e := range edges[queue[0]] {
				if child := r.tracks[uint64(e.other)]; child.link == nil {
					child.link = &jointLink{parent: r.tracks[uint64(queue[0])], onBody: e.onOther, onOther: e.onBody}
					queue = append(queue, e.other)
				}
			}
		}
	}
	spread(anchored)
	for _, body := range loose {
		if root := r.tracks[uint64(body)]; root.link == nil {
			root.link = &jointLink{}
			spread([]physics.BodyID{body})
		}
	}
}

// reattach shifts an interpolated pose so that the gap at the body's joint is
// between those that the server had.
func (r *Replica) reattach(t *track, pose vec.Pose, at float64) vec.Pose {
	link := t.link
	if link.parent == nil && !link.anchored {
		return pose
	}
	want := t.pointAt(link.onBody, at)
	if link.parent != nil {
		want = want.Sub(link.parent.pointAt(link.onOther, at)).Add(r.interpolate(link.parent, at).Pose.Apply(link.onOther))
	}
	pose.Position = pose.Position.Add(want.Sub(pose.Apply(link.onBody)))
	return pose
}

// pointAt returns where a point of the body is at a time, on a straight line between samples.
func (t *track) pointAt(point vec.Vec3, at float64) vec.Vec3 {
	from, to, fraction := t.bracket(at)
	return t.samples[from].Pose.Apply(point).Lerp(t.samples[to].Pose.Apply(point), fraction)
}
