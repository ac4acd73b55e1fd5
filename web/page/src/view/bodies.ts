import * as THREE from "three";
import type { Client } from "../client/client";
import { type Body, poseStride, type Shape } from "../client/model";
import { buildGeometry } from "./geometry";
import { buildMaterials, colorOf, type Style, styleOf } from "./materials";

/** The bodies that share a shape and a style, drawn in one call. */
interface Batch {
  mesh: THREE.InstancedMesh;
  /** Each instance's index in the client's bodies. */
  members: number[];
}

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const unitScale = new THREE.Vector3(1, 1, 1);
const matrix = new THREE.Matrix4();
const color = new THREE.Color();

/** Draws every body, and the player's own once more as a silhouette where something hides it. */
export class Bodies extends THREE.Group {
  private readonly materials = buildMaterials();
  private batches = new Map<string, Batch>();
  private readonly silhouette = new THREE.Mesh(
    new THREE.BufferGeometry(),
    new THREE.MeshBasicMaterial({
      transparent: true,
      opacity: 0.45,
      depthFunc: THREE.GreaterDepth,
      depthWrite: false,
      polygonOffset: true,
      polygonOffsetFactor: -4,
      polygonOffsetUnits: -16,
    }),
  );

  constructor(private readonly client: Client) {
    super();
    this.add(this.silhouette);
    client.on("bodies", (bodies) => this.regroup(bodies));
  }

  /** Calls draw with a speck of each common style on show, so that their shaders get compiled. */
  rehearse(draw: () => void): void {
    const speck = new THREE.BoxGeometry(0.01, 0.01, 0.01);
    const meshes = [this.materials.crate, this.materials.plain].map((material) => {
      const mesh = new THREE.InstancedMesh(speck, material, 1);
      mesh.setColorAt(0, color);
      return Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false });
    });
    this.silhouette.geometry = speck;
    this.add(...meshes);
    draw();
    this.remove(...meshes);
    for (const used of [...meshes, speck]) used.dispose();
  }

  update(): void {
    const { poses } = this.client;
    const own = this.client.body(this.client.match.controls[0]?.body);
    this.silhouette.visible = false;
    for (const { mesh, members } of this.batches.values()) {
      members.forEach((index, instance) => {
        position.fromArray(poses, index * poseStride);
        rotation.fromArray(poses, index * poseStride + 3);
        mesh.setMatrixAt(instance, matrix.compose(position, rotation, unitScale));
        if (this.client.bodies[index] !== own) return;
        Object.assign(this.silhouette, { visible: true, geometry: mesh.geometry });
        this.silhouette.position.copy(position);
        this.silhouette.quaternion.copy(rotation);
        mesh.getColorAt(instance, this.silhouette.material.color);
      });
      mesh.instanceMatrix.needsUpdate = true;
    }
  }

  private regroup(bodies: readonly Body[]): void {
    const groups = new Map<
      string,
      { shape: Shape; style: Style; moves: boolean; members: number[]; colors: number[] }
    >();
    bodies.forEach((body, index) => {
      const shape = this.client.shapes.get(body.shape);
      if (!shape) return;
      const style = styleOf(body, shape);
      const moves = body.motion !== "static";
      const key = `${body.shape} ${style} ${moves}`;
      const group = groups.get(key) ?? { shape, style, moves, members: [], colors: [] };
      groups.set(key, group);
      group.members.push(index);
      group.colors.push(colorOf(body, style));
    });

    const old = this.batches;
    this.batches = new Map();
    for (const [key, { shape, style, moves, members, colors }] of groups) {
      const geometry = old.get(key)?.mesh.geometry ?? buildGeometry(shape, moves);
      const mesh = new THREE.InstancedMesh(geometry, this.materials[style], members.length);
      mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
      mesh.frustumCulled = false;
      mesh.receiveShadow = style !== "sensor";
      mesh.castShadow = style !== "sensor" && shape.kind !== "plane";
      // The ground goes last, so that what stands on it spares its pixels.
      mesh.renderOrder = style === "floor" || style === "terrain" ? 1 : 0;
      for (const [instance, hex] of colors.entries()) mesh.setColorAt(instance, color.setHex(hex));
      this.batches.set(key, { mesh, members });
      this.add(mesh);
    }
    for (const [key, { mesh }] of old) {
      this.remove(mesh);
      mesh.dispose();
      if (!groups.has(key)) mesh.geometry.dispose();
    }
  }
}
