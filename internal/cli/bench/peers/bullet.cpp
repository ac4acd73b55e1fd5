//go:build bullet

#include "bullet.h"

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletDynamicsCommon.h>

#include <ctime>
#include <memory>
#include <vector>

namespace {

btVector3 toBullet(PeerVec v) { return {v.x, v.y, v.z}; }

btTransform toBullet(PeerPose p) { return btTransform({p.x, p.y, p.z, p.w}, toBullet(p.position)); }

double cpuSeconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

} // namespace

struct PeerWorld {
	std::vector<std::shared_ptr<void>> owned; // outlives the world
	btDefaultCollisionConfiguration configuration;
	btCollisionDispatcher dispatcher{&configuration};
	btGhostPairCallback ghosts;
	btDbvtBroadphase broadphase;
	btSequentialImpulseConstraintSolver solver;
	btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
	std::vector<btKinematicCharacterController *> characters;

	template <class T> T *own(T *made) {
		owned.push_back(std::shared_ptr<T>(made));
		return made;
	}

	void addStill(btCollisionShape *shape, PeerPose pose) {
		auto *body = own(new btRigidBody(0, nullptr, own(shape)));
		body->setWorldTransform(toBullet(pose));
		world.addRigidBody(body);
	}
};

PeerWorld *peerNewWorld(PeerVec gravity) {
	auto *w = new PeerWorld;
	w->world.setGravity(toBullet(gravity));
	w->world.getPairCache()->setInternalGhostPairCallback(&w->ghosts);
	return w;
}

void peerFreeWorld(PeerWorld *w) { delete w; }

void peerAddBox(PeerWorld *w, PeerPose pose, PeerVec size) { w->addStill(new btBoxShape(toBullet(size) / 2), pose); }

void peerAddCapsule(PeerWorld *w, PeerPose pose, float radius, float halfHeight) {
	if (halfHeight == 0) return w->addStill(new btSphereShape(radius), pose);
	w->addStill(new btCapsuleShape(radius, 2 * halfHeight), pose);
}

void peerAddHull(PeerWorld *w, PeerPose pose, const PeerVec *vertices, int count) {
	auto *hull = new btConvexHullShape(&vertices->x, count, sizeof(PeerVec));
	hull->setMargin(0.002f); // The usual 4 cm would make it larger.
	hull->recalcLocalAabb();
	w->addStill(hull, pose);
}

void peerAddMesh(PeerWorld *w, PeerPose pose, const PeerVec *vertices, const uint32_t *indices, int indexCount) {
	auto *mesh = w->own(new btTriangleMesh);
	for (int i = 0; i < indexCount; i += 3) {
		mesh->addTriangle(toBullet(vertices[indices[i]]), toBullet(vertices[indices[i + 1]]), toBullet(vertices[indices[i + 2]]));
	}
	w->addStill(new btBvhTriangleMeshShape(mesh, true), pose);
}

void peerAddCharacter(PeerWorld *w, PeerPose pose, float radius, float halfHeight, float stepHeight) {
	auto *capsule = w->own(new btCapsuleShape(radius, 2 * halfHeight));
	auto *ghost = w->own(new btPairCachingGhostObject);
	ghost->setCollisionShape(capsule);
	ghost->setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
	auto *character = w->own(new btKinematicCharacterController(ghost, capsule, stepHeight, {0, 1, 0}));
	character->setGravity(w->world.getGravity());
	ghost->setWorldTransform(toBullet(pose)); // last, since setting the up axis turns the ghost
	w->world.addCollisionObject(ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::AllFilter);
	w->world.addAction(character);
	w->characters.push_back(character);
}

double peerStep(PeerWorld *w, float seconds, const PeerVec *velocities, double *metres) {
	auto position = [&](size_t i) { return w->characters[i]->getGhostObject()->getWorldTransform().getOrigin(); };
	std::vector<btVector3> before;
	for (size_t i = 0; i < w->characters.size(); i++) {
		before.push_back(position(i));
		w->characters[i]->setWalkDirection(toBullet(velocities[i]) * seconds);
	}
	double start = cpuSeconds();
	w->world.stepSimulation(seconds, 0);
	double spent = cpuSeconds() - start;
	for (size_t i = 0; i < before.size(); i++) *metres += ((position(i) - before[i]) * btVector3(1, 0, 1)).length();
	return spent;
}

double peerCast(PeerWorld *w, const PeerCast *casts, int count, float radius, int *hits) {
	btSphereShape ball(radius);
	double start = cpuSeconds();
	for (int i = 0; i < count; i++) {
		btVector3 from = toBullet(casts[i].origin), to = from + toBullet(casts[i].translation);
		if (radius == 0) {
			btCollisionWorld::ClosestRayResultCallback result(from, to);
			w->world.rayTest(from, to, result);
			*hits += result.hasHit();
		} else {
			btCollisionWorld::ClosestConvexResultCallback result(from, to);
			w->world.convexSweepTest(&ball, btTransform(btQuaternion::getIdentity(), from), btTransform(btQuaternion::getIdentity(), to), result);
			*hits += result.hasHit();
		}
	}
	return cpuSeconds() - start;
}
