package gltf

import (
	"regexp"
	"slices"
	"strings"
)

// The extensions that are read, each before its older names.
var (
	khrBodies = []string{"KHR_physics_rigid_bodies", "KHR_rigid_bodies", "MSFT_rigid_bodies"}
	khrShapes = []string{"KHR_implicit_shapes", "KHR_collision_shapes", "MSFT_collision_primitives"}
	omiShapes = []string{"OMI_physics_shape", "OMI_collider"}
)

const (
	omiBody    = "OMI_physics_body"
	omiJoint   = "OMI_physics_joint"
	omiGravity = "OMI_physics_gravity"
	omiSpawn   = "OMI_spawn_point"
)

var physicsExtensionName = regexp.MustCompile(`(?i)physic|rigid|collid|collision|shapes|vehicle`)

// nodePhysics is what a node says about physics, in either dialect. Each part may be absent.
type nodePhysics struct {
	omi                              bool
	motion, collider, trigger, joint *value
}

func (im *importer) readNodePhysics(n *node) nodePhysics {
	if v := n.extension(khrBodies...); v != nil {
		if old := v.get("rigidBody", "physicsMaterial"); old != nil || is[float64](v.get("collider")) {
			v.fail("is an early draft of %s; export the file again with the present add-on", v.key)
			return nodePhysics{}
		}
		im.noteUnknownKeys(v, "motion collider trigger joint")
		return nodePhysics{motion: v.get("motion"), collider: v.get("collider"), trigger: v.get("trigger"), joint: v.get("joint")}
	}
	v := n.extension(omiBody)
	t := nodePhysics{omi: true, motion: v.get("motion"), collider: v.get("collider"), trigger: v.get("trigger"), joint: n.extension(omiJoint)}
	// The drafts put the motion's keys in the body itself, and each shape in a child's extension.
	switch kind := v.get("type"); {
	case kind == nil:
		im.noteUnknownKeys(v, "motion collider trigger")
	case kind.text() == "trigger":
		t.trigger = v
	default:
		t.motion = v
	}
	if old := n.extension(omiShapes...); old != nil {
		shape := old.get("shape", "collider")
		if shape == nil {
			old.fail("is an early draft of %s, with no index of a shape; export the file again", old.key)
		}
		if shape.pick(im.shapeList(true), "shapes").get("isTrigger").flag() || t.trigger != nil || im.inOldTrigger(n) {
			t.trigger = old
		} else {
			t.collider = old
		}
	}
	return t
}

func (im *importer) inOldTrigger(n *node) bool {
	for n = n.parent; n != nil; n = n.parent {
		if kind := n.extension(omiBody).get("type"); kind != nil {
			return kind.text() == "trigger"
		}
	}
	return false
}

// table returns one of the document's lists, such as "physicsMaterials".
func (im *importer) table(omi bool, names ...string) *value {
	if omi {
		return im.root.extension(omiBody).get(names...)
	}
	return im.root.extension(khrBodies...).get(names...)
}

func (im *importer) shapeList(omi bool) *value {
	holders := khrShapes
	if omi {
		holders = omiShapes
	}
	if list := im.root.extension(holders...).get("shapes", "colliders"); list != nil {
		return list
	}
	return im.root.get("shapes") // glTF 2.1
}

// noteUnknownKeys notes the keys of v that are not in a space-separated list.
func (im *importer) noteUnknownKeys(v *value, known string) {
	for _, key := range v.keys() {
		if !slices.Contains(strings.Fields(known+" name extensions extras"), key) {
			im.notes.add(v, "the key %.40q is ignored", key)
		}
	}
}

// unknownPhysicsExtensions lists the extensions that are not read, but whose names suggest physics.
func (im *importer) unknownPhysicsExtensions() (names []string) {
	seen := im.root.get("extensions").keys()
	for _, v := range append(im.root.get("extensionsUsed").items(), im.root.get("extensionsRequired").items()...) {
		seen = append(seen, v.text())
	}
	for i := range im.nodes {
		seen = append(seen, im.nodes[i].get("extensions").keys()...)
	}
	slices.Sort(seen)
	known := slices.Concat(khrBodies, khrShapes, omiShapes, []string{omiBody, omiJoint, omiGravity})
	return slices.DeleteFunc(slices.Compact(seen), func(name string) bool {
		return slices.Contains(known, name) || !physicsExtensionName.MatchString(name)
	})
}
