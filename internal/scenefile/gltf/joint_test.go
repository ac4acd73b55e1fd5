package gltf_test

import (
	"testing"

	"github.com/entrain/entrain/vec"
)

// hung returns a scene with a 1 kg cube at the origin, joined there to the world.
func hung(t *testing.T, motion, rules string) testWorld {
	return load(t, khr(box, `'physicsJoints':[{`+rules+`}]`), nodes(
		khrNode("pivot", "", `'joint':{'joint':0,'connectedNode':1}`), khrNode("cube", "", solid+`,'motion':{'mass':1`+motion+`}`)))
}

const pinned = `{'linearAxes':[0,1,2],'min':0,'max':0}`

func TestLinearLimitsMeasureByTheirAxes(t *testing.T) {
	const thrown = `,'linearVelocity':[3,0,3]`
	p := hung(t, thrown, `'limits':[{'linearAxes':[1],'min':-1}]`).run(1)
	p.near("on a plane", p.body("cube").Position, xyz(3, -1, 3), 0.02)
	l := hung(t, thrown, `'limits':[{'linearAxes':[0,1],'max':1}]`).run(1)
	l.within("the distance from a line", l.body("cube").Position.Mul(xyz(1, 1, 0)).Len(), 0.97, 1.02)
	l.within("the way along it", l.body("cube").Position.Z, 2.98, 3.02)
	s := hung(t, "", `'limits':[{'linearAxes':[0,1,2],'min':0,'max':2}]`).run(2)
	s.near("on a rope", s.body("cube").Position, xyz(0, -2, 0), 0.02)
	soft := hung(t, "", `'limits':[{'linearAxes':[1],'min':-1,'max':1,'stiffness':20,'damping':8}]`).run(4)
	soft.near("past a soft limit", soft.body("cube").Position, xyz(0, -1-9.81/20, 0), 0.02)
}

func TestAngularLimitsMeasureByTheirAxes(t *testing.T) {
	tilt := func(r testWorld, axis vec.Vec3) float32 {
		return vec.Acos(r.body("cube").Rotation.Rotate(axis).Dot(axis))
	}
	const x, y = `,'angularVelocity':[1,0,0]`, `,'angularVelocity':[0,1,0]`
	twist := hung(t, y, `'limits':[`+pinned+`,{'angularAxes':[1],'min':-2,'max':0.5}]`).run(1)
	twist.within("the twist", tilt(twist, xyz(1, 0, 0)), 0.47, 0.52)
	cone := hung(t, x, `'limits':[`+pinned+`,{'angularAxes':[0,2],'max':0.5}]`).run(1)
	cone.within("the swing", tilt(cone, xyz(0, 1, 0)), 0.47, 0.52)
	free := hung(t, y, `'limits':[`+pinned+`,{'angularAxes':[0,2],'max':0.5}]`).run(1)
	free.within("the twist within a cone", tilt(free, xyz(1, 0, 0)), 0.99, 1.01)
	whole := hung(t, y, `'limits':[`+pinned+`,{'angularAxes':[0,1,2],'max':0.5}]`).run(1)
	whole.within("the whole angle", tilt(whole, xyz(1, 0, 0)), 0.47, 0.52)
}

func TestHingeIsTheSameByAxisOrGrouped(t *testing.T) {
	each := func(key, axis string) string { return `{'` + key + `Axes':[` + axis + `],'min':0,'max':0}` }
	const spun = `,'angularVelocity':[1,2,3]`
	grouped := hung(t, spun, `'limits':[`+pinned+","+each("angular", "0,1")+`]`).run(3)
	apart := hung(t, spun, `'limits':[`+each("linear", "0")+","+each("linear", "1")+","+each("linear", "2")+","+each("angular", "0")+","+each("angular", "1")+`]`).run(3)
	grouped.near("the spin", grouped.body("cube").AngularVelocity, xyz(0, 0, 3), 0.01)
	if a, b := grouped.body("cube").Pose(), apart.body("cube").Pose(); a != b {
		t.Errorf("one ends at %v, and the other at %v", a, b)
	}
}

