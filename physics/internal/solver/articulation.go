package solver

// An articulation is a set of dynamic bodies that rigid joints connect. Iteration cannot carry a
// heavy load through light links, so an articulation that has such a load is solved directly. The choice
// follows from its masses and joints, and not from its motion or contacts: a switch takes up the sag of
// iterated joints at once, which would throw a crate off a bridge.

const none = -1

// articulations finds the articulations of a problem. It lists all in orders that follow from that of the joints.
type articulations struct {
	disabled bool // finds none, so that tests can give random joints to the kernels

	keys   []jointKey // by joint
	all    []articulation
	links  []link
	joints []int32 // indices in the problem

	timeStep  float32        // that the solvers were chosen for
	frictions []frictionArms // by joint
	softened  []int32        // the contacts whose soft is set

	linkOf []int32 // by slot, the index in links, or none
	// The joints of each body, as linked lists. Joint i has the ends 2i and 2i+1.
	firstEnd, nextEnd []int32
	found             []int32 // the slots of the articulation that is being listed
	seen              []bool  // by slot
}

type articulation struct {
	firstLink, endLink   int32
	firstJoint, endJoint int32
	anchored             bool    // a joint holds it to a static or kinematic body
	closed               bool    // it has a loop, perhaps through its anchors
	welds                int32   // joints that lock all turning
	length               float32 // the sum of its joints' spans, in metres
	mass, heaviest       float32 // of all its links and of the heaviest, in kg
	motorSpeed           float32 // the most that a motor's target velocity gives the end of its link, in m/s
	mayLie               bool    // it is loose, and has enough links for more friction while it is touched
	touched              bool    // a link has a contact that may press in this step
	impactSpeed          float32 // the greatest of such a contact, in m/s
	contactStiffness     float32 // per unit of mass, that the loads on those contacts need, in 1/s²
	direct               bool
}

// link is a body of an articulation. Links are in breadth-first order from the anchored ones, and so form a spanning tree.
type link struct {
	slot         int32
	articulation int32
	parent       int32   // a link, or none
	joint        int32   // to the parent or the anchor, or none
	height       int32   // the most links on a path from this one to a leaf, counting both
	carried      float32 // kg: its own mass and that of the links beyond it
}

// jointKey is all that finding articulations needs of a joint.
type jointKey struct {
	bodies [2]int32 // none for one that is not dynamic, and for both if the joint is not rigid
	locked Axes
}

// update finds the articulations and chooses their solvers. It reports whether either has changed.
func (as *articulations) update(p *Problem) (changed bool) {
	if p.SameJoints && p.TimeStep == as.timeStep && len(as.linkOf) == len(p.Bodies) {
		return false
	}
	as.timeStep = p.TimeStep
	changed = len(as.keys) != len(p.Joints) || len(p.Joints) > 0 && len(as.linkOf) != len(p.Bodies)
	as.keys = resize(as.keys, len(p.Joints))
	for i := range p.Joints {
		j := &p.Joints[i]
		key := jointKey{[2]int32{none, none}, j.Settings.Locked}
		if j.Settings.isRigid() {
			key.bodies = [2]int32{p.dynamicOrNone(j.A), p.dynamicOrNone(j.B)}
		}
		if key != as.keys[i] {
			as.keys[i] = key
			changed = true
		}
	}
	if changed {
		as.find(len(p.Bodies))
	}
	return as.choose(p) || changed
}

func (p *Problem) dynamicOrNone(body int32) int32 {
	if p.isDynamic(body) {
		return body
	}
	return none
}

func (as *articulations) find(bodies int) {
	as.all = as.all[:0]
	as.links = as.links[:0]
	as.joints = as.joints[:0]
	as.frictions = resize(as.frictions, len(as.keys))
	clear(as.frictions)
	if as.disabled || len(as.keys) == 0 {
		as.linkOf = as.linkOf[:0]
		return
	}
	as.listEnds(bodies)
	for _, key := range as.keys {
		for _, slot := range key.bodies {
			if slot != none && !as.seen[slot] {
				as.add(slot)
			}
		}
	}
}

func (as *articulations) listEnds(bodies int) {
	as.linkOf = resize(as.linkOf, bodies)
	as.firstEnd = resize(as.firstEnd, bodies)
	as.seen = resize(as.seen, bodies)
	as.nextEnd = resize(as.nextEnd, 2*len(as.keys))
	clear(as.seen)
	for slot := range bodies {
		as.linkOf[slot] = none
		as.firstEnd[slot] = none
	}
	for end := int32(len(as.nextEnd)) - 1; end >= 0; end-- {
		if slot := as.keys[end/2].bodies[end%2]; slot != none {
			as.nextEnd[end] = as.firstEnd[slot]
			as.firstEnd[slot] = end
		}
	}
}

// neighbours yields each joint of a body, and the dynamic body at its other end, or none.
func (as *articulations) neighbours(slot int32) func(yield func(joint, other int32) bool) {
	return func(yield func(joint, other int32) bool) {
		end := as.firstEnd[slot]
		for end != none && yield(end/2, as.keys[end/2].bodies[1-end%2]) {
			end = as.nextEnd[end]
		}
	}
}

// add lists the articulation that a joint's body is in.
func (as *articulations) add(start int32) {
	a := articulation{firstLink: int32(len(as.links)), firstJoint: int32(len(as.joints))}
	as.addAnchoredLinks(start)
	a.anchored = len(as.links) > int(a.firstLink)
	if !a.anchored {
		as.addLink(as.found[0], none, none)
	}
	for i := a.firstLink; int(i) < len(as.links); i++ {
		for joint, other := range as.neighbours(as.links[i].slot) {
			switch {
			case other == none || as.linkOf[other] != none && as.linkOf[other] < i:
				as.joints = append(as.joints, joint)
				a.welds += int32(flag(as.keys[joint].locked&angularAxes == angularAxes, 1))
			case as.linkOf[other] == none:
				as.addLink(other, i, joint)
			}
		}
	}
	a.endLink = int32(len(as.links))
	a.endJoint = int32(len(as.joints))
	a.closed = a.endJoint-a.firstJoint > a.endLink-a.firstLink-int32(flag(!a.anchored, 1))
	for i := a.endLink - 1; i >= a.firstLink; i-- {
		if l := &as.links[i]; l.parent != none {
			as.links[l.parent].height = max(as.links[l.parent].height, l.height+1)
		}
	}
	as.all = append(as.all, a)
}

// addAnchoredLinks finds all the bodies of an articulation, and makes links of those that are anchored.
func (as *articulations) addAnchoredLinks(start int32) {
	as.found = append(as.found[:0], start)
	as.seen[start] = true
	for i := 0; i < len(as.found); i++ {
		slot := as.found[i]
		for joint, other := range as.neighbours(slot) {
			switch {
			case other == none:
				if as.linkOf[slot] == none {
					as.addLink(slot, none, joint)
				}
			case !as.seen[other]:
				as.seen[other] = true
				as.found = append(as.found, other)
			}
		}
	}
}

func (as *articulations) addLink(slot, parent, joint int32) {
	as.linkOf[slot] = int32(len(as.links))
	as.links = append(as.links, link{slot: slot, articulation: int32(len(as.all)), parent: parent, joint: joint, height: 1})
}
