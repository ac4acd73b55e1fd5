//go:build bullet

// A backend world on btDiscreteDynamicsWorld, with Bullet's default broad phase, solver settings and sleeping.
#include <cmath>

#include "bullet_rows.h"

namespace {

struct BulletBody : Body {
	BulletPrototype *built;
	std::unique_ptr<btRigidBody> rigid;
};

struct BulletJoint : Joint {
	std::unique_ptr<btPoint2PointConstraint> pin;
	std::unique_ptr<RowConstraint> rest;
	btJointFeedback load; // of both
};

BulletBody &bodyOf(const void *object) {
	return *static_cast<BulletBody *>(static_cast<const btCollisionObject *>(object)->getUserPointer());
}

// partOf finds a contact's part. A triangle's wrapper has that of its mesh as parent.
const Part &partOf(const btCollisionObjectWrapper *at) {
	const BulletBody &body = bodyOf(at->getCollisionObject());
	if (body.prototype->parts.size() == 1) return body.prototype->parts[0];
	while (at->m_parent && at->m_parent->m_parent) at = at->m_parent;
	return body.prototype->parts[size_t(at->m_index) < body.prototype->parts.size() ? at->m_index : 0];
}

// Bullet multiplies two frictions. That suits bodies of the default material,
// given its square root; any other has mixSurfaces called for each point.
constexpr float usualFriction = 0.5f;

bool isUsual(const Prototype &prototype) {
	for (const Part &part : prototype.parts) {
		const Material &m = part.material;
		if (m.friction != usualFriction || m.staticFriction > usualFriction || m.rolling || m.restitution || m.frictionRule) return false;
	}
	return !prototype.frictionless;
}

bool mixSurfaces(btManifoldPoint &point, const btCollisionObjectWrapper *a, int, int, const btCollisionObjectWrapper *b, int, int) {
	const BulletBody &bodyA = bodyOf(a->getCollisionObject()), &bodyB = bodyOf(b->getCollisionObject());
	auto velocity = [&](const btRigidBody &of) { return of.getVelocityInLocalPoint(point.m_positionWorldOnB - of.getCenterOfMassPosition()); };
	btScalar slip = (velocity(*bodyA.rigid) - velocity(*bodyB.rigid)).cross(point.m_normalWorldOnB).length();
	ContactMaterial mixed = mixMaterials(*bodyA.prototype, partOf(a), *bodyB.prototype, partOf(b), slip);
	point.m_combinedFriction = mixed.friction, point.m_combinedRestitution = mixed.restitution;
	point.m_combinedRollingFriction = point.m_combinedSpinningFriction = mixed.rolling;
	return true;
}

// The bits of a proxy's group. Two plain bodies are judged as quickly as by Bullet's own filter.
enum { Plain = 1, Movable = 2 };

int groupOf(const Prototype &prototype) {
	Filter f = prototype.parts[0].filter;
	return (prototype.sensor || f.mask || f.ignore ? 0 : Plain) | (prototype.motion == Dynamic ? Movable : 0);
}

struct PairFilter : btOverlapFilterCallback {
	bool needBroadphaseCollision(btBroadphaseProxy *p, btBroadphaseProxy *q) const override {
		if (p->m_collisionFilterGroup & q->m_collisionFilterGroup & Plain) return (p->m_collisionFilterGroup | q->m_collisionFilterGroup) & Movable;
		const Prototype &a = *bodyOf(p->m_clientObject).prototype, &b = *bodyOf(q->m_clientObject).prototype;
		return collides(a, a.parts[0], b, b.parts[0]);
	}
};

struct World : btDiscreteDynamicsWorld {
	using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;
	// Kinematic bodies are given their velocities, which Bullet would work out from their poses.
	void saveKinematicState(btScalar) override {}
};

struct BulletBackend : Backend {
	btDefaultCollisionConfiguration configuration;
	btCollisionDispatcher dispatcher{&configuration};
	btDbvtBroadphase broadphase;
	SpringSolver solver;
	PairFilter filter;
	btRigidBody fixed{0, nullptr, nullptr}; // Bullet's own is shared between worlds
	World world{&dispatcher, &broadphase, &solver, &configuration};
	float seconds;

	BulletBackend() {
		static std::once_flag once;
		std::call_once(once, [] { gContactAddedCallback = mixSurfaces; });
		world.getPairCache()->setOverlapFilterCallback(&filter);
		world.getSolverInfo().m_restitutionVelocityThreshold = bounceSpeed;
	}

