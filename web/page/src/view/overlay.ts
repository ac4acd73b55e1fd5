import * as THREE from "three";
import { InstanceBatch } from "./instance-batch";

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const unitScale = new THREE.Vector3(1, 1, 1);

/** Draws some bodies once more, in one translucent material. */
export class Overlay extends THREE.Group {
  private readonly material: THREE.Material;
  private readonly batches = new Map<THREE.BufferGeometry, InstanceBatch>();

  constructor(look: THREE.MeshBasicMaterialParameters) {
    super();
    this.material = new THREE.MeshBasicMaterial({ transparent: true, depthWrite: false, ...look });
  }

  /** Adds a body to this frame, at the pose that starts at an offset in some floats. */
  addBody(geometry: THREE.BufferGeometry | undefined, floats: Float32Array, offset: number): void {
    if (!geometry) return;
    position.fromArray(floats, offset);
    rotation.fromArray(floats, offset + 3);
    this.batchOf(geometry).addInstance(position, rotation, unitScale);
  }

  /** Starts a frame, and frees what the last one did not use. */
  reset(): void {
    for (const [geometry, batch] of this.batches) {
      const used = batch.visible;
      batch.reset();
      if (used) continue;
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
