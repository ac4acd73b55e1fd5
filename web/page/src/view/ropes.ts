import * as THREE from "three";
import { ropeStride } from "../client/model";

const linksPerRope = 8;
const radius = 0.03;

const up = new THREE.Vector3(0, 1, 0);
const start = new THREE.Vector3();
const end = new THREE.Vector3();
const from = new THREE.Vector3();
const to = new THREE.Vector3();
const along = new THREE.Vector3();
const scale = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const matrix = new THREE.Matrix4();

/** Draws distance joints as ropes, which sag when slack. */
export class Ropes extends THREE.Group {
  private readonly link = new THREE.CylinderGeometry(radius, radius, 1, 6, 1, true).translate(0, 0.5, 0);
  private readonly material = new THREE.MeshLambertMaterial({ color: 0xd9c08c });
  private mesh: THREE.InstancedMesh | undefined;

  update(ropes: Float32Array): void {
    const count = ropes.length / ropeStride;
    if ((this.mesh?.count ?? 0) !== count * linksPerRope) this.resize(count * linksPerRope);
    if (!this.mesh) return;
    for (let rope = 0; rope < count; rope++) {
      start.fromArray(ropes, rope * ropeStride);
      end.fromArray(ropes, rope * ropeStride + 3);
      const span = start.distanceTo(end);
      const slack = Math.max(0, (ropes[rope * ropeStride + 6] ?? 0) - span);
      // A shallow parabola is longer than its span by 8 sag² / (3 span).
      const sag = Math.sqrt((3 * span * slack) / 8);
      from.copy(start);
      for (let link = 0; link < linksPerRope; link++) {
        const t = (link + 1) / linksPerRope;
        to.lerpVectors(start, end, t).addScaledVector(up, -4 * sag * t * (1 - t));
        scale.set(1, along.subVectors(to, from).length(), 1);
        rotation.setFromUnitVectors(up, along.normalize());
        this.mesh.setMatrixAt(rope * linksPerRope + link, matrix.compose(from, rotation, scale));
        from.copy(to);
      }
    }
    this.mesh.instanceMatrix.needsUpdate = true;
  }

  private resize(links: number): void {
    this.mesh?.dispose();
    this.mesh = new THREE.InstancedMesh(this.link, this.material, links);
    this.mesh.castShadow = true;
    this.mesh.frustumCulled = false;
    this.clear().add(this.mesh);
  }
}
