import * as THREE from "three";
import { type Frame, strides } from "../client/model";
import { InstanceBatch } from "./instance-batch";
import type { Materials } from "./materials";

const linksPerRope = 8;
const ropeRadius = 0.03;
const ropeColor = new THREE.Color(0xd9c08c);
/** A wheel's width, in radii. */
const wheelWidth = 0.7;
const flameLayers = [
  { size: 1, color: new THREE.Color(0xff6a1a) },
  { size: 0.6, color: new THREE.Color(0xfff2a8) },
];

const start = new THREE.Vector3();
const end = new THREE.Vector3();
const from = new THREE.Vector3();
const to = new THREE.Vector3();
const rotation = new THREE.Quaternion();

/** A cylinder for `InstanceBatch.addSegment`. */
export function linkGeometry(): THREE.BufferGeometry {
  return new THREE.CylinderGeometry(1, 1, 1.04, 8).translate(0, 0.5, 0);
}

/** Draws what is attached to bodies but has no shape of its own: ropes, wheels and thrusters' flames. */
export class Attachments extends THREE.Group {
  private readonly ropes: InstanceBatch;
  private readonly wheels: InstanceBatch;
  private readonly flames: InstanceBatch;

  constructor(materials: Materials) {
    super();
    const drop = [0, 0.8, 1, 0.75, 0.4, 0].map((radius, ring) => new THREE.Vector2(radius, (ring / 5) ** 1.6));
    this.ropes = new InstanceBatch(linkGeometry(), materials.plain);
    this.wheels = new InstanceBatch(
      new THREE.CylinderGeometry(1, 1, wheelWidth, 24).rotateZ(Math.PI / 2),
      materials.wheel,
    );
    this.flames = new InstanceBatch(new THREE.LatheGeometry(drop, 12), materials.flame);
    this.add(this.ropes, this.wheels, this.flames);
  }

  update({ ropes, wheels, thrusters }: Frame): void {
    for (const batch of [this.ropes, this.wheels, this.flames]) batch.reset();
    for (let at = 0; at < ropes.length; at += strides.ropes) {
      this.drawRope(start.fromArray(ropes, at), end.fromArray(ropes, at + 3), ropes[at + 6] ?? 0);
    }
    for (let at = 0; at < wheels.length; at += strides.wheels) {
      this.wheels.addInstance(
        start.fromArray(wheels, at),
        rotation.fromArray(wheels, at + 3),
        end.setScalar(wheels[at + 7] ?? 0),
      );
    }
    for (let at = 0; at < thrusters.length; at += strides.thrusters) {
      this.drawFlame(start.fromArray(thrusters, at), end.fromArray(thrusters, at + 3));
    }
  }

  private drawRope(a: THREE.Vector3, b: THREE.Vector3, length: number): void {
    const span = a.distanceTo(b);
    // A shallow parabola is longer than its span by 8 sag² / (3 span).
    const sag = Math.sqrt((3 * span * Math.max(0, length - span)) / 8);
    from.copy(a);
    for (let link = 1; link <= linksPerRope; link++) {
      const t = link / linksPerRope;
      to.lerpVectors(a, b, t);
      to.y -= 4 * sag * t * (1 - t);
      this.ropes.addSegment(from, to, ropeRadius, ropeColor);
      from.copy(to);
    }
  }

  private drawFlame(nozzle: THREE.Vector3, acceleration: THREE.Vector3): void {
    const length = Math.min(0.35 * Math.sqrt(acceleration.length()), 3);
    for (const { size, color } of flameLayers) {
      const flicker = 0.85 + 0.3 * Math.random();
      to.copy(acceleration).setLength(-length * size * flicker);
      this.flames.addSegment(nozzle, to.add(nozzle), 0.13 * length * size, color);
    }
  }
}
