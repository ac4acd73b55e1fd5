// Contact points that a hull or a cylinder can rest on, from what ODE finds.
#pragma once
#include <algorithm>

#include "ode_shapes.h"

// keepWidest moves the deepest contact to the front, then each that is farthest from those kept. It returns how many it kept.
inline int keepWidest(dContactGeom *found, int count, int most) {
	for (int kept = 0; count > most && kept < most; kept++) {
		auto worth = [&](const dContactGeom &c) {
			dReal least = kept == 0 ? c.depth : dInfinity;
			for (int i = 0; i < kept; i++) least = std::min(least, (Triple(c.pos) - found[i].pos).length());
			return least;
		};
		std::swap(found[kept], *std::max_element(found + kept, found + count, [&](auto &a, auto &b) { return worth(a) < worth(b); }));
	}
	return std::min(count, most);
}

// Manifold keeps the last few points of a pair for which ODE finds one at a time.
struct Manifold {
	static constexpr int capacity = 4;
	bool renewed = false;

	// widen takes this step's one contact, and adds those of earlier steps that still hold. It returns the count.
	int widen(dContactGeom *found) {
		const dContactGeom now = found[0];
		Triple normal = now.normal, at = now.pos;
		int count = 1;
		std::vector<Point> kept{{local(now.g1, at - normal * (now.depth / 2)), local(now.g2, at + normal * (now.depth / 2))}};
		for (const Point &old : points) {
			Triple a = global(now.g1, old.onFirst), b = global(now.g2, old.onSecond), middle = (a + b) * 0.5;
			dReal depth = (b - a).dot(normal);
			if (count == capacity || depth < -slack || (b - a).cross(normal).length() > slack || (middle - at).length() < 2 * slack) continue;
			kept.push_back(old);
			found[count] = now, found[count].depth = std::min(depth, now.depth);
			middle.into(found[count++].pos);
		}
		points = kept, renewed = true;
		return count;
	}

private:
	static constexpr dReal slack = 0.01; // m; how far a point's two halves may part

	struct Point { Triple onFirst, onSecond; };
	std::vector<Point> points;

	static Triple local(dGeomID geom, Triple p) {
		dVector3 out;
		dGeomGetPosRelPoint(geom, p.x, p.y, p.z, out);
		return out;
	}

	static Triple global(dGeomID geom, Triple p) {
		dVector3 out;
		dGeomGetRelPointPos(geom, p.x, p.y, p.z, out);
		return out;
	}
};
