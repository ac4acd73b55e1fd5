import * as THREE from "three";
import { strides } from "../client/model";
import { Stamps } from "./stamps";

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const unitScale = new THREE.Vector3(1, 1, 1);

/** Draws bodies once more, faintly, where the server last had them. */
export class Ghosts extends THREE.Group {
  private readonly material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.35, depthWrite: false });
  private readonly stamps = new Map<THREE.BufferGeometry, Stamps>();

  /** Takes a frame's ghosts, and the geometry of each body. */
  update(ghosts: Float32Array, geometries: readonly THREE.BufferGeometry[]): void {
    for (const stamps of this.stamps.values()) stamps.reset();
    for (let at = 0; at < ghosts.length; at += strides.ghosts) {
      const geometry = geometries[ghosts[at] ?? -1];
      if (!geometry) continue;
      this.stampsOf(geometry).stamp(position.fromArray(ghosts, at + 1), rotation.fromArray(ghosts, at + 4), unitScale);
    }
    for (const [geometry, stamps] of this.stamps) {
      if (stamps.visible) continue;
      stamps.release();
      this.stamps.delete(geometry);
    }
  }

  private stampsOf(geometry: THREE.BufferGeometry): Stamps {
    const stamps = this.stamps.get(geometry) ?? new Stamps(geometry, this.material);
    if (!stamps.parent) this.add(stamps);
    this.stamps.set(geometry, stamps);
    return stamps;
  }
}