	Body *add(Prototype *prototype, Pose pose) override {
		if (!prototype->built) prototype->built = std::make_shared<BulletPrototype>(*prototype);
		auto *body = new BulletBody;
		body->prototype = prototype, body->built = static_cast<BulletPrototype *>(prototype->built.get());
		btRigidBody::btRigidBodyConstructionInfo info(prototype->motion == Dynamic ? 1 / prototype->inverseMass : 0, nullptr, body->built->shape, body->built->inertia);
		info.m_startWorldTransform = toBullet(pose) * body->built->principal;
		info.m_friction = std::sqrt(usualFriction);
		body->rigid.reset(new btRigidBody(info));

		btRigidBody &r = *body->rigid;
		auto free = [&](int axis) { return btScalar(!(prototype->locked >> axis & 1)); };
		r.setUserPointer(body);
		r.setLinearFactor({free(0), free(1), free(2)});
		r.setAngularFactor({free(3), free(4), free(5)});
		if (!prototype->gyroscopic || prototype->locked >> 3) r.setFlags(0);
		if (prototype->motion == Kinematic) r.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
		if (!isUsual(*prototype)) r.setCollisionFlags(r.getCollisionFlags() | btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
		world.addRigidBody(&r, groupOf(*prototype), -1);
		return body;
	}

	void remove(Body *body) override { world.removeRigidBody(&rigid(body)); }

	btRigidBody &rigid(Body *body) { return body ? *static_cast<BulletBody *>(body)->rigid : fixed; }

	Joint *add(const JointSpec &spec) override {
		auto *joint = new BulletJoint;
		static_cast<JointSpec &>(*joint) = spec;
		auto pivot = [](Body *body, Vec on) { return body ? static_cast<BulletBody *>(body)->built->principal.invXform(toBullet(on)) : toBullet(on); };
		auto attach = [&](btTypedConstraint *constraint) {
			if (spec.needsFeedback) constraint->setJointFeedback(&joint->load);
			world.addConstraint(constraint, !spec.collide && spec.a && spec.b);
		};
		if (spec.pinned) {
			joint->pin.reset(new btPoint2PointConstraint(rigid(spec.a), rigid(spec.b), pivot(spec.a, spec.onA), pivot(spec.b, spec.onB)));
			attach(joint->pin.get());
		}
		if (spec.rows) {
			joint->rest.reset(new RowConstraint(rigid(spec.a), rigid(spec.b)));
			attach(joint->rest.get());
		}
		// Bullet would keep the contacts that the two have already.
		if (!spec.collide && spec.a && spec.b) {
			auto *pair = world.getPairCache()->findPair(rigid(spec.a).getBroadphaseHandle(), rigid(spec.b).getBroadphaseHandle());
			if (pair) world.getPairCache()->cleanOverlappingPair(*pair, &dispatcher);
		}
		return joint;
	}

	void remove(Joint *gone) override {
		auto *joint = static_cast<BulletJoint *>(gone);
		if (joint->pin) world.removeConstraint(joint->pin.get());
		if (joint->rest) world.removeConstraint(joint->rest.get());
	}

	void begin(float step, Vec gravity) override {
		seconds = step, solver.springs = false;
		if (world.getGravity() != toBullet(gravity)) world.setGravity(toBullet(gravity));
	}

	void load(const BodyState &s) override {
		auto &body = *static_cast<BulletBody *>(s.body);
		btRigidBody &r = *body.rigid;
		if (s.poseChanged) r.setWorldTransform(toBullet(s.pose) * body.built->principal), r.setInterpolationWorldTransform(r.getWorldTransform()), r.updateInertiaTensor();
		if (s.velocityChanged) r.setLinearVelocity(toBullet(s.velocity)), r.setAngularVelocity(toBullet(s.angularVelocity));
		if (body.prototype->motion != Dynamic) {
			r.forceActivationState(isZero(s.velocity) && isZero(s.angularVelocity) ? ISLAND_SLEEPING : DISABLE_DEACTIVATION);
		} else if (s.asleep) {
			r.forceActivationState(ISLAND_SLEEPING);
		} else {
			if (s.wake) r.activate(true);
			// A body that slept through a change of gravity would keep the old one.
			if (r.getGravity() != world.getGravity()) r.setGravity(world.getGravity());
			r.applyCentralForce(toBullet(s.force));
			r.applyTorque(toBullet(s.torque));
		}
	}

	void load(const JointState &s, const Row *rows) override {
		auto &joint = *static_cast<BulletJoint *>(s.joint);
		if (joint.needsFeedback) joint.load.m_appliedForceBodyA = joint.load.m_appliedTorqueBodyA = joint.load.m_appliedForceBodyB = joint.load.m_appliedTorqueBodyB = {0, 0, 0};
		if (!joint.rest) return;
		joint.rest->rows.assign(rows, rows + s.rows);
		joint.rest->point = toBullet(s.point);
		for (const Row &row : joint.rest->rows) solver.springs |= row.softness > 0;
	}

	void advance() override { world.stepSimulation(seconds, 0); }

	void store(BodyState &s) override {
		auto &body = *static_cast<BulletBody *>(s.body);
		btRigidBody &r = *body.rigid;
		if ((s.asleep = !r.isActive())) return;
		btQuaternion q;
		r.getWorldTransform().getBasis().timesTranspose(body.built->principal.getBasis()).getRotation(q);
		s.pose = {fromBullet(r.getCenterOfMassPosition()), {q.x(), q.y(), q.z(), q.w()}};
		s.velocity = fromBullet(r.getLinearVelocity()), s.angularVelocity = fromBullet(r.getAngularVelocity());
	}

	void store(JointState &s) override {
		auto &joint = *static_cast<BulletJoint *>(s.joint);
		const btRigidBody &b = rigid(joint.b);
		btVector3 force = joint.load.m_appliedForceBodyB, before = b.getCenterOfMassPosition() - b.getLinearVelocity() * seconds;
		s.force = fromBullet(force), s.torque = fromBullet(joint.load.m_appliedTorqueBodyB - (toBullet(s.point) - before).cross(force));
	}

	void finish() override {
		for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
			const btPersistentManifold &manifold = *dispatcher.getManifoldByIndexInternal(i);
			btVector3 sum(0, 0, 0), normal;
			int pressed = 0;
			for (int k = 0; k < manifold.getNumContacts(); k++) {
				const btManifoldPoint &point = manifold.getContactPoint(k);
				if (point.m_appliedImpulse > 0 || point.m_distance1 <= 0) sum += point.m_positionWorldOnB, normal = -point.m_normalWorldOnB, pressed++;
			}
			if (pressed) reports.push_back({bodyOf(manifold.getBody0()).id, bodyOf(manifold.getBody1()).id, fromBullet(sum / pressed), fromBullet(normal)});
		}
	}
};

} // namespace

Backend *newBullet() { return new BulletBackend; }

int bulletVersion() { return btGetVersion(); }
