import * as THREE from "three";
import type { Client } from "../client/client";
import type { Soft } from "../client/model";
import { linkGeometry } from "./attachments";
import { InstanceBatch } from "./instance-batch";
import { colorOf, type Materials } from "./materials";
import { stripeTexture } from "./textures";

type Skin = THREE.Mesh<THREE.BufferGeometry, THREE.Material>;

const minRopeRadius = 0.02;

const from = new THREE.Vector3();
const to = new THREE.Vector3();

/** Draws soft bodies: ropes as tubes, cloth in stripes, and volumes as glossy skins. */
export class Softs extends THREE.Group {
  private readonly links: InstanceBatch;
  private readonly stripes = stripeTexture();
  private drawn: { soft: Soft; color: THREE.Color; skin: Skin | undefined }[] = [];

  constructor(
    private readonly client: Client,
    materials: Materials,
  ) {
    super();
    this.links = new InstanceBatch(linkGeometry(), materials.plain);
    client.on("softs", (softs) => this.rebuild(softs));
  }

  update(): void {
    this.links.reset();
    let rest = this.client.frame.softPoints;
    for (const { soft, color, skin } of this.drawn) {
      const points = rest.subarray(0, 3 * soft.points);
      rest = rest.subarray(points.length);
      for (let at = 0; at < soft.segments.length; at += 2) {
        from.fromArray(points, 3 * (soft.segments[at] ?? 0));
        to.fromArray(points, 3 * (soft.segments[at + 1] ?? 0));
        this.links.addSegment(from, to, Math.max(soft.thickness / 2, minRopeRadius), color);
      }
      if (!skin) continue;
      const positions = skin.geometry.getAttribute("position");
      positions.array.set(points);
      positions.needsUpdate = true;
      skin.geometry.computeVertexNormals();
    }
  }

  private rebuild(softs: readonly Soft[]): void {
    for (const { skin } of this.drawn) {
      skin?.geometry.dispose();
      skin?.material.dispose();
    }
    this.drawn = softs.map((soft) => {
      const color = new THREE.Color(colorOf(soft, "plain"));
      return { soft, color, skin: soft.triangles.length > 0 ? this.buildSkin(soft, color) : undefined };
    });
    this.clear().add(this.links, ...this.drawn.flatMap(({ skin }) => skin ?? []));
  }

  private buildSkin(soft: Soft, color: THREE.Color): Skin {
    const uv = Float32Array.from(
      { length: 2 * soft.points },
      (_, at) => ((at >> 1) % soft.columns) / (soft.columns - 1),
    );
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(new Float32Array(3 * soft.points), 3))
      .setAttribute("uv", new THREE.BufferAttribute(uv, 2))
      .setIndex(soft.triangles);
    const cloth = soft.form === "cloth";
    const finish = cloth
      ? { map: this.stripes, side: THREE.DoubleSide, specular: 0 }
      : { specular: 0x999999, shininess: 70 };
    const skin = new THREE.Mesh(geometry, new THREE.MeshPhongMaterial({ color, ...finish }));
    // A sheet that took shadows would be speckled by its own.
    return Object.assign(skin, { castShadow: true, receiveShadow: !cloth, frustumCulled: false });
  }
}
