//go:build ode

// A backend world on dWorldQuickStep and a sweep-and-prune space, with ODE's default settings and its disabling of idle bodies.
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "ode_manifolds.h"
#include "ode_rows.h"

namespace {

struct OdeBody;

struct Geom {
	OdeBody *body;
	const Part *part;
	dGeomID id;
	uint64_t serial; // orders a pair, and is never reused
};

struct OdeBody : Body {
	dBodyID rigid = nullptr; // null if it is static
	std::vector<Geom> geoms;
	std::vector<dJointID> locks;
	std::multiset<Body *> apart; // those that joints keep it from touching
	bool active = false;
};

struct OdeJoint : Joint {
	dJointID pin = nullptr;
	std::deque<dJointFeedback> loads; // of this step
	Triple arm;                       // from the centre of the first body that ODE was given
};

dBodyID rigid(Body *body) { return body ? static_cast<OdeBody *>(body)->rigid : nullptr; }

Triple velocityAt(dBodyID body, const dReal *point) {
	dVector3 v{};
	if (body) dBodyGetPointVel(body, point[0], point[1], point[2], v);
	return v;
}

// enterODE takes the lock that all worlds share, since ODE has global state.
std::unique_lock<std::mutex> enterODE() {
	static std::mutex mutex;
	static bool started;
	std::unique_lock<std::mutex> turn(mutex);
	if (!started) {
		auto giveUp = [](int, const char *, va_list) { throw LibraryFailure{}; };
		dSetErrorHandler(giveUp), dSetDebugHandler(giveUp), dSetMessageHandler([](int, const char *, va_list) {});
		started = dInitODE2(0);
	}
	dAllocateODEDataForThread(dAllocateMaskAll);
	return turn;
}

struct OdeBackend : Backend {
	dWorldID world = dWorldCreate();
	dSpaceID space = dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY);
	dJointGroupID stepJoints = dJointGroupCreate(0); // contacts and rows
	// Its own, so that a world that fails does not corrupt the others.
	dThreadingImplementationID threading = dThreadingAllocateSelfThreadedImplementation();
	std::map<std::pair<uint64_t, uint64_t>, Manifold> manifolds;
	uint64_t serials = 0;
	unsigned long seed = 0; // of the solver's shuffling, so that a run repeats
	dReal seconds;

	OdeBackend() {
		dWorldSetAutoDisableFlag(world, 1);
		dWorldSetStepThreadingImplementation(world, dThreadingImplementationGetFunctions(threading), threading);
	}

	~OdeBackend() override {
		dJointGroupDestroy(stepJoints), dSpaceDestroy(space), dWorldDestroy(world);
		dThreadingFreeImplementation(threading);
	}

	std::unique_lock<std::mutex> enter() override { return enterODE(); }

	Body *add(Prototype *prototype, Pose pose) override {
		if (!prototype->built) prototype->built = std::make_shared<std::vector<Solid>>(prototype->parts.begin(), prototype->parts.end());
		const auto &solids = *static_cast<std::vector<Solid> *>(prototype->built.get());
		auto *body = new OdeBody;
		body->prototype = prototype;
		if (prototype->motion != Static) body->rigid = dBodyCreate(world);
		if (prototype->motion == Kinematic) dBodySetKinematic(body->rigid), dBodySetAutoDisableFlag(body->rigid, 0);
		if (prototype->motion == Dynamic) weigh(*body);
		body->geoms.reserve(prototype->parts.size());
		for (size_t i = 0; i < prototype->parts.size() && !prototype->sensor; i++) {
			const Part &part = prototype->parts[i];
			dGeomID id = newGeom(space, part, solids[i]);
			dGeomSetData(id, &body->geoms.emplace_back(Geom{body, &part, id, serials++}));
			if (prototype->motion != Dynamic) continue;
			dGeomSetBody(id, body->rigid);
			if (Frame at = frameOf(part); at.position.length() > 0 || at.rotation[0] != 1) {
				dGeomSetOffsetPosition(id, at.position.x, at.position.y, at.position.z);
				dGeomSetOffsetQuaternion(id, at.rotation);
			}
		}
		place(*body, pose);
		return body;
	}

