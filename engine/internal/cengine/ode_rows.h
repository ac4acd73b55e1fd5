// Our rows, as joints of ODE's that last one step. Each is attached to B first, so that it pushes B forward.
#pragma once
#include "ode_shapes.h"

struct RowMaker {
	dWorldID world;
	dJointGroupID group;
	dReal seconds;

	dJointID make(const Row &row, dBodyID a, dBodyID b, Triple point) const {
		// ODE wants a body first, if there is only one.
		Triple direction = Triple(row.direction) * (b ? 1 : -1);
		if (!b) std::swap(a, b);
		return row.angular ? turning(row, b, a, direction) : sliding(row, b, a, direction, point);
	}

private:
	// An angular motor with one axis. Held one radian past a stop, it aims for that stop's ERP in each step.
	dJointID turning(const Row &row, dBodyID first, dBodyID second, Triple axis) const {
		dJointID motor = dJointCreateAMotor(world, group);
		dJointAttach(motor, first, second);
		dJointSetAMotorNumAxes(motor, 1);
		dJointSetAMotorAxis(motor, 0, 0, axis.x, axis.y, axis.z);
		dReal softness = std::max<dReal>(row.softness * seconds, dWorldGetCFM(world));
		if (row.pushOnly) {
			dJointSetAMotorAngle(motor, 0, -1);
			dJointSetAMotorParam(motor, dParamLoStop, 0);
			dJointSetAMotorParam(motor, dParamStopERP, row.target * seconds);
			dJointSetAMotorParam(motor, dParamStopCFM, softness);
		} else {
			dJointSetAMotorParam(motor, dParamVel, row.target);
			dJointSetAMotorParam(motor, dParamFMax, row.maxImpulse / seconds);
			dJointSetAMotorParam(motor, dParamCFM, softness);
		}
		return motor;
	}

	// Only a contact acts at a point: its normal pushes one way, and its friction both.
	dJointID sliding(const Row &row, dBodyID first, dBodyID second, Triple direction, Triple point) const {
		dContact c{};
		point.into(c.geom.pos);
		dSurfaceParameters &s = c.surface;
		if (row.pushOnly) {
			direction.into(c.geom.normal);
			s.mode = dContactMotionN | dContactSoftCFM, s.motionN = row.target, s.soft_cfm = row.softness * seconds;
		} else {
			dVector3 unused;
			direction.into(c.fdir1);
			dPlaneSpace(c.fdir1, c.geom.normal, unused);
			s.mode = dContactFDir1 | dContactMu2 | dContactMotion1 | dContactSlip1 | dContactSoftCFM;
			s.mu = row.maxImpulse / seconds, s.motion1 = row.target, s.slip1 = row.softness * seconds, s.soft_cfm = 1e15;
		}
		dJointID contact = dJointCreateContact(world, group, &c);
		dJointAttach(contact, first, second);
		return contact;
	}
};
