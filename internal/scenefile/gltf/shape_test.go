package gltf_test

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/shape"
)

func TestShapesHaveTheirSizesAndDefaults(t *testing.T) {
	for _, c := range []struct {
		omi         bool
		json, scale string
		want        *shape.Shape
	}{
		{false, `{'type':'sphere'}`, "1,1,1", shape.Sphere(0.5)},
		{false, `{'type':'sphere','sphere':{'radius':2}}`, "-2,2,2", shape.Sphere(4)},
		{false, `{'type':'box','box':{}}`, "1,-2,3", shape.Box(xyz(1, 2, 3))},
		{false, `{'type':'box','box':{'size':[2,0,2]}}`, "1,1,1", shape.Box(xyz(2, 1e-3, 2))},
		{false, `{'type':'capsule'}`, "1,1,1", shape.Capsule(0.25, 0.25)},
		{false, `{'type':'capsule','capsule':{'height':2,'radiusTop':0.5}}`, "1,1,1", shape.TaperedCapsule(0.25, 0.5, 1)},
		{false, `{'type':'cylinder'}`, "2,4,2", shape.Cylinder(0.5, 1)},
		{false, `{'type':'cylinder','cylinder':{'radiusTop':0}}`, "1,1,1", shape.Cone(0.25, 0.25)},
		{false, `{'type':'cylinder','cylinder':{'radiusTop':0}}`, "1,-1,1", shape.TaperedCylinder(0, 0.25, 0.25)},
		{false, `{'type':'plane'}`, "3,1,1", shape.Plane()},
		{true, `{'type':'capsule'}`, "1,1,1", shape.Capsule(0.5, 0.5)},
		{true, `{'type':'cylinder'}`, "1,1,1", shape.Cylinder(0.5, 1)},
		{true, `{'type':'capsule','capsule':{'height':3,'radiusTop':1,'radiusBottom':1}}`, "1,1,1", shape.Capsule(1, 1.5)},
		{true, `{'type':'capsule','capsule':{'height':3,'radius':1}}`, "1,1,1", shape.Capsule(1, 0.5)}, // as Godot writes it
		{true, `{'type':'capsule','capsule':{'height':2,'radius':1}}`, "1,1,1", shape.Sphere(1)},
		{true, `{'type':'capsule','height':3}`, "1,1,1", shape.Capsule(0.5, 1)},
	} {
		physics, body := khr(c.json, ""), khrNode("a", "'scale':["+c.scale+"]", solid)
		if c.omi {
			physics, body = omi(c.json, "", ""), omiNode("a", "'scale':["+c.scale+"]", omiSolid)
		}
		if got := load(t, physics, nodes(body)).body("a").Shape; got.Hash() != c.want.Hash() {
			t.Errorf("%s at a scale of %s is a %v of size %v", c.json, c.scale, got.Kind(), got.Size())
		}
	}
}

func TestFiniteAndTwoSidedPlanes(t *testing.T) {
	ball := func(name, at, velocity string) string {
		return khrNode(name, "'translation':["+at+"]", solid+`,'motion':{'gravityFactor':0,'linearVelocity':[`+velocity+`]}`)
	}
	for plane, besideEnds := range map[string]float32{`'sizeX':4,'sizeZ':4,'doubleSided':true`: -2, `'doubleSided':true`: 0.5} {
		r := load(t, khr(`{'type':'sphere'},{'type':'plane','plane':{`+plane+`}}`, ""), nodes(
			khrNode("sheet", "", `'collider':{'geometry':{'shape':1}}`),
			ball("above", "-1,1,0", "0,-3,0"), ball("below", "1,-1,0", "0,3,0"), ball("beside", "3,1,0", "0,-3,0"),
		)).run(1)
		r.near("above", r.body("above").Position, xyz(-1, 0.5, 0), 0.02)
		r.near("below", r.body("below").Position, xyz(1, -0.5, 0), 0.02)
		r.near("beside", r.body("beside").Position, xyz(3, besideEnds, 0), 0.02)
	}
}

