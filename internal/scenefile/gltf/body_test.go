package gltf_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestMotion(t *testing.T) {
	const floating = `'gravityFactor':0`
	at := func(x int) string { return fmt.Sprintf(`'translation':[%d,0,0]`, x) }
	r := load(t, khr(box, ""), nodes(
		khrNode("plain", at(0), solid+`,'motion':{}`),
		khrNode("light", at(10), solid+`,'motion':{'mass':2,'gravityFactor':-0.5}`),
		khrNode("kinematic", at(20), solid+`,'motion':{'isKinematic':true,'linearVelocity':[0,1,0]}`),
		khrNode("turned", at(30)+`,'rotation':[0,0.70710678,0,0.70710678],'scale':[2,2,2]`,
			solid+`,'motion':{'linearVelocity':[0,0,1],'angularVelocity':[0,0,2],`+floating+`}`),
		khrNode("immovable", at(40), solid+`,'motion':{'mass':0,'inertiaDiagonal':[1,1,1]}`),
		khrNode("stiff", at(50), solid+`,'motion':{'mass':1,'inertiaDiagonal':[0,2,0],'inertiaOrientation':[0,0,0.70710678,0.70710678],`+floating+`}`),
		khrNode("lopsided", at(60), solid+`,'motion':{'centerOfMass':[1,0,0],'angularVelocity':[0,0,3.14159265],`+floating+`}`),
		khrNode("bare", at(70), `'motion':{'linearVelocity':[1,0,0],`+floating+`}`),
		khrNode("wall", at(71), solid),
	))
	for _, name := range []string{"immovable", "stiff"} {
		if err := r.ApplyAngularImpulse(r.body(name).ID, xyz(1, 1, 1)); err != nil {
			t.Fatal(err)
		}
	}
	r.near("the stiff one's spin", r.body("stiff").AngularVelocity, xyz(0.5, 0, 0), 1e-4)
	r.near("the immovable one's spin", r.body("immovable").AngularVelocity, xyz(1, 1, 1), 1e-4)
	r.run(1).within("the computed mass", r.body("plain").Mass, 999.9, 1000.1)
	for name, want := range map[string]vec.Vec3{
		"plain": xyz(0, -4.905, 0), "light": xyz(10, 2.4525, 0), "kinematic": xyz(20, 1, 0), "turned": xyz(31, 0, 0),
		"immovable": xyz(40, 0, 0), "lopsided": xyz(62, 0, 0), "bare": xyz(71, 0, 0),
	} {
		r.near(name, r.body(name).Position, want, 2e-3)
	}
	r.near("the turned one's spin", r.body("turned").AngularVelocity, xyz(2, 0, 0), 1e-3)
}

func TestOMIMotion(t *testing.T) {
	r := load(t, omi(box, "", ""), nodes(
		omiNode("untyped", "", omiSolid+`,'motion':{'inertiaDiagonal':[0,0,0]}`),
		omiNode("partly", "", omiSolid+`,'motion':{'type':'dynamic','mass':6,'inertiaDiagonal':[0,5,0]}`),
		omiNode("driven", "", omiSolid+`,'motion':{'type':'kinematic'}`),
		omiNode("fixed", "", omiSolid+`,'motion':{'type':'static','linearVelocity':[1,0,0]}`),
	)).holds("untyped dynamic box, partly dynamic box, driven kinematic box, fixed static box")
	r.within("the default mass", r.body("untyped").Mass, 1, 1)
	r.near("an inertia that is to be computed", r.def("untyped").Inertia, vec.Vec3{}, 0)
	r.near("one that is partly given", r.def("partly").Inertia, xyz(1, 5, 1), 1e-4)
}

