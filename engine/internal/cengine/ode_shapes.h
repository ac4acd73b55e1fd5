// ODE's vectors and geoms, from ours.
#pragma once
#include <ode/ode.h>

#include <cmath>

#include "library.h"

// Triple is a vector at ODE's precision.
struct Triple {
	dReal x = 0, y = 0, z = 0;
	Triple() = default;
	Triple(dReal x, dReal y, dReal z) : x(x), y(y), z(z) {}
	Triple(Vec v) : x(v.x), y(v.y), z(v.z) {}
	Triple(const dReal *v) : x(v[0]), y(v[1]), z(v[2]) {}
	Triple operator+(Triple b) const { return {x + b.x, y + b.y, z + b.z}; }
	Triple operator-(Triple b) const { return {x - b.x, y - b.y, z - b.z}; }
	Triple operator*(dReal s) const { return {x * s, y * s, z * s}; }
	dReal dot(Triple b) const { return x * b.x + y * b.y + z * b.z; }
	Triple cross(Triple b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
	dReal length() const { return std::sqrt(dot(*this)); }
	Vec vec() const { return {float(x), float(y), float(z)}; }
	void into(dReal *v) const { v[0] = x, v[1] = y, v[2] = z; }
};

// Frame is a pose at ODE's precision.
struct Frame {
	Triple position;
	dQuaternion rotation;

	Frame(Pose p) : position(p.position), rotation{p.rotation.w, p.rotation.x, p.rotation.y, p.rotation.z} { dNormalize4(rotation); }

	Triple turn(Triple v) const {
		Triple axis(rotation + 1), twice = axis.cross(v) * 2;
		return v + twice * rotation[0] + axis.cross(twice);
	}

	Frame operator*(const Frame &child) const {
		Frame whole = *this;
		whole.position = position + turn(child.position);
		dQMultiply0(whole.rotation, rotation, child.rotation);
		return whole;
	}
};

// frameOf places a part's geom. ODE's round shapes lie along Z, and ours along Y.
inline Frame frameOf(const Part &part) {
	if (part.kind != Capsule && part.kind != Cylinder) return part.pose;
	return Frame(part.pose) * Frame({{0, 0, 0}, {1, 0, 0, 1}});
}

// Solid holds what the geoms of one hull or mesh point to.
struct Solid {
	std::vector<dReal> planes, points;
	std::vector<unsigned> polygons;
	std::shared_ptr<dxTriMeshData> mesh;

	explicit Solid(const Part &p) {
		if (p.kind == Mesh) {
			mesh.reset(dGeomTriMeshDataCreate(), dGeomTriMeshDataDestroy);
			dGeomTriMeshDataBuildSingle(mesh.get(), p.vertices.data(), sizeof(Vec), p.vertices.size(), p.indices.data(), p.indices.size(), 3 * sizeof(uint32_t));
			return;
		}
		for (Vec v : p.vertices) points.insert(points.end(), {v.x, v.y, v.z});
		for (size_t i = 0; i < p.indices.size(); i += 3) {
			Triple a = p.vertices[p.indices[i]], b = p.vertices[p.indices[i + 1]], c = p.vertices[p.indices[i + 2]];
			Triple normal = (b - a).cross(c - a);
			if (normal.length() == 0) continue;
			normal = normal * (1 / normal.length());
			planes.insert(planes.end(), {normal.x, normal.y, normal.z, normal.dot(a)});
			polygons.insert(polygons.end(), {3, p.indices[i], p.indices[i + 1], p.indices[i + 2]});
		}
	}
};

inline dGeomID newGeom(dSpaceID space, const Part &p, const Solid &solid) {
	switch (p.kind) {
	case Sphere: return dCreateSphere(space, p.half.x);
	case Box: return dCreateBox(space, 2 * p.half.x, 2 * p.half.y, 2 * p.half.z);
	case Capsule: return dCreateCapsule(space, p.half.x, 2 * p.half.y);
	case Cylinder: return dCreateCylinder(space, p.half.x, 2 * p.half.y);
	case Plane: return dCreatePlane(space, 0, 1, 0, 0);
	case Mesh: return dCreateTriMesh(space, solid.mesh.get(), nullptr, nullptr, nullptr);
	default:
		return dCreateConvex(space, solid.planes.data(), solid.planes.size() / 4, solid.points.data(), solid.points.size() / 3, solid.polygons.data());
	}
}

// placeGeom places a geom that no body of ODE's carries.
inline void placeGeom(dGeomID geom, const Frame &at) {
	if (dGeomGetClass(geom) == dPlaneClass) {
		Triple up = at.turn({0, 1, 0});
		dGeomPlaneSetParams(geom, up.x, up.y, up.z, up.dot(at.position));
		return;
	}
	dGeomSetPosition(geom, at.position.x, at.position.y, at.position.z);
	dGeomSetQuaternion(geom, at.rotation);
}

inline dMass massOf(const Prototype &prototype) {
	Triple x = prototype.inverseInertia[0], y = prototype.inverseInertia[1], z = prototype.inverseInertia[2];
	// ODE has no locks of its own, and a motor holds a body upright better if it is hard to turn.
	dReal scale = (prototype.locked >> 3 == 7 ? 1e6 : 1) / x.dot(y.cross(z));
	Triple a = y.cross(z) * scale, b = z.cross(x) * scale, c = x.cross(y) * scale;
	dMass mass;
	dMassSetParameters(&mass, 1 / dReal(prototype.inverseMass), 0, 0, 0, a.x, b.y, c.z, a.y, a.z, b.z);
	return mass;
}
