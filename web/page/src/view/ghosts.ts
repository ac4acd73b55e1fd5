import * as THREE from "three";
import { strides } from "../client/model";
import { InstanceBatch } from "./instance-batch";

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const unitScale = new THREE.Vector3(1, 1, 1);

/** Draws bodies once more, faintly, where the server last had them. */
export class Ghosts extends THREE.Group {
  private readonly material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.35, depthWrite: false });
  private readonly batches = new Map<THREE.BufferGeometry, InstanceBatch>();

  /** Takes a frame's ghosts, and the geometry of each body. */
  update(ghosts: Float32Array, geometries: readonly THREE.BufferGeometry[]): void {
    for (const batch of this.batches.values()) batch.reset();
    for (let at = 0; at < ghosts.length; at += strides.ghosts) {
      const geometry = geometries[ghosts[at] ?? -1];
      if (!geometry) continue;
      this.batchOf(geometry).addInstance(
        position.fromArray(ghosts, at + 1),
        rotation.fromArray(ghosts, at + 4),
        unitScale,
      );
    }
    for (const [geometry, batch] of this.batches) {
      if (batch.visible) continue;
      batch.release();
      this.batches.delete(geometry);
    }
  }

  private batchOf(geometry: THREE.BufferGeometry): InstanceBatch {
    const batch = this.batches.get(geometry) ?? new InstanceBatch(geometry, this.material);
    if (!batch.parent) this.add(batch);
    this.batches.set(geometry, batch);
    return batch;
  }
}
