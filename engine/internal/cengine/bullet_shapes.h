// Bullet's vectors and shapes, from ours.
#pragma once
#include <btBulletDynamicsCommon.h>

#include "library.h"

inline btVector3 toBullet(Vec v) { return {v.x, v.y, v.z}; }
inline Vec fromBullet(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }

inline btTransform toBullet(Pose p) {
	return btTransform({p.rotation.x, p.rotation.y, p.rotation.z, p.rotation.w}, toBullet(p.position));
}

// BulletForm is a prototype's shapes. Bullet's body frame lies along the principal axes of inertia.
struct BulletPrototype {
	btTransform principal = btTransform::getIdentity(); // in our body's axes
	btVector3 inertia{0, 0, 0};
	btCollisionShape *shape;

	explicit BulletPrototype(Prototype &prototype) {
		if (prototype.motion == Dynamic) {
			const Vec *m = prototype.inverseInertia;
			btScalar trace = m[0].x + m[1].y + m[2].z;
			btMatrix3x3 inverse(toBullet(m[0]) / trace, toBullet(m[1]) / trace, toBullet(m[2]) / trace);
			inverse.diagonalize(principal.getBasis(), 1e-6f, 32);
			for (int i = 0; i < 3; i++) inertia[i] = 1 / (btMax(inverse[i][i], 1e-9f) * trace);
		}
		auto place = [&](const Part &part) { return principal.inverseTimes(toBullet(part.pose)); };
		if (prototype.parts.size() == 1 && place(prototype.parts[0]) == btTransform::getIdentity()) {
			shape = build(prototype.parts[0]);
			return;
		}
		auto *whole = keep(new btCompoundShape);
		for (Part &part : prototype.parts) whole->addChildShape(place(part), build(part));
		shape = whole;
	}

private:
	// Bullet puts a hull's margin outside it, so the usual 4 cm would show as a gap.
	static constexpr btScalar hullMargin = 0.002f;

	std::vector<std::unique_ptr<btTriangleIndexVertexArray>> meshes;
	std::vector<std::unique_ptr<btCollisionShape>> shapes;

	template <class Shape> Shape *keep(Shape *made) {
		shapes.emplace_back(made);
		return made;
	}

	btCollisionShape *build(Part &p) {
		switch (p.kind) {
		case Sphere: return keep(new btSphereShape(p.half.x));
		case Box: return keep(new btBoxShape(toBullet(p.half)));
		case Capsule: return keep(new btCapsuleShape(p.half.x, 2 * p.half.y));
		case Cylinder: return keep(new btCylinderShape({p.half.x, p.half.y, p.half.x}));
		case Plane: return keep(new btStaticPlaneShape({0, 1, 0}, 0));
		case Hull: {
			auto *hull = keep(new btConvexHullShape(&p.vertices[0].x, p.vertices.size(), sizeof(Vec)));
			hull->setMargin(hullMargin);
			hull->recalcLocalAabb();
			return hull;
		}
		default:
			int triangles = p.indices.size() / 3;
			meshes.emplace_back(new btTriangleIndexVertexArray(
				triangles, reinterpret_cast<int *>(p.indices.data()), 3 * sizeof(int), p.vertices.size(), &p.vertices[0].x, sizeof(Vec)));
			// The compressed tree has 21 bits for a triangle's number.
			return keep(new btBvhTriangleMeshShape(meshes.back().get(), triangles < 1 << 21));
		}
	}
};
