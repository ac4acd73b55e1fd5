import * as THREE from "three";
import type { Client } from "../client/client";
import { playerColor } from "../conventions";

/** Metres from the top of a body up to its tag. */
const lift = 0.25;

const point = new THREE.Vector3();

/** Players' names floating over their bodies, and over each portal where it leads. */
export class NameTags {
  private tags: { body: string | undefined; element: HTMLElement }[] = [];

  constructor(
    private readonly client: Client,
    private readonly layer: HTMLElement,
  ) {
    client.on("match", () => this.rebuild());
    client.on("bodies", () => this.rebuild());
  }

  update(camera: THREE.Camera): void {
    for (const { body, element } of this.tags) {
      const pose = this.client.pose(body);
      if (pose) point.fromArray(pose).y += lift + (this.client.body(body)?.top ?? 0);
      const distance = point.distanceTo(camera.position);
      point.project(camera);
      element.hidden = !pose || Math.abs(point.z) > 1;
      const scale = THREE.MathUtils.clamp(14 / distance, 0.7, 1);
      element.style.transform = `translate(${50 + 50 * point.x}vw, ${50 - 50 * point.y}vh) translate(-50%, -100%) scale(${scale})`;
    }
  }

  private rebuild(): void {
    this.tags = this.client.match.players
      .filter((player) => this.client.body(player.bodies[0]))
      .map((player) => {
        const element = document.createElement("div");
        element.className = player.away ? "tag away" : "tag";
        element.textContent = player.name;
        element.hidden = true;
        element.style.setProperty("--player", playerColor(this.client, player));
        return { body: player.bodies[0], element };
      });
    for (const { body, to } of this.client.match.portals ?? []) {
      const element = Object.assign(document.createElement("div"), {
        className: "tag",
        textContent: `→ ${to}`,
        hidden: true,
      });
      element.style.setProperty("--player", "#8a4dff");
      this.tags.push({ body, element });
    }
    this.layer.replaceChildren(...this.tags.map((tag) => tag.element));
  }
}
