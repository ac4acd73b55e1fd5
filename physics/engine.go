package physics

import (
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// externalEngine moves a world's bodies in place of its own solver. Package engine
// makes these, from the smaller interface that a plugin implements.
type externalEngine interface {
	Advance(*EngineStep)
	// The world refuses to add or edit anything for which one of these gives an error.
	CheckBody(BodyDef) error
	CheckJoint(JointDef) error
	CheckSoft(SoftDef) error
	// CheckCrushes says that the engine finds none.
	CheckCrushes() error
	// LibrarySeconds returns the CPU time of the steps so far in the library that the engine wraps, if it wraps one.
	LibrarySeconds() (float64, bool)
}

// EngineStep is one step's work for an engine; see package engine. It lists the whole world every
// time, so an engine that keeps a copy finds what came, went or changed by
// comparing. Nothing in it but shapes and definitions may be kept past the step.
type EngineStep struct {
	World    *World // for queries, which see the start of the step. It must not be changed
	TimeStep float32
	Gravity  vec.Vec3
	Bodies   []EngineBody  // in id order
	Joints   []EngineJoint // in id order

	// The engine appends the pairs that pressed on each other, in any order. A pair may repeat.
	Contacts []EngineContact
	// An engine that puts bodies to sleep by rules of its own sets this, and each body's Asleep.
	DecidesSleep bool
}

// EngineBody is a body in an [EngineStep]. Vectors are in world axes unless said otherwise.
type EngineBody struct {
	// The engine updates these, for each dynamic body that is not asleep. The
	// world itself moves kinematic bodies, and has applied damping already.
	Pose                      vec.Pose // of the shape's origin
	Velocity, AngularVelocity vec.Vec3 // of the centre of mass

	ID       BodyID
	Revision uint64 // differs whenever any of the next group does

	Motion         Motion
	Shape          *shape.Shape   // a dynamic mesh comes as a compound of hulls
	Material       shape.Material // a compound's parts may have their own
	Filter         shape.Filter   // likewise
	Sensor         bool           // it collides with nothing; the world finds out what it senses
	Avatar         bool           // its contacts have no friction or bounce, whatever it touches
	Center         vec.Vec3       // of mass, in the shape's frame
	InverseMass    float32
	InverseInertia vec.Mat3 // in the shape's frame; it may be singular
	Locked         Axes
	Gyroscopic     bool

	// Force and Torque act on the centre of mass throughout the step, beside
	// Gravity. They include lasting forces, the gravity scale, locks, liquids, legs and wheels.
	Force, Torque vec.Vec3
	Asleep        bool // never true of a static or kinematic body
	Stirred       bool // it has just been woken, pushed or moved, or must not sleep
}

// EngineJoint is a joint in an [EngineStep].
type EngineJoint struct {
	// The engine sets these to the mean of what the joint did to B, about the
	// origin of B's frame. The world breaks joints by them.
	Force, Torque vec.Vec3

	ID       JointID
	Revision uint64    // differs whenever the definition does
	Def      *JointDef // with its frames in those of the bodies. It must not be changed
	A, B     int       // indices in the step's Bodies; -1 is the world
}

// EngineContact is a place where two bodies pressed on each other.
type EngineContact struct {
	A, B   BodyID
	Point  vec.Vec3
	Normal vec.Vec3 // from A toward B
}

// hostedEngine is an engine with its working memory.
type hostedEngine struct {
	externalEngine
	step         EngineStep
	awakeIndices []int // of the awake bodies in step.Bodies
}

func (h *hostedEngine) checkBody(def *BodyDef) error {
	if h == nil {
		return nil
	}
	return h.CheckBody(*def)
}

func (h *hostedEngine) checkJoint(def *JointDef) error {
	if h == nil {
		return nil
	}
	return h.CheckJoint(*def)
}

func (h *hostedEngine) checkSoft(def *SoftDef) error {
	if h == nil {
		return nil
	}
	return h.CheckSoft(*def)
}
