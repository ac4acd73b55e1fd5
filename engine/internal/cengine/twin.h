// What Go and C++ hand each other. Vectors are in world axes unless said otherwise.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct { float x, y, z; } Vec;
typedef struct { float x, y, z, w; } Quat;
typedef struct { Vec position; Quat rotation; } Pose;

// As shape.Material and shape.Filter.
typedef struct { float friction, staticFriction, rolling, restitution; uint8_t frictionRule, restitutionRule; } Material;
typedef struct { uint32_t groups, mask, ignore; } Filter;

enum { Dynamic, Kinematic, Static };
enum { Sphere, Box, Capsule, Cylinder, Hull, Plane, Mesh };

typedef struct {
	int kind;
	Pose pose;   // in the body's axes, from its centre of mass
	Vec half;    // a box's half size. Of a round shape, x is the radius and y the half height
	float wheel; // the radius on which it rolls, or 0
	Material material;
	Filter filter;
} PartSpec;

typedef struct {
	int motion;
	float inverseMass;
	Vec inverseInertia[3]; // in the body's axes; never singular if it is dynamic
	uint8_t locked;        // as physics.Axes
	bool gyroscopic, sensor, slippery;
} FormSpec;

typedef struct Twin Twin;
typedef struct Form Form; // a definition, which bodies share
typedef struct Body Body;
typedef struct Joint Joint;

typedef struct {
	Body *body;
	Pose pose; // of the centre of mass
	Vec velocity, spin, force, torque;
	bool placed, pushed; // the pose, or the velocities, are not what the last step left
	bool stirred, asleep;
} BodyState;

// Row asks for: speed + softness * impulse = target. The speed is B's less A's.
typedef struct {
	Vec direction;
	float target, softness, maxImpulse;
	bool angular, pushOnly;
} Row;

typedef struct {
	Body *a, *b;        // null is the world
	Vec onA, onB;       // in each body's axes, from its centre of mass
	bool pinned;        // the library's own ball joint holds those two points together
	bool rows;          // it may have rows
	bool collide, weighed;
} JointSpec;

typedef struct {
	Joint *joint;
	int rows;          // how many of the step's rows are its own
	Vec pointA, point; // the origins of A's frame and of B's, where the linear rows act
	Vec force, torque; // on B, about that point; set if it is weighed
} JointState;

typedef struct { uint64_t a, b; Vec point, normal; } Touch;

typedef struct {
	const Touch *touches; // they last until the next step
	int touchCount;
	int64_t nanoseconds; // of CPU time in the library's own step
	bool failed;         // the library gave up: nothing was written, and the twin must not be used or freed
} Outcome;

Twin *newBullet(void);
Twin *newODE(void);
int bulletVersion(void);
const char *odeVersion(void);
void freeTwin(Twin *);

Form *newForm(FormSpec);
void addPart(Form *, PartSpec, const Vec *vertices, int vertexCount, const uint32_t *indices, int indexCount);
void freeForm(Form *);

Body *addBody(Twin *, Form *, uint64_t id, Pose);
void removeBody(Twin *, Body *);
Joint *addJoint(Twin *, JointSpec);
void removeJoint(Twin *, Joint *);

Outcome step(Twin *, float seconds, Vec gravity, BodyState *, int bodyCount, JointState *, int jointCount, const Row *);

#ifdef __cplusplus
}
#endif