	void weigh(OdeBody &body) {
		dMass mass = massOf(*body.prototype);
		int locked = body.prototype->locked;
		dBodySetMass(body.rigid, &mass);
		dBodySetGyroscopicMode(body.rigid, body.prototype->gyroscopic && !(locked >> 3));
		for (int axis = 0; axis < 6; axis++) {
			if (!(locked >> axis & 1)) continue;
			dJointID lock = body.locks.emplace_back((axis < 3 ? dJointCreateLMotor : dJointCreateAMotor)(world, nullptr));
			dJointAttach(lock, body.rigid, nullptr);
			(axis < 3 ? dJointSetLMotorNumAxes : dJointSetAMotorNumAxes)(lock, 1);
			(axis < 3 ? dJointSetLMotorAxis : dJointSetAMotorAxis)(lock, 0, 0, axis % 3 == 0, axis % 3 == 1, axis % 3 == 2);
			(axis < 3 ? dJointSetLMotorParam : dJointSetAMotorParam)(lock, dParamFMax, dInfinity);
		}
	}

	void place(OdeBody &body, Frame at) {
		if (body.rigid) dBodySetPosition(body.rigid, at.position.x, at.position.y, at.position.z), dBodySetQuaternion(body.rigid, at.rotation);
		if (body.prototype->motion == Dynamic) return;
		for (Geom &geom : body.geoms) placeGeom(geom.id, at * frameOf(*geom.part));
	}

	void remove(Body *gone) override {
		auto &body = *static_cast<OdeBody *>(gone);
		for (Geom &geom : body.geoms) dGeomDestroy(geom.id);
		for (dJointID lock : body.locks) dJointDestroy(lock);
		if (body.rigid) dBodyDestroy(body.rigid);
	}

	static bool yields(Body *body) { return body && body->prototype->motion == Dynamic; }

	Joint *add(const JointSpec &spec) override {
		auto *joint = new OdeJoint;
		static_cast<JointSpec &>(*joint) = spec;
		if (!spec.collide && spec.a && spec.b) static_cast<OdeBody *>(spec.a)->apart.insert(spec.b), static_cast<OdeBody *>(spec.b)->apart.insert(spec.a);
		if (spec.pinned && (yields(spec.a) || yields(spec.b))) {
			joint->pin = dJointCreateBall(world, nullptr);
			dBodyID a = rigid(spec.a), b = rigid(spec.b);
			dJointAttach(joint->pin, b ? b : a, b ? a : nullptr);
		}
		return joint;
	}

	void remove(Joint *gone) override {
		auto &joint = *static_cast<OdeJoint *>(gone);
		auto forget = [](Body *body, Body *other) {
			auto &apart = static_cast<OdeBody *>(body)->apart;
			apart.erase(apart.find(other));
		};
		if (!joint.collide && joint.a && joint.b) forget(joint.a, joint.b), forget(joint.b, joint.a);
		if (joint.pin) dJointDestroy(joint.pin);
	}

	void begin(float step, Vec gravity) override {
		seconds = step;
		dWorldSetGravity(world, gravity.x, gravity.y, gravity.z);
		dRandSetSeed(seed);
	}

	void load(const BodyState &s) override {
		auto &body = *static_cast<OdeBody *>(s.body);
		if (s.poseChanged) place(body, s.pose);
		dBodyID r = body.rigid;
		if (!r) return;
		if (s.velocityChanged) dBodySetLinearVel(r, s.velocity.x, s.velocity.y, s.velocity.z), dBodySetAngularVel(r, s.angularVelocity.x, s.angularVelocity.y, s.angularVelocity.z);
		bool kinematic = body.prototype->motion == Kinematic, still = isZero(s.velocity) && isZero(s.angularVelocity);
		if (kinematic ? still : s.asleep) {
			dBodyDisable(r);
		} else if (kinematic || s.wake) {
			dBodyEnable(r);
		}
		if ((body.active = dBodyIsEnabled(r))) dBodySetForce(r, s.force.x, s.force.y, s.force.z), dBodySetTorque(r, s.torque.x, s.torque.y, s.torque.z);
	}

	void load(const JointState &s, const Row *rows) override {
		auto &joint = *static_cast<OdeJoint *>(s.joint);
		dBodyID a = rigid(joint.a), b = rigid(joint.b);
		joint.loads.clear();
		if (!yields(joint.a) && !yields(joint.b)) return;
		auto weigh = [&](dJointID id) {
			if (joint.needsFeedback) dJointSetFeedback(id, &joint.loads.emplace_back());
		};
		joint.arm = Triple(s.point) - dBodyGetPosition(b ? b : a);
		if (joint.pin) {
			// ODE takes the first anchor in the world, and the second in its body's axes. A static end may have been moved.
			Triple first = b ? s.point : s.pointA, second = !b ? s.point : a ? joint.onA : s.pointA;
			dJointSetBallAnchor(joint.pin, first.x, first.y, first.z);
			dJointSetBallAnchor2(joint.pin, second.x, second.y, second.z);
			weigh(joint.pin);
		}
		for (int i = 0; i < s.rows; i++) weigh(RowMaker{world, stepJoints, seconds}.make(rows[i], a, b, s.point));
	}