func TestCollidersFindTheirBodies(t *testing.T) {
	r := load(t, khr(box, ""), nodes(
		khrNode("outer", `'translation':[0,5,0],'children':[1,3]`, solid+`,'motion':{}`),
		`{'translation':[2,0,0],'children':[2]}`, khrNode("limb", `'translation':[1,0,0]`, solid),
		khrNode("inner", `'translation':[0,3,0]`, solid+`,'motion':{}`),
		khrNode("ground", "", solid),
	)).holds("outer dynamic compound, inner dynamic box, ground static box")
	r.spans("outer", xyz(-0.5, 4.5, -0.5), xyz(3.5, 5.5, 0.5))
	r.near("the inner body", r.body("inner").Position, xyz(0, 8, 0), 0)

	load(t, omi(box, "", ""), nodes(omiNode("group", `'children':[1,2]`, `'collider':{'shape':-1}`), omiNode("a", "", omiSolid), omiNode("b", "", omiSolid))).
		holds("group static compound")
}

func TestMaterialsCombine(t *testing.T) {
	for _, c := range []struct {
		omi         bool
		floor, ball string
		restitution float32
	}{
		{false, "", "", 0.5},
		{false, "", "maximum", 0.8},
		{false, "average", "maximum", 0.5},
		{false, "maximum", "minimum", 0.2},
		{false, "multiply", "MAXIMUM", 0.8},
		{false, "multiply", "", 0.16},
		{true, "", "maximum", 0.5},
	} {
		material := func(restitution float32, mode string) string {
			if mode == "" {
				return fmt.Sprintf(`{'restitution':%v}`, restitution)
			}
			return fmt.Sprintf(`{'restitution':%v,'restitutionCombine':'%s'}`, restitution, mode)
		}
		lists := `'physicsMaterials':[` + material(0.2, c.floor) + "," + material(0.8, c.ball) + "]"
		head, body := khr(box+`,{'type':'sphere'}`, lists), khrNode
		if c.omi {
			head, body = omi(box+`,{'type':'sphere'}`, lists, ""), omiNode
		}
		r := load(t, head, nodes(body("floor", "", `'collider':{'shape':0,'physicsMaterial':0}`),
			body("ball", `'translation':[0,2,0]`, `'collider':{'shape':1,'physicsMaterial':1},'motion':{'gravityFactor':0,'linearVelocity':[0,-5,0]}`)))
		r.near(fmt.Sprint("the bounce of ", c), r.run(0.5).body("ball").Velocity, xyz(0, 5*c.restitution, 0), 0.05)
	}
}

func TestFriction(t *testing.T) {
	r := load(t, khr(box+`,{'type':'plane'}`, `'physicsMaterials':[{'dynamicFriction':0.2,'frictionCombine':'minimum'}]`), nodes(
		khrNode("floor", "", `'collider':{'geometry':{'shape':1}}`),
		khrNode("plain", `'translation':[0,0.5,0]`, solid+`,'motion':{'linearVelocity':[3,0,0]}`),
		khrNode("slick", `'translation':[0,0.5,5]`, `'collider':{'geometry':{'shape':0},'physicsMaterial':0},'motion':{'linearVelocity':[3,0,0]}`),
	)).run(2)
	r.near("the plain box", r.body("plain").Position, xyz(9/(2*0.6*9.81), 0.5, 0), 0.03)
	r.near("the slick box", r.body("slick").Position, xyz(9/(2*0.2*9.81), 0.5, 5), 0.03)
}

