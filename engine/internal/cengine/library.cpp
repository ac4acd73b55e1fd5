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

// attempt calls into a library, unless that has given up.
template <class Call> void attempt(Twin *twin, Call call) {
	if (twin->failed) return;
	try {
		auto turn = twin->enter();
		call();
	} catch (GaveUp) {
		twin->failed = true;
	}
}

} // namespace

Grip grip(const Form &formA, const Part &a, const Form &formB, const Part &b, float slip) {
	if (formA.slippery || formB.slippery) return {};
	const Material &m = a.material, &n = b.material;
	auto friction = [&](const Material &of) { return slip < stickSpeed ? std::max(of.friction, of.staticFriction) : of.friction; };
	float wheel = std::max(formA.motion == Dynamic ? a.wheel : 0, formB.motion == Dynamic ? b.wheel : 0);
	return {
		combine(friction(m), friction(n), m.frictionRule, n.frictionRule),
		combine(m.restitution, n.restitution, m.restitutionRule, n.restitutionRule),
		std::max(m.rolling, n.rolling) * wheel,
	};
}

bool collides(const Form &formA, const Part &a, const Form &formB, const Part &b) {
	bool solid = !formA.sensor && !formB.sensor, movable = formA.motion == Dynamic || formB.motion == Dynamic;
	return solid && movable && accepts(a.filter, b.filter) && accepts(b.filter, a.filter);
}

void freeTwin(Twin *twin) {
	attempt(twin, [&] { delete twin; });
}

Form *newForm(FormSpec spec) { return new Form{spec, {}, {}}; }

void addPart(Form *form, PartSpec spec, const Vec *vertices, int vertexCount, const uint32_t *indices, int indexCount) {
	form->parts.push_back({spec, {vertices, vertices + vertexCount}, {indices, indices + indexCount}});
}

void freeForm(Form *form) { delete form; }

Body *addBody(Twin *twin, Form *form, uint64_t id, Pose pose) {
	Body *body = nullptr;
	attempt(twin, [&] {
		body = twin->add(form, pose);
		body->id = id;
	});
	return body;
}

void removeBody(Twin *twin, Body *body) {
	attempt(twin, [&] {
		twin->remove(body);
		delete body;
	});
}

Joint *addJoint(Twin *twin, JointSpec spec) {
	Joint *joint = nullptr;
	attempt(twin, [&] { joint = twin->add(spec); });
	return joint;
}

void removeJoint(Twin *twin, Joint *joint) {
	attempt(twin, [&] {
		twin->remove(joint);
		delete joint;
	});
}

Outcome step(Twin *twin, float seconds, Vec gravity, BodyState *bodies, int bodyCount, JointState *joints, int jointCount, const Row *rows) {
	int64_t spent = 0;
	attempt(twin, [&] {
		twin->touches.clear();
		twin->begin(seconds, gravity);
		for (int i = 0; i < bodyCount; i++) twin->load(bodies[i]);
		for (int i = 0; i < jointCount; rows += joints[i++].rows) twin->load(joints[i], rows);
		int64_t start = threadTime();
		twin->advance();
		spent = threadTime() - start;
		for (int i = 0; i < bodyCount; i++)
			if (bodies[i].body->form->motion == Dynamic && !bodies[i].asleep) twin->store(bodies[i]);
		for (int i = 0; i < jointCount; i++)
			if (joints[i].joint->weighed) twin->store(joints[i]);
		twin->finish();
	});
	return {twin->touches.data(), int(twin->touches.size()), spent, twin->failed};
}
