// Bullet's own character controller and queries, which the engine "bullet" does not use.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct { float x, y, z; } PeerVec;
typedef struct { PeerVec position; float x, y, z, w; } PeerPose;
typedef struct { PeerVec origin, translation; } PeerCast;
typedef struct PeerWorld PeerWorld;

PeerWorld *peerNewWorld(PeerVec gravity);
void peerFreeWorld(PeerWorld *);

void peerAddBox(PeerWorld *, PeerPose, PeerVec size);
void peerAddCapsule(PeerWorld *, PeerPose, float radius, float halfHeight); // a sphere, with no height
void peerAddHull(PeerWorld *, PeerPose, const PeerVec *vertices, int count);
void peerAddMesh(PeerWorld *, PeerPose, const PeerVec *vertices, const uint32_t *indices, int indexCount);
void peerAddCharacter(PeerWorld *, PeerPose, float radius, float halfHeight, float stepHeight);

// These return the CPU time that Bullet took, in seconds.
// peerStep takes a velocity for each character, and adds the level distance that they cover to metres.
double peerStep(PeerWorld *, float seconds, const PeerVec *velocities, double *metres);
// peerCast casts rays if the radius is 0, and else spheres. It adds to hits.
double peerCast(PeerWorld *, const PeerCast *, int count, float radius, int *hits);

#ifdef __cplusplus
}
#endif
