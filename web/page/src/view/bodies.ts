import * as THREE from "three";
import type { Client } from "../client/client";
import { type Body, type Shape, strides } from "../client/model";
import { buildGeometry, buildLadder, buildSurface } from "./geometry";
import { colorOf, type Materials, type Style, styleOf } from "./materials";
import type { Models } from "./models";
import { Overlay } from "./overlay";

/** Bodies that share a shape and a style. */
interface BodyGroup {
  shape: Shape;
  style: Style;
  moves: boolean;
  /** Whether a model is drawn in their place. */
  hasModel: boolean;
  members: number[];
  colors: number[];
}

/** A group of bodies, drawn in one call. */
interface Batch {
  mesh: THREE.InstancedMesh;
  /** Each instance's index in the client's bodies. */
  members: number[];
  hasModel: boolean;
}

/** A larger group gets fewer triangles each. */
const maxFineInstances = 200;

const position = new THREE.Vector3();
const rotation = new THREE.Quaternion();
const unitScale = new THREE.Vector3(1, 1, 1);
const matrix = new THREE.Matrix4();
const color = new THREE.Color();
/** For colliders, which may lie within their models. */
const wire = new THREE.MeshBasicMaterial({ wireframe: true, depthTest: false, transparent: true, opacity: 0.8 });
const wireColors = { moving: 0xffe14d, fixed: 0x19f0ff, sensor: 0xff5ad6 };

/** Draws every body, and the player's own once more as a silhouette where something hides it. */
export class Bodies extends THREE.Group {
  private batches = new Map<string, Batch>();
  /** Where the server last had each body. */
  private readonly ghosts = new Overlay({ opacity: 0.35 });
  private readonly exactTint = new Overlay({
    color: 0xff20e0,
    opacity: 0.55,
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -4,
  });
  /** By index in the client's bodies. */
  private geometries: THREE.BufferGeometry[] = [];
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

  constructor(
    private readonly client: Client,
    private readonly materials: Materials,
    private readonly models: Models,
  ) {
    super();
    this.add(this.silhouette, this.ghosts, this.exactTint);
    client.on("bodies", (bodies) => this.regroup(bodies));
    models.onLoad = () => this.regroup(client.bodies);
  }

  /** Calls draw with a tiny mesh of each common style in the scene, so that their shaders get compiled. */
  warmUpShaders(draw: () => void): void {
    const tinyBox = new THREE.BoxGeometry(0.01, 0.01, 0.01);
    const meshes = [this.materials.crate, this.materials.plain].map((material) => {
      const mesh = new THREE.InstancedMesh(tinyBox, material, 1);
      mesh.setColorAt(0, color);
      return Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false });
    });
    this.silhouette.geometry = tinyBox;
    this.add(...meshes);
    draw();
    this.remove(...meshes);
    for (const used of [...meshes, tinyBox]) used.dispose();
  }

  update(colliders: boolean): void {
    const { poses } = this.client.frame;
    const own = this.client.body(this.client.match.controls[0]?.body);
    this.updateOverlays();
    this.silhouette.visible = false;
    for (const { mesh, members, hasModel } of this.batches.values()) {
      mesh.visible = colliders || !hasModel;
      if (!mesh.visible) continue;
      members.forEach((index, instance) => {
        position.fromArray(poses, index * strides.poses);
        rotation.fromArray(poses, index * strides.poses + 3);
        mesh.setMatrixAt(instance, matrix.compose(position, rotation, unitScale));
        if (hasModel || this.client.bodies[index] !== own) return;
        Object.assign(this.silhouette, { visible: true, geometry: mesh.geometry });
        this.silhouette.position.copy(position);
        this.silhouette.quaternion.copy(rotation);
        mesh.getColorAt(instance, this.silhouette.material.color);
      });
      mesh.instanceMatrix.needsUpdate = true;
    }
  }

  private updateOverlays(): void {
    const { poses, ghosts, exact } = this.client.frame;
    this.ghosts.reset();
    for (let at = 0; at < ghosts.length; at += strides.ghosts) {
      this.ghosts.addBody(this.geometries[ghosts[at] ?? -1], ghosts, at + 1);
    }
    this.exactTint.reset();
    if (!this.client.tintsExact) return;
    for (const index of exact) this.exactTint.addBody(this.geometries[index], poses, index * strides.poses);
  }

  private regroup(bodies: readonly Body[]): void {
    const groups = new Map<string, BodyGroup>();
    bodies.forEach((body, index) => {
      const shape = this.client.shapes.get(body.shape);
      if (!shape) return;
      const style = styleOf(body, shape);
      const moves = body.motion !== "static";
      const hasModel = this.models.replacesShape(body);
      const key = `${body.shape} ${style} ${moves} ${hasModel}`;
      const group = groups.get(key) ?? { shape, style, moves, hasModel, members: [], colors: [] };
      groups.set(key, group);
      group.members.push(index);
      group.colors.push(
        hasModel ? wireColors[body.sensor ? "sensor" : moves ? "moving" : "fixed"] : colorOf(body, style),
      );
    });

    const old = this.batches;
    this.batches = new Map();
    this.geometries = [];
    for (const [groupKey, group] of groups) {
      const fine = !group.hasModel && group.members.length <= maxFineInstances;
      const key = `${groupKey} ${fine}`;
      const mesh = this.buildMesh(group, old.get(key)?.mesh.geometry ?? geometryOf(group, fine));
      this.batches.set(key, { mesh, members: group.members, hasModel: group.hasModel });
      for (const index of group.members) this.geometries[index] = mesh.geometry;
      this.add(mesh);
    }
    for (const [key, { mesh }] of old) {
      this.remove(mesh);
      mesh.dispose();
      if (!this.batches.has(key)) mesh.geometry.dispose();
    }
  }

  private buildMesh(
    { shape, style, hasModel, colors }: BodyGroup,
    geometry: THREE.BufferGeometry,
  ): THREE.InstancedMesh {
    const material = hasModel ? wire : this.materials[style];
    const mesh = new THREE.InstancedMesh(geometry, material, colors.length);
    mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
    mesh.frustumCulled = false;
    mesh.receiveShadow = true;
    mesh.castShadow = !material.transparent && shape.kind !== "plane";
    // The ground goes last, so that the depth test skips its hidden pixels.
    mesh.renderOrder = ["floor", "court", "terrain"].includes(style) ? 1 : 0;
    for (const [instance, hex] of colors.entries()) mesh.setColorAt(instance, color.setHex(hex));
    return mesh;
  }
}

function geometryOf({ shape, style, moves, hasModel }: BodyGroup, fine: boolean): THREE.BufferGeometry {
  if (hasModel) return buildGeometry(shape, { fine, bevelled: false });
  if (style === "water" && shape.kind === "box") return buildSurface(shape.size);
  if (style === "ladder" && shape.kind === "box") return buildLadder(shape.size);
  return buildGeometry(shape, { fine, bevelled: fine && moves });
}
