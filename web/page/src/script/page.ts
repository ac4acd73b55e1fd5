import type { Body, Controls, Feature, GameEvent, Message, Page, Player, Stop } from "entrain";
import type * as THREE from "three";
import type { Client } from "../client/client";
import { disable, enableAll } from "../features";
import type { Steering } from "../hud/keys";
import type { View } from "../view/view";
import { Costumes } from "./costumes";
import { guarded } from "./fault";
import { Roster } from "./roster";

/** One visit to a game that has a script. entrain.d.ts documents it. */
export class ScriptPage implements Page {
  readonly scene: THREE.Scene;
  readonly camera: THREE.PerspectiveCamera;
  readonly renderer: THREE.WebGLRenderer;
  readonly #client: Client;
  readonly #view: View;
  readonly #steering: Steering;
  readonly #roster: Roster;
  readonly #costumes = new Costumes();
  readonly #frameListeners = new Set<(seconds: number) => void>();

  constructor(
    client: Client,
    view: View,
    steering: Steering,
    readonly hud: HTMLElement,
    readonly signal: AbortSignal,
  ) {
    ({ scene: this.scene, camera: this.camera, renderer: this.renderer } = view);
    this.#client = client;
    this.#view = view;
    this.#steering = steering;
    this.#roster = new Roster(client);
    this.#roster.listBodies();

    this.#untilLeaving(view.lend());
    this.scene.add(this.#costumes);
    view.beforeDrawing = (seconds) => {
      this.#roster.place();
      this.#costumes.place();
      for (const listener of this.#frameListeners) listener(seconds);
    };
    this.#untilLeaving(client.on("match", () => this.#roster.listPlayers()));
    this.#untilLeaving(
      client.on("bodies", () => {
        this.#roster.listBodies();
        view.replace(this.#costumes.fit(this.#roster.bodies));
      }),
    );
    this.#untilLeaving(() => {
      this.#costumes.fit([]);
      steering.map = undefined;
      steering.read.clear();
      enableAll();
    });
  }

  get shared(): Record<string, unknown> {
    return this.#client.match.state;
  }

  get players(): readonly Player[] {
    return this.#roster.players;
  }

  get me(): Player | undefined {
    return this.players.find(({ id }) => id === this.#client.match.player);
  }

  get bodies(): readonly Body[] {
    return this.#roster.bodies;
  }

  get tickRate(): number {
    return this.#client.match.tickRate;
  }

  onFrame(listener: (seconds: number) => void): Stop {
    const safe = guarded(listener);
    this.#frameListeners.add(safe);
    return () => this.#frameListeners.delete(safe);
  }

  onChange(listener: () => void): Stop {
    const safe = guarded(listener);
    let stopped = false;
    queueMicrotask(() => stopped || safe()); // once the rest of the script has run
    const stops = [this.#client.on("match", () => safe()), this.#client.on("bodies", () => safe())];
    return this.#untilLeaving(() => {
      stopped = true;
      for (const stop of stops) stop();
    });
  }

  onEvent(name: string, listener: (event: GameEvent) => void): Stop {
    requireName("event", name, this.#client.match.events);
    const safe = guarded(listener);
    return this.#untilLeaving(this.#client.on("event", (event) => event.name === name && safe(event)));
  }

  onMessage(name: string, listener: (message: Message) => void): Stop {
    requireName("message", name, this.#client.match.messages);
    const safe = guarded(listener);
    return this.#untilLeaving(this.#client.on("message", (message) => message.name === name && safe(message)));
  }

  send(name: string, value: unknown): void {
    if (this.signal.aborted) return;
    requireName("message", name, this.#client.match.messages);
    this.#client.send(name, value);
  }

  drawBodies(make: (body: Body) => THREE.Object3D | undefined): void {
    if (this.signal.aborted) return;
    this.#costumes.use(guarded(make));
    this.#view.replace(this.#costumes.fit(this.#roster.bodies));
  }

  mapInput(read: (controls: Controls, body: Body) => Record<string, unknown>): void {
    if (this.signal.aborted) return;
    this.#steering.map = guarded((controls, { body: id, fields }) => {
      const body = this.#roster.body(id);
      const input = body && read(controls, body);
      const names = fields.flatMap((path) => path.split(/\.|\[\d+\]/)).filter(Boolean);
      for (const name of Object.keys(input ?? {})) requireName("input field", name, names);
      return input;
    });
  }

  disable(...features: Feature[]): void {
    if (!this.signal.aborted) disable(features);
  }

  /** A script that awaits something may go on after the player has left. */
  #untilLeaving(stop: Stop): Stop {
    if (this.signal.aborted) stop();
    else this.signal.addEventListener("abort", stop);
    return stop;
  }
}

function requireName(what: string, name: string, known: string[]): void {
  if (!known.includes(name)) throw new Error(`the game has no ${what} "${name}"; it has ${known.join(", ") || "none"}`);
}
