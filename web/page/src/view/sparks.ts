import * as THREE from "three";
import type { Hit } from "../conventions";

const capacity = 256;
const lifeSeconds = 0.5;
const gravity = 9;

const transform = new THREE.Object3D();

/** Bursts of sparks where things hit. */
export class Sparks extends THREE.InstancedMesh {
  private live: { position: THREE.Vector3; velocity: THREE.Vector3; age: number }[] = [];

  constructor() {
    const streak = new THREE.OctahedronGeometry(0.04).scale(1, 1, 4);
    super(streak, new THREE.MeshBasicMaterial({ color: 0xffe9a0, toneMapped: false }), capacity);
    this.frustumCulled = false;
  }

  burst({ point, speed }: Hit): void {
    const count = Math.min(6 + 2 * speed, 24, capacity - this.live.length);
    for (let spark = 0; spark + 1 <= count; spark++) {
      const velocity = new THREE.Vector3().randomDirection().multiplyScalar(2 + Math.min(speed, 10) * 0.4);
      velocity.y = Math.abs(velocity.y) + 1;
      this.live.push({ position: new THREE.Vector3(...point), velocity, age: 0.3 * lifeSeconds * Math.random() });
    }
  }

  update(seconds: number): void {
    this.live = this.live.filter((spark) => spark.age < lifeSeconds);
    this.count = this.live.length;
    this.live.forEach((spark, index) => {
      spark.velocity.y -= gravity * seconds;
      transform.position.copy(spark.position);
      spark.position.addScaledVector(spark.velocity, seconds);
      transform.lookAt(spark.position);
      transform.scale.setScalar(1 - spark.age / lifeSeconds);
      transform.updateMatrix();
      this.setMatrixAt(index, transform.matrix);
      spark.age += seconds;
    });
    this.instanceMatrix.needsUpdate = true;
  }
}
