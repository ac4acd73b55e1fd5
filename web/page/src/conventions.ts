// The names by which the standard page understands a game. Each is optional.

import type { Client } from "./client/client";
import { field, type GameEvent, type Player, type Vec3 } from "./client/model";

export const chatMessage = "chat";

export function chatText(value: unknown): string | undefined {
  const text = field(value, "Text");
  return typeof text === "string" ? text : undefined;
}

export function points(player: Player): number | bigint | undefined {
  const value = field(player.state.score, "Points");
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

export interface Hit {
  point: Vec3;
  speed: number;
}

/** Reads a hit, when it is first predicted. */
export function newHit(event: GameEvent): Hit | undefined {
  if (event.name !== "hit" || event.stage !== "predicted") return undefined;
  const point = field(event.value, "Point");
  const axis = (name: string) => Number(field(point, name)) || 0;
  return { point: [axis("X"), axis("Y"), axis("Z")], speed: Number(field(event.value, "Speed")) || 0 };
}

/** The colour of a player's first body, for CSS. */
export function playerColor(client: Client, player: Player | undefined): string {
  const color = client.body(player?.bodies[0])?.color || 0xdfe8ff;
  return `#${color.toString(16).padStart(6, "0")}`;
}
