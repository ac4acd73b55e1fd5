import type { Body, Player } from "entrain";
import * as THREE from "three";
import type { Client } from "../client/client";
import type { Body as Description } from "../client/model";
import { buildGeometry } from "../view/geometry";

/** A body as scripts know it. */
export class ScriptBody implements Body {
  readonly position = new THREE.Vector3();
  readonly quaternion = new THREE.Quaternion();
  player: Player | undefined;

  constructor(
    private readonly client: Client,
    public description: Description,
  ) {}

  get id(): string {
    return this.description.id;
  }

  get name(): string {
    return this.description.name;
  }

  get kind(): string {
    return this.description.kind;
  }

  get color(): number {
    return this.description.color;
  }

  get state(): Record<string, unknown> {
    const { perBody } = this.client.match;
    return perBody?.[this.id] ?? perBody?.[0] ?? {};
  }

  geometry(): THREE.BufferGeometry {
    const shape = this.client.shapes.get(this.description.shape);
    return shape ? buildGeometry(shape, { fine: true, bevelled: false }) : new THREE.BufferGeometry();
  }
}

/** The client's players and bodies as scripts see them, with references to each other. */
export class ScriptWorld {
  bodies: ScriptBody[] = [];
  players: Player[] = [];
  private byId = new Map<string, ScriptBody>();

  constructor(private readonly client: Client) {}

  body(id: string): ScriptBody | undefined {
    return this.byId.get(id);
  }

  refreshBodies(): void {
    this.bodies = this.client.bodies.map((description) => {
      const body = this.body(description.id) ?? new ScriptBody(this.client, description);
      body.description = description;
      return body;
    });
    this.byId = new Map(this.bodies.map((body) => [body.id, body]));
    this.refreshPlayers();
    this.updatePoses();
  }

  refreshPlayers(): void {
    for (const body of this.bodies) body.player = undefined;
    this.players = this.client.match.players.map((listed) => {
      const player = { ...listed, bodies: listed.bodies.flatMap((id) => this.body(id) ?? []) };
      for (const body of player.bodies) body.player = player;
      return player;
    });
  }

  updatePoses(): void {
    for (const { id, position, quaternion } of this.bodies) {
      const pose = this.client.pose(id);
      if (!pose?.length) continue;
      position.fromArray(pose);
      quaternion.fromArray(pose, 3);
    }
  }
}
