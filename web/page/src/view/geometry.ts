import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries, toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import type { Shape } from "../client/model";

const segments = 32;
/** Far enough to end in the haze. */
const planeSize = 2000;
/** Faces that meet at a greater angle keep a sharp edge. */
const creaseAngle = THREE.MathUtils.degToRad(32);
const maxBevel = 0.035;

/** Makes a geometry with positions, normals and texture coordinates. Only boxes that move are bevelled, so that floors join. */
export function buildGeometry(shape: Shape, bevelled: boolean): THREE.BufferGeometry {
  switch (shape.kind) {
    case "sphere":
      return new THREE.SphereGeometry(shape.radius, segments, segments / 2 + 4);
    case "capsule":
      return new THREE.CapsuleGeometry(shape.radius, 2 * shape.halfHeight, 6, segments / 2);
    case "cylinder":
      return new THREE.CylinderGeometry(shape.topRadius, shape.radius, 2 * shape.halfHeight, segments);
    case "box":
      if (!bevelled) return new THREE.BoxGeometry(...shape.size);
      return new RoundedBoxGeometry(...shape.size, 1, Math.min(maxBevel, Math.min(...shape.size) / 8));
    case "plane":
      return new THREE.PlaneGeometry(planeSize, planeSize, 16, 16).rotateX(-Math.PI / 2);
    case "triangles":
      return fromTriangles(shape.vertices, shape.indices);
    case "compound":
      return mergeGeometries(
        shape.parts.map((part) => {
          const geometry = buildGeometry(part.shape, bevelled);
          return (geometry.index ? geometry.toNonIndexed() : geometry)
            .applyQuaternion(new THREE.Quaternion(...part.rotation))
            .translate(...part.position);
        }),
      );
  }
}

function fromTriangles(vertices: number[], indices: number[]): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(vertices, 3))
    .setAttribute("uv", new THREE.BufferAttribute(new Float32Array((vertices.length / 3) * 2).fill(0.3), 2))
    .setIndex(indices);
  return toCreasedNormals(geometry, creaseAngle);
}
