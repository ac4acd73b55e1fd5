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
	float rollRadius; // the radius on which it rolls, or 0
	Material material;
	Filter filter;
} PartSpec;

typedef struct {
	int motion;
	float inverseMass;
	Vec inverseInertia[3]; // in the body's axes; never singular if it is dynamic
	uint8_t locked;        // as physics.Axes
	bool gyroscopic, sensor, frictionless;
} PrototypeSpec;

typedef struct Backend Backend;
typedef struct Prototype Prototype; // a definition, which bodies share
typedef struct Body Body;
typedef struct Joint Joint;

typedef struct {
	Body *body;
	Pose pose; // of the centre of mass
	Vec velocity, angularVelocity, force, torque;
	bool poseChanged, velocityChanged; // the pose, or the velocities, are not what the last step left
	bool wake, asleep;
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
	bool collide, needsFeedback;
} JointSpec;

typedef struct {
	Joint *joint;
	int rows;          // how many of the step's rows are its own
	Vec pointA, point; // the origins of A's frame and of B's, where the linear rows act
	Vec force, torque; // on B, about that point; set if it needs feedback
} JointState;

typedef struct { uint64_t a, b; Vec point, normal; } ContactReport;

typedef struct {
	const ContactReport *reports; // they last until the next step
	int reportCount;
	int64_t nanoseconds; // of CPU time in the library's own step
	bool failed;         // the library failed: nothing was written, and the backend world must not be used or freed
} StepResult;

Backend *newBullet(void);
Backend *newODE(void);
int bulletVersion(void);
const char *odeVersion(void);
void freeBackend(Backend *);

Prototype *newPrototype(PrototypeSpec);
void addPart(Prototype *, PartSpec, const Vec *vertices, int vertexCount, const uint32_t *indices, int indexCount);
void freePrototype(Prototype *);

Body *addBody(Backend *, Prototype *, uint64_t id, Pose);
void removeBody(Backend *, Body *);
Joint *addJoint(Backend *, JointSpec);
void removeJoint(Backend *, Joint *);

StepResult step(Backend *, float seconds, Vec gravity, BodyState *, int bodyCount, JointState *, int jointCount, const Row *);

#ifdef __cplusplus
}
#endif