func TestTransformsReachTheShape(t *testing.T) {
	const quarter, eighth = `'rotation':[0,0,0.70710678,0.70710678]`, `'rotation':[0,0,0.38268343,0.92387953]`
	const hull = `'collider':{'geometry':{'mesh':0,'convexHull':true}}`
	r := load(t, tetrahedron, khr(box+`,{'type':'sphere'}`, ""), nodes(
		`{'scale':[2,1,1],'children':[1,2]}`,
		khrNode("turned", quarter+`,'translation':[1,0,0]`, solid),
		khrNode("sheared", eighth, solid),
		`{'scale':[-1,1,1],'translation':[10,0,0],'children':[4]}`,
		khrNode("mirrored", quarter+`,'translation':[1,0,0]`, hull),
		khrNode("matrix", `'matrix':[0,2,0,0, 3,0,0,0, 0,0,4,0, 5,6,7,1]`, hull),
		khrNode("egg", `'scale':[1,2,3]`, `'collider':{'geometry':{'shape':1}}`),
		khrNode("nothing", `'scale':[0,0,0]`, solid),
	)).holds("turned static box, sheared static hull, mirrored static hull, matrix static hull, egg static hull")
	r.spans("turned", xyz(1, -0.5, -0.5), xyz(3, 0.5, 0.5))
	r.spans("sheared", xyz(-1.4142, -0.7071, -0.5), xyz(1.4142, 0.7071, 0.5))
	r.spans("mirrored", xyz(9, 0, 0), xyz(10, 1, 1))
	r.spans("matrix", xyz(5, 6, 7), xyz(8, 8, 11))
	r.near("the egg's size", r.body("egg").Shape.Size(), xyz(1, 2, 3), 0.03)
	r.noted("uneven scale")
	r.noted("scaled to nothing")
}

func TestMeshColliders(t *testing.T) {
	r := load(t, tetrahedron, `'scenes':[{'nodes':[0,1,2,3]}]`, nodes(
		khrNode("fixed", "", `'collider':{'geometry':{'mesh':0}}`),
		khrNode("loose", "", `'motion':{},'collider':{'geometry':{'mesh':0}}`),
		khrNode("driven", "", `'motion':{'isKinematic':true},'collider':{'geometry':{'mesh':0}}`),
		khrNode("borrowed", `'translation':[0,5,0]`, `'collider':{'geometry':{'node':4,'convexHull':true}}`),
		`{'mesh':0,'translation':[9,9,9],'children':[5]}`, `{'mesh':0,'translation':[2,0,0]}`,
		khrNode("outside the scene", "", `'collider':{'geometry':{'mesh':0}}`),
	)).holds("fixed static mesh, loose dynamic mesh, driven kinematic mesh, borrowed static hull")
	r.spans("borrowed", xyz(0, 5, 0), xyz(3, 6, 1))
	r.within("the loose one's mass", r.body("loose").Mass, 166.6, 166.7)

	load(t, tetrahedron, omi(`{'type':'convex','convex':{'mesh':0}},{'type':'trimesh','trimesh':{'mesh':0}}`, "", ""),
		nodes(omiNode("a", "", omiSolid), omiNode("b", "", `'collider':{'shape':1}`))).holds("a static hull, b static mesh")

	const flat = `'collider':{'geometry':{'mesh':0,'convexHull':true}}`
	load(t, tetrahedron, nodes(khrNode("floor", `'scale':[5,0,5]`, flat), khrNode("card", `'scale':[1,0,1]`, flat+`,'motion':{}`))).
		holds("floor static mesh, card dynamic hull")
}

func TestPlainModelIsStaticMeshes(t *testing.T) {
	r := load(t, tetrahedron, `'extensionsRequired':['KHR_lights_punctual','KHR_materials_sheen','KHR_texture_basisu']`,
		nodes(`{'mesh':0,'name':'rock'}`, `{'mesh':0,'scale':[2,2,2]}`)).holds("rock static mesh, node1 static mesh")
	r.spans("node1", xyz(0, 0, 0), xyz(2, 2, 2))
	r.noted("has no physics")
}

func TestAccessorLayouts(t *testing.T) {
	const square = `'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':MODE}]}]`
	corners := []float32{0, 0, 0, 0, 0, 2, 2, 0, 0, 2, 0, 2}
	for name, c := range map[string]struct {
		mode      string
		members   []string
		triangles int
	}{
		"no indices": {"4", []string{buffer(corners[3:]), `'bufferViews':[{'buffer':0,'byteLength':36}]`,
			`'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}]`}, 1},
		"interleaved strip": {"5", []string{buffer([]float32{7, 0, 0, 0, 7, 0, 0, 2, 7, 2, 0, 0, 7, 2, 0, 2}),
			`'bufferViews':[{'buffer':0,'byteLength':64,'byteStride':16}]`,
			`'accessors':[{'bufferView':0,'byteOffset':4,'componentType':5126,'type':'VEC3','count':4}]`}, 2},
		"sparse fan": {"6", []string{buffer(corners[3:], []uint16{1, 3, 2}), `'bufferViews':[{'buffer':0,'byteLength':42}]`,
			`'accessors':[{'componentType':5126,'type':'VEC3','count':4,'sparse':{'count':3,
			'indices':{'bufferView':0,'byteOffset':36,'componentType':5123},'values':{'bufferView':0}}}]`}, 2},
		"quantised": {"4", []string{buffer([]int16{0, 0, 2, 2, 0, 0, 2, 0, 2}), `'bufferViews':[{'buffer':0,'byteLength':18}]`,
			`'accessors':[{'bufferView':0,'componentType':5122,'type':'VEC3','count':3.0}]`}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := load(t, append(c.members, strings.Replace(square, "MODE", c.mode, 1), nodes(`{'mesh':0}`))...)
			r.spans("node0", xyz(0, 0, 0), xyz(2, 0, 2))
			if _, indices := r.body("node0").Shape.Triangles(); len(indices) != 3*c.triangles {
				t.Errorf("it has the indices %v", indices)
			}
		})
	}
}

