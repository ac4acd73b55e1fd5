import * as THREE from "three";

const matrix = new THREE.Matrix4();
const along = new THREE.Vector3();
const scale = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const white = new THREE.Color();

/** Instances of one geometry, refilled each frame and drawn in one call. */
export class InstanceBatch extends THREE.Group {
  private mesh: THREE.InstancedMesh;

  constructor(
    private readonly geometry: THREE.BufferGeometry,
    private readonly material: THREE.Material,
  ) {
    super();
    this.mesh = this.reserve(64);
    this.reset();
  }

  reset(): void {
    this.mesh.count = 0;
    this.visible = false;
  }

  /** Frees the instances, but not the geometry or the material. */
  release(): void {
    this.mesh.dispose();
    this.removeFromParent();
  }

  addInstance(position: THREE.Vector3, turn: THREE.Quaternion, size: THREE.Vector3, color = white): void {
    if (this.mesh.count === this.mesh.instanceMatrix.count) this.grow();
    this.mesh.setMatrixAt(this.mesh.count, matrix.compose(position, turn, size));
    this.mesh.setColorAt(this.mesh.count, color);
    this.mesh.count++;
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
    this.visible = true;
  }

  /** Stretches a geometry that has radius 1, and runs from y = 0 to 1, between two points. */
  addSegment(from: THREE.Vector3, to: THREE.Vector3, radius: number, color = white): void {
    along.subVectors(to, from);
    scale.set(radius, along.length(), radius);
    this.addInstance(from, rotation.setFromUnitVectors(this.up, along.normalize()), scale, color);
  }

  private grow(): void {
    const old = this.mesh;
    this.mesh = this.reserve(2 * old.count);
    this.mesh.count = old.count;
    this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    this.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
    old.dispose();
  }

  private reserve(capacity: number): THREE.InstancedMesh {
    const mesh = new THREE.InstancedMesh(this.geometry, this.material, capacity);
    mesh.setColorAt(0, white);
    mesh.castShadow = !this.material.transparent;
    mesh.receiveShadow = mesh.castShadow;
    mesh.frustumCulled = false;
    this.clear().add(mesh);
    return mesh;
  }
}
