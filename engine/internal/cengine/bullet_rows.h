// Our rows, as a constraint of Bullet's.
#pragma once
#include "bullet_shapes.h"

struct RowConstraint : btTypedConstraint {
	std::vector<Row> rows;
	btVector3 point;

	RowConstraint(btRigidBody &a, btRigidBody &b) : btTypedConstraint(D6_CONSTRAINT_TYPE, a, b) {}

	void getInfo1(btConstraintInfo1 *info) override { info->m_numConstraintRows = rows.size(), info->nub = 0; }

	void getInfo2(btConstraintInfo2 *info) override {
		btVector3 armA = point - m_rbA.getCenterOfMassPosition(), armB = point - m_rbB.getCenterOfMassPosition();
		int at = 0;
		for (const Row &row : rows) {
			btVector3 d = toBullet(row.direction), linear = row.angular ? btVector3(0, 0, 0) : d;
			btVector3 leverA = row.angular ? d : armA.cross(d), leverB = row.angular ? d : armB.cross(d);
			for (int k = 0; k < 3; k++) {
				info->m_J1linearAxis[at + k] = -linear[k], info->m_J1angularAxis[at + k] = -leverA[k];
				info->m_J2linearAxis[at + k] = linear[k], info->m_J2angularAxis[at + k] = leverB[k];
			}
			info->m_constraintError[at] = row.target, info->cfm[at] = row.softness;
			info->m_lowerLimit[at] = row.pushOnly ? 0 : -row.maxImpulse, info->m_upperLimit[at] = row.maxImpulse;
			at += info->rowskip;
		}
	}

	void setParam(int, btScalar, int) override {}
	btScalar getParam(int, int) const override { return 0; }
};

// SpringSolver is Bullet's solver, with a row's softness counted in its mass.
// Bullet leaves it out, and so diverges on any but the stiffest spring.
struct SpringSolver : btSequentialImpulseConstraintSolver {
	bool springs = false; // some row is soft

	void convertJoints(btTypedConstraint **joints, int count, const btContactSolverInfo &info) override {
		btSequentialImpulseConstraintSolver::convertJoints(joints, count, info);
		for (int i = 0; springs && i < m_tmpSolverNonContactConstraintPool.size(); i++) {
			btSolverConstraint &row = m_tmpSolverNonContactConstraintPool[i];
			btScalar share = 1 / (1 + row.m_cfm * row.m_jacDiagABInv);
			row.m_jacDiagABInv *= share, row.m_rhs *= share, row.m_cfm = 1 - share;
		}
	}
};