func TestFilters(t *testing.T) {
	const a, ab, onlyA = `'collisionSystems':['a']`, `'collisionSystems':['a','b']`, `'collideWithSystems':['a']`
	for _, c := range []struct {
		floor, crate string
		collide      bool
	}{
		{"", "", true}, {onlyA, a, true}, {onlyA, ab, true}, {onlyA, "", false}, {onlyA, `'collisionSystems':['b']`, false},
		{`'notCollideWithSystems':['b']`, a, true}, {`'notCollideWithSystems':['b']`, ab, false},
		{a + "," + onlyA, a + `,'notCollideWithSystems':['a']`, false},
		{`'collideWithSystems':['nobody']`, a, false},
	} {
		r := load(t, khr(box, `'collisionFilters':[{`+c.floor+`},{`+c.crate+`}]`), nodes(
			khrNode("floor", "", `'collider':{'geometry':{'shape':0},'collisionFilter':0}`),
			khrNode("crate", `'translation':[0,1,0]`, `'collider':{'geometry':{'shape':0},'collisionFilter':1},'motion':{}`),
		)).run(0.5)
		if held := r.body("crate").Position.Y > 0.9; held != c.collide {
			t.Errorf("with the filters {%s} and {%s}, they collide: %v", c.floor, c.crate, held)
		}
		if !r.def("floor").Filter.Collides(shape.Filter{}) {
			t.Errorf("a player would fall through a floor with the filter {%s}", c.floor)
		}
	}
}

func TestTriggers(t *testing.T) {
	const trigger = `'trigger':{'geometry':{'shape':0}}`
	r := load(t, khr(box, ""), nodes(
		khrNode("both", `'children':[1,2,3]`, `'trigger':{'nodes':[1,2]}`),
		khrNode("left", `'translation':[-2,0,0]`, trigger), khrNode("right", `'translation':[2,0,0]`, trigger),
		khrNode("apart", `'translation':[0,0,5]`, trigger),
		khrNode("faller", `'translation':[2,1.226,0]`, solid+`,'motion':{}`),
		khrNode("carrier", `'translation':[20,0,0],'children':[6]`, solid+`,'motion':{'gravityFactor':0,'linearVelocity':[0,0,2],'angularVelocity':[0,0,6.2831853]}`),
		khrNode("rider", `'translation':[2,0,0]`, trigger),
	)).holds("faller dynamic box, carrier dynamic box, both static sensor compound, apart static sensor box, rider dynamic sensor box").run(0.5)
	r.near("what falls through", r.body("faller").Position, xyz(2, 0, 0), 1e-3)
	if in := slices.Collect(r.Sensed(r.body("both").ID)); !slices.Equal(in, []physics.BodyID{r.body("faller").ID}) {
		t.Errorf("the compound trigger senses %v", in)
	}
	r.near("the carrier", r.body("carrier").Position, xyz(20, 0, 1), 1e-3)
	r.near("its trigger", r.body("rider").Position, xyz(18, 0, 1), 0.02)
}

func TestGravity(t *testing.T) {
	for volume, want := range map[string]vec.Vec3{
		`'type':'directional','directional':{'direction':[1,0,0]}`: xyz(5, 0, 2),
		`'type':'point','stop':true`:                               xyz(-3, -4, 0),
		`'type':'point','point':{'unitDistance':10},'stop':true`:   xyz(-12, -16, 0),
		`'type':'disc','disc':{'radius':4},'stop':true`:            xyz(0, -5, 0),
		`'type':'torus','torus':{'radius':6},'stop':true`:          xyz(3, -4, 0),
		`'type':'line','line':{'points':[0,0,0,0,9,0]}`:            xyz(-5, 0, 2),
		`'type':'shaped','shaped':{'shape':1},'stop':true`:         xyz(-5, 0, 0),
	} {
		r := load(t, `'extensions':{'OMI_physics_gravity':{'gravity':2,'direction':[0,0,1]},
			'OMI_physics_shape':{'shapes':[{'type':'sphere'},{'type':'box','box':{'size':[1,20,1]}},{'type':'sphere','sphere':{'radius':9}}]}}`,
			nodes(omiNode("ball", `'translation':[3,4,0]`, omiSolid+`,'motion':{}`),
				`{'extensions':{'OMI_physics_body':{'trigger':{'shape':2}},'OMI_physics_gravity':{'gravity':5,`+volume+`}}}`))
		r.Step()
		r.near(volume, r.body("ball").Velocity.Scale(60), want, 0.01)
	}
}
