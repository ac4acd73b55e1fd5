import * as THREE from "three";
import type { Client } from "../client/client";
import type { Soft } from "../client/model";
import { linkGeometry } from "./fittings";
import { colorOf, type Materials } from "./materials";
import { Stamps } from "./stamps";

const stripesPerCloth = 8;
const stripeColor = new THREE.Color(0xfff6e8);
const thinnestRope = 0.02;

const from = new THREE.Vector3();
const to = new THREE.Vector3();

/** Draws soft bodies: ropes as tubes, cloth in stripes, and volumes as glossy skins. */
export class Softs extends THREE.Group {
  private readonly links: Stamps;
  private readonly cloth = new THREE.MeshPhongMaterial({ vertexColors: true, side: THREE.DoubleSide, specular: 0 });
  private readonly jelly = this.cloth.clone();
  private drawn: { soft: Soft; color: THREE.Color; skin: THREE.Mesh | undefined }[] = [];

  constructor(
    private readonly client: Client,
    materials: Materials,
  ) {
    super();
    this.links = new Stamps(linkGeometry(), materials.plain);
    this.jelly.setValues({ specular: 0x999999, shininess: 70 });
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
        this.links.stretch(from, to, Math.max(soft.thickness / 2, thinnestRope), color);
      }
      if (!skin) continue;
      const positions = skin.geometry.getAttribute("position");
      positions.array.set(points);
      positions.needsUpdate = true;
      skin.geometry.computeVertexNormals();
    }
  }

  private rebuild(softs: readonly Soft[]): void {
    for (const { skin } of this.drawn) skin?.geometry.dispose();
    this.drawn = softs.map((soft) => {
      const color = new THREE.Color(colorOf(soft, "plain"));
      return { soft, color, skin: soft.triangles.length > 0 ? this.buildSkin(soft, color) : undefined };
    });
    this.clear().add(this.links, ...this.drawn.flatMap(({ skin }) => skin ?? []));
  }

  private buildSkin(soft: Soft, color: THREE.Color): THREE.Mesh {
    const colors = new Float32Array(3 * soft.points);
    for (let point = 0; point < soft.points; point++) {
      const stripe = Math.floor(((point % soft.columns) / soft.columns) * stripesPerCloth);
      (soft.form === "cloth" && stripe % 2 === 1 ? stripeColor : color).toArray(colors, 3 * point);
    }
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(new Float32Array(colors.length), 3))
      .setAttribute("color", new THREE.BufferAttribute(colors, 3))
      .setIndex(soft.triangles);
    const skin = new THREE.Mesh(geometry, soft.form === "cloth" ? this.cloth : this.jelly);
    // A sheet that took shadows would be speckled by its own.
    return Object.assign(skin, { castShadow: true, receiveShadow: soft.form !== "cloth", frustumCulled: false });
  }
}
