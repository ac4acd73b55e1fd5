package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
)

// group is the moving bodies and soft bodies that joints and pins connect.
type group struct {
	members []*entity // by id
	round   uint64    // the regrouping that found it
}

// groupIndex is the part of a worldIndex that follows joints and pins.
type groupIndex struct {
	links map[uint64][]*entity // the joints and soft bodies attached to each body, by id
	seeds []uint64             // entities whose groups may have changed
	round uint64
}

func compareEntities(a, b *entity) int { return cmp.Compare(a.ID, b.ID) }

// holds reports whether a joint or a soft body ties together what it is attached to.
func holds(link *entity) bool { return !link.Filter }

// link follows an entity's new definition.
func (index *groupIndex) link(e *entity) {
	for _, body := range e.Attached {
		at, _ := slices.BinarySearchFunc(index.links[body], e, compareEntities)
		index.links[body] = slices.Insert(index.links[body], at, e)
	}
	index.seedAround(e)
}

// unlink comes before an entity is removed or redefined.
func (index *groupIndex) unlink(e *entity) {
	index.seedAround(e)
	for _, body := range e.Attached {
		index.links[body] = slices.DeleteFunc(index.links[body], func(other *entity) bool { return other == e })
		if len(index.links[body]) == 0 {
			delete(index.links, body)
		}
	}
}

func (index *groupIndex) seedAround(e *entity) {
	if e.Kind != worldsync.Body || e.group != nil || len(index.links[e.ID]) > 0 {
		index.seeds = append(index.seeds, e.ID)
	}
	index.seeds = append(index.seeds, e.Attached...)
	for _, link := range index.links[e.ID] {
		index.seeds = append(index.seeds, link.ID)
		index.seeds = append(index.seeds, link.Attached...)
	}
}

// regroup finds the groups of the seeds again, and which body each joint among them is sent with.
func (index *worldIndex) regroup() {
	index.round++
	for _, id := range index.seeds {
		switch e := index.entities[id]; {
		case e == nil:
		case e.Kind == worldsync.Joint:
			index.assignJoint(e)
		case e.isStatic() || e.Kind == worldsync.Body && !slices.ContainsFunc(index.links[id], holds):
			e.group = nil
			index.stale = append(index.stale, e)
		case e.group == nil || e.group.round != index.round:
			index.findGroup(e)
		}
	}
	index.seeds = index.seeds[:0]
}

// assignJoint has a joint sent with the first moving body that it holds.
func (index *worldIndex) assignJoint(joint *entity) {
	for _, id := range joint.Attached {
		if body := index.entities[id]; body != nil && body.moves() {
			index.setDigest(joint, id, digest(wire.StaticDefinition, joint.ID, joint.Hash))
			return
		}
	}
	index.setDigest(joint, 0, 0)
}

func (index *worldIndex) findGroup(first *entity) {
	g := &group{round: index.round}
	add := func(id uint64) {
		if e := index.entities[id]; e != nil && e.moves() && e.group != g {
			e.group = g
			g.members = append(g.members, e)
		}
	}
	add(first.ID)
	for next := 0; next < len(g.members); next++ {
		member := g.members[next]
		for _, id := range member.Attached {
			add(id)
		}
		for _, link := range index.links[member.ID] {
			add(link.ID)
			if link.Kind == worldsync.Joint && holds(link) {
				for _, id := range link.Attached {
					add(id)
				}
			}
		}
	}
	slices.SortFunc(g.members, compareEntities)
	index.stale = append(index.stale, g.members...)
}