func TestDrives(t *testing.T) {
	const rail = `'limits':[{'linearAxes':[0,2],'min':0,'max':0}],`
	spring := hung(t, "", rail+`'drives':[{'type':'linear','mode':'force','axis':1,'positionTarget':2,'stiffness':50,'damping':10}]`).run(3)
	spring.near("a spring's end", spring.body("cube").Position, xyz(0, 2-9.81/50, 0), 0.01)
	heavy := hung(t, "00", rail+`'drives':[{'type':'linear','mode':'acceleration','axis':1,'positionTarget':2,'stiffness':50,'damping':10}]`).run(3)
	heavy.near("the same with 100 kg, as an acceleration", heavy.body("cube").Position, xyz(0, 2-9.81/50, 0), 0.01)
	weak := hung(t, "", rail+`'drives':[{'type':'linear','mode':'force','axis':1,'velocityTarget':5,'damping':100,'maxForce':10.81}]`).run(1)
	weak.near("the velocity under a limited force", weak.body("cube").Velocity, xyz(0, 1, 0), 0.01)
	motor := hung(t, "", `'limits':[`+pinned+`],'drives':[{'type':'angular','mode':'force','axis':2,'velocityTarget':-2,'damping':5}]`).run(3)
	motor.near("a motor's spin", motor.body("cube").AngularVelocity, xyz(0, 0, -2), 0.01)
	idle := hung(t, "", rail+`'drives':[{'type':'linear','mode':'force','axis':1,'velocityTarget':5,'maxForce':100}]`).run(1)
	idle.near("the velocity with no gains", idle.body("cube").Velocity, xyz(0, -9.81, 0), 0.01)
}

func TestMirroredJointActsAsInAMirror(t *testing.T) {
	r := load(t, khr(box, `'physicsJoints':[{'limits':[{'linearAxes':[0],'min':0,'max':1},{'linearAxes':[1,2],'max':0}]}]`), nodes(
		`{'scale':[-1,1,1],'children':[1,2]}`, khrNode("pivot", "", `'joint':{'joint':0,'connectedNode':2}`),
		khrNode("cube", "", solid+`,'motion':{'linearVelocity':[2,0,0]}`))).run(1)
	r.near("the cube", r.body("cube").Position, xyz(-1, 0, 0), 0.02)
}

func TestJoinedBodiesCollideOnlyIfAsked(t *testing.T) {
	for enabled, height := range map[string]float32{"true": 1, "false": -1} {
		r := load(t, khr(box, `'physicsJoints':[{'limits':[{'linearAxes':[1],'min':-1}]}]`), nodes(
			khrNode("base", "", solid+`,'joint':{'joint':0,'connectedNode':1,'enableCollision':`+enabled+`}`),
			khrNode("cube", `'translation':[0,1,0]`, solid+`,'motion':{}`))).run(1.5)
		r.near("the cube", r.body("cube").Position, xyz(0, height, 0), 0.02)
	}
}

func TestOMIJoints(t *testing.T) {
	cube := omiNode("cube", "", omiSolid+`,'motion':{'type':'dynamic'}`)
	for stiffness, height := range map[string]float32{"0.3": -1, "1": -1, "-1": -1, "20": -1 - 9.81/20} {
		r := load(t, omi(box, "", `'physicsJoints':[{'limits':[{'linearAxes':[1],'min':-1,'max':1,'damping':8,'stiffness':`+stiffness+`}]}]`),
			nodes(node("pivot", "", "OMI_physics_joint", `'joint':0,'connectedNode':1`), cube)).run(4)
		r.near("with a stiffness of "+stiffness+", the cube", r.body("cube").Position, xyz(0, height, 0), 0.02)
	}
	r := load(t, omi(box, "", `'constraints':[{'linearAxes':[0,1,2]},{'linearAxes':[1],'lowerLimit':-2}]`), nodes(
		node("pivot", `'translation':[0,3,0]`, "OMI_physics_joint", `'constraints':[0,1],'nodeA':2,'nodeB':1`), cube,
		omiNode("anchor", "", omiSolid+`,'motion':{'type':'static'}`))).run(2)
	r.near("in the draft's form, the cube", r.body("cube").Position, xyz(0, -2, 0), 0.02)
}