func TestMorphsAndInstancesCollide(t *testing.T) {
	morphed := strings.Replace(tetrahedron, `'indices':1`, `'indices':1,'targets':[{'POSITION':0}]`, 1)
	r := load(t, morphed, nodes(`{'mesh':0,'weights':[0.5]}`, `{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}`))
	r.spans("node0", xyz(0, 0, 0), xyz(1.5, 1.5, 1.5))
	r.spans("node1", xyz(0, 0, 0), xyz(2, 2, 2))
}

func TestOlderNamesAreRead(t *testing.T) {
	for name, members := range map[string][]string{
		"MSFT": {`'extensions':{'MSFT_collision_primitives':{'colliders':[{'type':'convex','convex':{'mesh':0}}]}}`,
			nodes(node("a", "", "MSFT_rigid_bodies", `'motion':{'mass':3},'collider':{'collider':0}`))},
		"KHR draft": {`'extensions':{'KHR_collision_shapes':{'shapes':[{'type':'mesh','mesh':{'mesh':0,'convexHull':true}}]}}`,
			nodes(node("a", "", "KHR_rigid_bodies", `'motion':{'inverseMass':0.33333333},'collider':{'shape':0}`))},
		"OMI_collider": {`'extensions':{'OMI_collider':{'colliders':[{'type':'hull','mesh':0}]}}`,
			nodes(omiNode("a", `'children':[1]`, `'type':'rigid','mass':3`), node("b", "", "OMI_collider", `'collider':0`))},
		"glTF 2.1": {`'shapes':[{'type':'mesh','mesh':{'mesh':0,'convexHull':true}}]`, nodes(khrNode("a", "", `'motion':{'mass':3},`+solid))},
	} {
		t.Run(name, func(t *testing.T) {
			r := load(t, append(members, tetrahedron)...).holds("a dynamic hull")
			r.within("the mass", r.body("a").Mass, 2.999, 3.001)
		})
	}
	load(t, `'extensions':{'OMI_collider':{'colliders':[{'type':'box','isTrigger':true},{'type':'sphere'}]}}`, nodes(
		node("a", "", "OMI_collider", `'collider':0`), omiNode("b", `'children':[2]`, `'type':'trigger'`), node("c", "", "OMI_collider", `'collider':1`),
	)).holds("a static sensor box, b static sensor sphere")
}

func TestAMovingMeshKeepsItsFormUnlessItAsksForAHull(t *testing.T) {
	trough := buffer([]float32{-1, 1, -1, -1, 1, 1, 0, 0, -1, 0, 0, 1, 1, 1, -1, 1, 1, 1}, []uint8{0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4}) + `,
		'bufferViews':[{'buffer':0,'byteLength':72},{'buffer':0,'byteOffset':72,'byteLength':12}],
		'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':6},{'bufferView':1,'componentType':5121,'type':'SCALAR','count':12}],
		'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}]`
	for hull, height := range map[string]float32{"false": 0.1414, "true": 1.1} {
		r := load(t, trough, khr(`{'type':'sphere','sphere':{'radius':0.1}}`, ""), nodes(
			khrNode("trough", "", `'motion':{'mass':0},'collider':{'geometry':{'mesh':0,'convexHull':`+hull+`}}`),
			khrNode("ball", `'translation':[0,2,0]`, `'motion':{},`+solid))).run(3)
		r.near("the ball", r.body("ball").Position, xyz(0, height, 0), 0.003)
		if len(r.scene.Notes) > 0 {
			t.Errorf("it warns: %v", r.scene.Notes)
		}
	}
}
