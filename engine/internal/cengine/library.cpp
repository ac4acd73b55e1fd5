//go:build bullet || ode

#include "library.h"

#include <algorithm>
#include <ctime>

namespace {

// A contact that slips slower than this, in m/s, has static friction.
constexpr float stickSpeed = 0.05f;

float combine(float a, float b, int ruleA, int ruleB) {
	enum { Any, Average, Minimum, Maximum, Multiply };
	switch (ruleA == Any || ruleB == Any ? std::max(ruleA, ruleB) : std::min(ruleA, ruleB)) {
	case Minimum: return std::min(a, b);
	case Maximum: return std::max(a, b);
	case Multiply: return a * b;
	default: return (a + b) / 2;
	}
}

bool accepts(Filter f, Filter other) {
	uint32_t groups = other.groups ? other.groups : 1;
	return (f.mask == 0 || (f.mask & groups)) && !(f.ignore & groups);
}

int64_t threadTime() {
	timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return int64_t(now.tv_sec) * 1000000000 + now.tv_nsec;
}

// attempt calls into a library, unless that has failed.
template <class Call> void attempt(Backend *backend, Call call) {
	if (backend->failed) return;
	try {
		auto turn = backend->enter();
		call();
	} catch (LibraryFailure) {
		backend->failed = true;
	}
}

} // namespace

ContactMaterial mixMaterials(const Prototype &prototypeA, const Part &a, const Prototype &prototypeB, const Part &b, float slip) {
	if (prototypeA.frictionless || prototypeB.frictionless) return {};
	const Material &m = a.material, &n = b.material;
	auto friction = [&](const Material &of) { return slip < stickSpeed ? std::max(of.friction, of.staticFriction) : of.friction; };
	float rollRadius = std::max(prototypeA.motion == Dynamic ? a.rollRadius : 0, prototypeB.motion == Dynamic ? b.rollRadius : 0);
	return {
		combine(friction(m), friction(n), m.frictionRule, n.frictionRule),
		combine(m.restitution, n.restitution, m.restitutionRule, n.restitutionRule),
		std::max(m.rolling, n.rolling) * rollRadius,
	};
}

bool collides(const Prototype &prototypeA, const Part &a, const Prototype &prototypeB, const Part &b) {
	bool solid = !prototypeA.sensor && !prototypeB.sensor, movable = prototypeA.motion == Dynamic || prototypeB.motion == Dynamic;
	return solid && movable && accepts(a.filter, b.filter) && accepts(b.filter, a.filter);
}

void freeBackend(Backend *backend) {
	attempt(backend, [&] { delete backend; });
}

Prototype *newPrototype(PrototypeSpec spec) { return new Prototype{spec, {}, {}}; }

void addPart(Prototype *prototype, PartSpec spec, const Vec *vertices, int vertexCount, const uint32_t *indices, int indexCount) {
	prototype->parts.push_back({spec, {vertices, vertices + vertexCount}, {indices, indices + indexCount}});
}

void freePrototype(Prototype *prototype) { delete prototype; }

Body *addBody(Backend *backend, Prototype *prototype, uint64_t id, Pose pose) {
	Body *body = nullptr;
	attempt(backend, [&] {
		body = backend->add(prototype, pose);
		body->id = id;
	});
	return body;
}

void removeBody(Backend *backend, Body *body) {
	attempt(backend, [&] {
		backend->remove(body);
		delete body;
	});
}

Joint *addJoint(Backend *backend, JointSpec spec) {
	Joint *joint = nullptr;
	attempt(backend, [&] { joint = backend->add(spec); });
	return joint;
}

void removeJoint(Backend *backend, Joint *joint) {
	attempt(backend, [&] {
		backend->remove(joint);
		delete joint;
	});
}

StepResult step(Backend *backend, float seconds, Vec gravity, BodyState *bodies, int bodyCount, JointState *joints, int jointCount, const Row *rows) {
	int64_t spent = 0;
	attempt(backend, [&] {
		backend->reports.clear();
		backend->begin(seconds, gravity);
		for (int i = 0; i < bodyCount; i++) backend->load(bodies[i]);
		for (int i = 0; i < jointCount; rows += joints[i++].rows) backend->load(joints[i], rows);
		int64_t start = threadTime();
		backend->advance();
		spent = threadTime() - start;
		for (int i = 0; i < bodyCount; i++)
			if (bodies[i].body->prototype->motion == Dynamic && !bodies[i].asleep) backend->store(bodies[i]);
		for (int i = 0; i < jointCount; i++)
			if (joints[i].joint->needsFeedback) backend->store(joints[i]);
		backend->finish();
	});
	return {backend->reports.data(), int(backend->reports.size()), spent, backend->failed};
}
