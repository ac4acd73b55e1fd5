// What each library implements, and what they share.
#pragma once
#include <memory>
#include <mutex>
#include <vector>

#include "backend.h"

struct Part : PartSpec {
	std::vector<Vec> vertices; // of a hull or a mesh
	std::vector<uint32_t> indices;
};

struct Prototype : PrototypeSpec {
	std::vector<Part> parts;
	std::shared_ptr<void> built; // the library's shapes, from the first body on
};

struct Body {
	Prototype *prototype;
	uint64_t id;
	virtual ~Body() = default;
};

struct Joint : JointSpec {
	virtual ~Joint() = default;
};

// LibraryFailure is thrown where a library would abort the process.
struct LibraryFailure {};

struct Backend {
	virtual ~Backend() = default;
	// enter comes before any other call, on the thread that makes it.
	virtual std::unique_lock<std::mutex> enter() { return {}; }
	virtual Body *add(Prototype *, Pose) = 0;
	virtual void remove(Body *) = 0;
	virtual Joint *add(const JointSpec &) = 0;
	virtual void remove(Joint *) = 0;

	// A step calls these in order. Only advance is timed.
	virtual void begin(float seconds, Vec gravity) = 0;
	virtual void load(const BodyState &) = 0;
	virtual void load(const JointState &, const Row *) = 0;
	virtual void advance() = 0;
	virtual void store(BodyState &) = 0;
	virtual void store(JointState &) = 0;
	virtual void finish() = 0;

	std::vector<ContactReport> reports;
	bool failed = false;
};

// An impact slower than this, in m/s, does not bounce.
constexpr float bounceSpeed = 1;

// ContactMaterial holds the coefficients of a contact. Rolling is in metres.
struct ContactMaterial { float friction, restitution, rolling; };

// mixMaterials mixes two surfaces as shape.Material.Mix does, given how fast they slip, in m/s.
ContactMaterial mixMaterials(const Prototype &, const Part &, const Prototype &, const Part &, float slip);

// collides is shape.Filter.Collides, for bodies that can push each other.
bool collides(const Prototype &, const Part &, const Prototype &, const Part &);

inline bool isZero(Vec v) { return v.x == 0 && v.y == 0 && v.z == 0; }
