// What a game's own page script is given. docs/scripts.md describes it.
// Names may be added here, but none removed or changed: frozen/main.ts holds it to that.

declare module "entrain" {
  import type * as THREE from "three";

  /**
   * The types of a game's parts, by the names that its Go code declares. A struct has its Go fields' names,
   * a `vec.Vec3` is `{ X, Y, Z }`, and a `physics.BodyID` is a `Body.id`. The ids of joints and soft bodies are
   * strings too. Any other integer is a `number` within ±`Number.MAX_SAFE_INTEGER`, and a `bigint` beyond.
   */
  export interface Game {
    shared?: object;
    perPlayer?: object;
    perBody?: object;
    events?: object;
    messages?: object;
    input?: object;
  }

  type Part<G extends Game, K extends keyof Game> = G extends Record<K, infer T> ? T : Record<string, unknown>;

  /** A script's default export is called with this when the player enters its game. All that it sets up ends when they leave. */
  export interface Page<G extends Game = Game> {
    /** Covers the window, holds `hud.html`, and lets clicks through to the world except on controls. */
    readonly hud: HTMLElement;
    /** The world, in metres with Y up. */
    readonly scene: THREE.Scene;
    readonly camera: THREE.PerspectiveCamera;
    readonly renderer: THREE.WebGLRenderer;
    /** Aborts when the player leaves the game. Give it to `addEventListener`. */
    readonly signal: AbortSignal;

    /** The game's shared state. Like all state here it is predicted, so it may go back. */
    readonly shared: Part<G, "shared">;
    readonly players: readonly Player<G>[];
    /** Undefined for a spectator, and until the rules have seen the player join. */
    readonly me: Player<G> | undefined;
    readonly bodies: readonly Body<G>[];
    /** Ticks per second, for state that counts them. */
    readonly tickRate: number;

    /** Runs before each frame, with the bodies in place. It is given the seconds since the last. */
    onFrame(listener: (seconds: number) => void): Stop;
    /** Runs at the start, and after the players, the list of bodies or any state have changed. */
    onChange(listener: () => void): Stop;
    /** Hears of each event once as predicted, and once more as confirmed or cancelled. */
    onEvent<N extends keyof Part<G, "events">>(
      name: N,
      listener: (event: GameEvent<Part<G, "events">[N]>) => void,
    ): Stop;
    onMessage<N extends keyof Part<G, "messages">>(
      name: N,
      listener: (message: Message<Part<G, "messages">[N]>) => void,
    ): Stop;
    /** Sends one of the game's messages, reliably. */
    send<N extends keyof Part<G, "messages">>(name: N, value: Part<G, "messages">[N]): void;

    /**
     * Chooses how bodies look. `make` is asked when a body appears or changes its name, kind, colour or shape. The object that it
     * returns is carried by the body in place of the standard drawing; undefined keeps that. When the body goes, the
     * geometries and materials within the object are disposed of.
     */
    drawBodies(make: (body: Body<G>) => THREE.Object3D | undefined): void;
    /**
     * Chooses the input of each body that the player controls, in place of the standard field names. `read` is asked
     * every frame and at every key. Fields left out are zero, and only changes are sent.
     */
    mapInput(read: (controls: Controls, body: Body<G>) => Partial<Part<G, "input">>): void;
    /** Switches off parts of the standard page. */
    disable(...features: Feature[]): void;
  }

  /** Stops a listener. */
  export type Stop = () => void;

  export type Feature =
    /** The sky, the haze and the lights. */
    | "sky"
    /** The standard drawing of bodies, with their models, wheels, ropes and flames. */
    | "bodies"
    /** Following the player. The script places `camera` in `onFrame`. */
    | "camera"
    /** Drawing `scene` at all. The script uses `renderer` in `onFrame`. */
    | "render"
    /** The sparks and the knock of a `hit` event. */
    | "hits"
    /** Picking, dragging and inspecting bodies. */
    | "hand"
    /** Names over the players. */
    | "tags"
    | "scoreboard"
    | "chat"
    /** The picture of the keys, and the stick and buttons of a touch screen. */
    | "keys"
    | "lobby"
    | "network";

  export interface Player<G extends Game = Game> {
    readonly id: number;
    /** Typed by a stranger: show it with `textContent`. */
    readonly name: string;
    /** Their connection is lost, and their place is kept. */
    readonly away: boolean;
    /** Those that they control, as far as this client sees them. */
    readonly bodies: readonly Body<G>[];
    readonly state: Part<G, "perPlayer">;
  }

  /** A body is the same object for as long as it lasts. */
  export interface Body<G extends Game = Game> {
    readonly id: string;
    readonly name: string;
    readonly kind: string;
    /** 0xRRGGBB, or 0 if the game gave none. */
    readonly color: number;
    /** Where to draw it in this frame: interpolated, with corrections faded. */
    readonly position: Readonly<THREE.Vector3>;
    readonly quaternion: Readonly<THREE.Quaternion>;
    /** Whoever controls it. */
    readonly player: Player<G> | undefined;
    readonly state: Part<G, "perBody">;
    /** Makes a new geometry of its collision shape. */
    geometry(): THREE.BufferGeometry;
  }

  export interface GameEvent<T = unknown> {
    /** The same in both of an event's stages. */
    readonly id: number;
    readonly stage: "predicted" | "confirmed" | "cancelled";
    readonly value: T;
  }

  export interface Message<T = unknown> {
    /** A player's id, or 0 for the server. */
    readonly from: number;
    /** That player's name. */
    readonly sender: string;
    readonly value: T;
  }

  /** The keyboard, a touch screen and a gamepad, taken together. */
  export interface Controls {
    /** W A S D, the arrows or a stick, each from -1 to 1. */
    readonly right: number;
    readonly forward: number;
    /** The same in world axes, as the camera sees them, of length at most 1. */
    readonly x: number;
    readonly z: number;
    /** Space, Shift, E and Q, or their buttons. */
    readonly jump: boolean;
    readonly boost: boolean;
    readonly use: boolean;
    readonly crouch: boolean;
    /** Whether a key is down, by its `KeyboardEvent.code`. Typing in the chat does not count. */
    key(code: string): boolean;
  }
}

// Importing one of these files gives its URL.
declare module "*.png" {
  const url: string;
  export default url;
}
declare module "*.jpg" {
  const url: string;
  export default url;
}
declare module "*.jpeg" {
  const url: string;
  export default url;
}
declare module "*.gif" {
  const url: string;
  export default url;
}
declare module "*.webp" {
  const url: string;
  export default url;
}
declare module "*.svg" {
  const url: string;
  export default url;
}
declare module "*.glb" {
  const url: string;
  export default url;
}
declare module "*.hdr" {
  const url: string;
  export default url;
}
declare module "*.ktx2" {
  const url: string;
  export default url;
}
declare module "*.mp3" {
  const url: string;
  export default url;
}
declare module "*.ogg" {
  const url: string;
  export default url;
}
declare module "*.wav" {
  const url: string;
  export default url;
}
declare module "*.ttf" {
  const url: string;
  export default url;
}
declare module "*.woff" {
  const url: string;
  export default url;
}
declare module "*.woff2" {
  const url: string;
  export default url;
}