	void advance() override {
		dSpaceCollide(space, this, [](void *backend, dGeomID p, dGeomID q) {
			Geom *a = static_cast<Geom *>(dGeomGetData(p)), *b = static_cast<Geom *>(dGeomGetData(q));
			if (a->serial < b->serial) std::swap(a, b);
			if (a->body != b->body && (a->body->active || b->body->active)) static_cast<OdeBackend *>(backend)->collide(*a, *b);
		});
		if (!dWorldQuickStep(world, seconds)) throw LibraryFailure{};
		dJointGroupEmpty(stepJoints);
	}

	void collide(const Geom &a, const Geom &b) {
		if (!collides(*a.body->prototype, *a.part, *b.body->prototype, *b.part) || a.body->apart.count(b.body)) return;
		auto either = [&](int kind) { return a.part->kind == kind || b.part->kind == kind; };
		// Asked for a few points on these, ODE gives the first that it finds, all on one side.
		bool curved = either(Hull) || either(Cylinder);
		dContactGeom found[64];
		int count = dCollide(a.id, b.id, curved || either(Mesh) ? std::size(found) : Manifold::capacity, found, sizeof found[0]);
		count = keepWidest(found, count, either(Mesh) ? 2 * Manifold::capacity : Manifold::capacity);
		if (count == 1 && curved && !either(Sphere) && !either(Plane)) count = manifolds[{a.serial, b.serial}].widen(found);
		if (count == 0) return;

		Triple normal = found[0].normal, sum;
		dReal slip = (velocityAt(a.body->rigid, found[0].pos) - velocityAt(b.body->rigid, found[0].pos)).cross(normal).length();
		ContactMaterial mixed = mixMaterials(*a.body->prototype, *a.part, *b.body->prototype, *b.part, slip);
		dContact c{};
		dSurfaceParameters &s = c.surface;
		s.mode = dContactApprox1 | (mixed.restitution > 0 ? dContactBounce : 0) | (mixed.rolling > 0 ? dContactRolling : 0);
		s.mu = mixed.friction, s.bounce = mixed.restitution, s.bounce_vel = bounceSpeed, s.rho = s.rho2 = s.rhoN = mixed.rolling;
		for (int i = 0; i < count; i++) {
			c.geom = found[i], s.motionN = 0;
			sum = sum + c.geom.pos;
			// A manifold's point that has lifted may close its gap.
			if (c.geom.depth < 0) s.mode |= dContactMotionN, s.motionN = c.geom.depth / seconds, c.geom.depth = 0;
			dJointAttach(dJointCreateContact(world, stepJoints, &c), a.body->rigid, b.body->rigid);
		}
		reports.push_back({b.body->id, a.body->id, (sum * (1.0 / count)).vec(), normal.vec()});
	}

	void store(BodyState &s) override {
		dBodyID r = rigid(s.body);
		// ODE never disables a body that touches nothing.
		if (isZero(s.velocity) && isZero(s.angularVelocity) && Triple(dBodyGetLinearVel(r)).length() + Triple(dBodyGetAngularVel(r)).length() == 0 && !s.wake) dBodyDisable(r);
		if ((s.asleep = !dBodyIsEnabled(r))) return;
		const dReal *q = dBodyGetQuaternion(r);
		s.pose = {Triple(dBodyGetPosition(r)).vec(), {float(q[1]), float(q[2]), float(q[3]), float(q[0])}};
		s.velocity = Triple(dBodyGetLinearVel(r)).vec(), s.angularVelocity = Triple(dBodyGetAngularVel(r)).vec();
	}

	void store(JointState &s) override {
		auto &joint = *static_cast<OdeJoint *>(s.joint);
		Triple force, torque;
		for (const dJointFeedback &load : joint.loads) force = force + load.f1, torque = torque + load.t1;
		dReal sign = rigid(joint.b) ? 1 : -1;
		s.force = (force * sign).vec(), s.torque = ((torque - joint.arm.cross(force)) * sign).vec();
	}

	void finish() override {
		seed = dRandGetSeed();
		for (auto at = manifolds.begin(); at != manifolds.end();) at = std::exchange(at->second.renewed, false) ? std::next(at) : manifolds.erase(at);
	}
};

} // namespace

Backend *newODE() {
	auto turn = enterODE();
	return new OdeBackend;
}

const char *odeVersion() { return dODE_VERSION; }
