import { type Command, Core, type News } from "./core";
import type { Answer, Pick, Reading, Request } from "./manager";
import type {
  Body,
  Check,
  Frame,
  GameEvent,
  Impairment,
  Match,
  Message,
  PlayControl,
  Playing,
  Shape,
  Showing,
  Soft,
  Stats,
  Status,
  Vec3,
} from "./model";
import { strides } from "./model";
import { loadScene, storeScene } from "./scenes";
import { Transport } from "./transport";

/** What can be listened to, and what the listener is given. */
export interface Topics {
  status: Status;
  match: Match;
  bodies: readonly Body[];
  softs: readonly Soft[];
  event: GameEvent;
  message: Message;
  /** News of a path given to `watch`. */
  reading: Reading;
  check: Check;
  stats: Stats;
  playing: Playing;
  /** What carries the game: "WebRTC", "WebSocket", or through a gateway "UDP, direct" or "UDP, relay". */
  transport: string;
  /** Why an input or a message was refused. */
  refusal: string;
  /** Time to draw: `frame` is fresh. The value is the seconds since the last frame. */
  frame: number;
}

export interface JoinOptions {
  /** Empty means the server's first sector. */
  sector: string;
  name: string;
  /** Watches, without being a player. */
  spectate: boolean;
  /** Says who the player is; without one they are a guest. */
  token?: string;
  /** The only key to accept from the server, as an invite spells it. */
  key?: string;
  /** For how many seconds to keep trying a server that does not answer. The default is 30. */
  timeout?: number;
  /** False keeps to the WebSocket. */
  webrtc?: boolean;
}

const longestSleepMs = 100;
/** After a rollback this slow, frames yield to waiting datagrams: read one by one, each would cause another. */
const overloadMs = 40;

/** A player in a sector. This is all that drawing and HUD code needs; it touches neither three.js nor any element. */
export class Client {
  status: Status = { phase: "connecting", sector: "", mode: "", error: "", art: "", download: 0 };
  match: Match = { game: "", player: 0, players: [], controls: [], state: {}, events: [], messages: [], tickRate: 0 };
  transport = "WebSocket";
  bodies: readonly Body[] = [];
  softs: readonly Soft[] = [];
  shapes: ReadonlyMap<string, Shape> = new Map();

  private indices = new Map<string, number>();
  private readonly listeners = new Map<keyof Topics, Set<(value: never) => void>>();
  private link: Transport | undefined;
  private webrtc = true;
  private timer: number | undefined;
  private wakeAt = Number.POSITIVE_INFINITY;
  /** Between frames the client rests as long as it last worked, which leaves time to draw. */
  private restUntil = 0;
  private lastFrame: number | undefined;
  private asked = 0;
  private readonly unanswered = new Map<number, (answer: Answer) => void>();
  private picked: Pick | undefined;

  /** Loads the Go client, which then waits for `join`. */
  static async load(): Promise<Client> {
    return new Client(await Core.load("client.wasm"));
  }

  private constructor(private readonly core: Core) {}

  /** Uses the browser's storage for a sector's scene, so that a second visit downloads none. Call it before `join`. */
  async cacheScene(sector: string): Promise<void> {
    this.core.keep = (scene) => storeScene(sector, scene);
    const scene = await loadScene(sector);
    if (scene) this.core.offer(scene);
  }

  /** Starts to connect. Do any slow setting up first: a page that stalls for seconds loses its connection. */
  join(options: JoinOptions): void {
    if (this.link) throw new Error("a client joins only once");
    this.webrtc = options.webrtc ?? true;
    this.connect();
    this.core.send = (datagram) => this.link?.send(datagram);
    this.command({ join: options });
    requestAnimationFrame(this.animate);
    addEventListener("pagehide", () => this.close());
  }

  /** Starts to play a recording, in place of joining. */
  replay(recording: Uint8Array): void {
    this.run(() => this.core.play(recording));
    requestAnimationFrame(this.animate);
  }

  /** Pauses, seeks or speeds the recording. */
  play(control: PlayControl): void {
    this.command({ play: control });
  }

  /** Where a path is on the client's present server. */
  locate(path: string): URL {
    const { server } = this.status;
    const there = server && URL.parse(path, `${location.protocol}//${server}/`);
    return there || new URL(path, location.href);
  }

  get frame(): Frame {
    return this.core.drawn;
  }

  body(id: string | undefined): Body | undefined {
    return this.bodies[this.indices.get(id ?? "") ?? -1];
  }

  /** One body's part of `frame.poses`. */
  pose(id: string | undefined): Float32Array | undefined {
    const index = this.indices.get(id ?? "");
    return index === undefined
      ? undefined
      : this.frame.poses.subarray(index * strides.poses, (index + 1) * strides.poses);
  }

  /** Returns a function that stops the listening. */
  on<T extends keyof Topics>(topic: T, listener: (value: Topics[T]) => void): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** Holds an input for a body. It leaves at once and shows on the next frame, or is dropped if the body is not controlled. */
  setInput(body: string, value: Record<string, unknown>): void {
    this.command({ input: { body, value } });
  }

  /** Sends one of the game's messages, reliably. */
  send(name: string, value: unknown): void {
    this.command({ message: { name, value } });
  }

  /** Puts a request to the sector's manager. A refusal is an answer too: the promise never fails. */
  ask(request: Request): Promise<Answer> {
    const id = ++this.asked;
    return new Promise((resolve) => {
      if (!this.link || this.status.phase === "closed") {
        return resolve({ request: id, granted: false, reason: "the client is not connected", tick: 0 });
      }
      this.unanswered.set(id, resolve);
      this.command({ ask: { id, request } });
    });
  }

  /** Names all the paths to hear of as `reading`. */
  watch(paths: string[]): void {
    this.command({ watch: paths });
  }

  /** Finds the first solid body along a ray. */
  pick(origin: Vec3, direction: Vec3): Pick | undefined {
    this.picked = undefined;
    this.command({ pick: { origin, direction } });
    return this.picked;
  }

  show(showing: Showing): void {
    this.command({ show: showing });
  }

  /** Moves a spectator's region of interest: to the nearest spawn point, unless they may read every body. */
  look(at: Vec3): void {
    this.command({ look: at });
  }

  impair(impairment: Impairment): void {
    this.command({ impair: impairment });
  }

  /** Leaves the sector. */
  close(): void {
    this.link?.settle();
    this.command({ close: true });
  }

  private connect(): void {
    const url = this.locate("ws");
    url.protocol = url.protocol.replace("http", "ws");
    this.link?.close();
    this.link = new Transport(url, this.webrtc, {
      datagram: (datagram) => this.receive(datagram),
      changed: (name) => {
        if (name === this.transport) return;
        this.transport = name;
        queueMicrotask(() => this.emit("transport", name)); // this may be the middle of a call into Go
      },
      refused: (error) => {
        if (this.status.phase === "connecting") this.publish({ status: { ...this.status, phase: "closed", error } });
      },
    });
  }

  private command(command: Command): void {
    this.run(() => this.core.command(command));
  }

  private receive(datagram: Uint8Array): void {
    if (document.hidden) {
      // A hidden tab gets no frames and few timers, but it still gets messages.
      this.run(() => this.core.receive(datagram));
    } else {
      // Datagrams that arrive together share one rollback.
      this.guard(() => this.core.receive(datagram));
      this.wakeIn(0);
    }
  }

  private readonly animate = (time: number): void => {
    requestAnimationFrame(this.animate);
    if (this.restUntil - performance.now() > overloadMs) return;
    this.run(undefined, () => this.core.frame());
    this.emit("frame", (time - (this.lastFrame ?? time)) / 1000);
    this.lastFrame = time;
  };

  /** Advances the client, between two other calls into it, and passes on what comes out. */
  private run(before?: () => void, after?: () => void): void {
    this.guard(() => {
      before?.();
      const started = performance.now();
      const waitMs = 1000 * this.core.advance();
      const ended = performance.now();
      this.restUntil = ended + (ended - started);
      this.wakeIn(Math.min(waitMs, longestSleepMs));
      after?.();
    });
    for (let news = this.core.news.shift(); news; news = this.core.news.shift()) this.publish(news);
  }

  /** A panic in a game's rules ends the Go program; the player is told. */
  private guard(call: () => void): void {
    if (this.status.phase === "closed") return;
    try {
      call();
    } catch (cause) {
      const error = `the client stopped (${cause}); the browser's console says more`;
      this.publish({ status: { ...this.status, phase: "closed", error } });
    }
  }

  private wakeIn(ms: number): void {
    const now = performance.now();
    const at = Math.max(now + ms, this.restUntil);
    if (at >= this.wakeAt && this.wakeAt >= this.restUntil) return;
    this.wakeAt = at;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        this.wakeAt = Number.POSITIVE_INFINITY;
        this.run();
      },
      Math.ceil(at - now),
    );
  }

  private publish(news: News): void {
    if (news.bodies) {
      this.bodies = news.bodies.flatMap((entry) => (typeof entry === "number" ? (this.bodies[entry] ?? []) : entry));
      const shapes = new Map([...this.shapes, ...Object.entries(news.shapes ?? {})]);
      const used = new Set(this.bodies.map((body) => body.shape));
      this.shapes = new Map([...shapes].filter(([key]) => used.has(key)));
      this.indices = new Map(this.bodies.map((body, index) => [body.id, index]));
    }
    if (news.pick && news.pick.body !== "0") this.picked = news.pick;
    this.softs = news.softs ?? this.softs;
    this.match = news.match ?? this.match;
    const { server } = this.status;
    this.status = news.status ?? this.status;
    if (this.status.server !== server) this.connect();
    if (this.status.phase === "closed") this.link?.close();

    if (news.bodies) this.emit("bodies", this.bodies);
    for (const topic of ["status", "softs", "match", "check", "stats", "playing", "refusal"] as const) {
      const value = news[topic];
      if (value !== undefined) this.emit(topic, value);
    }
    for (const event of news.events ?? []) this.emit("event", event);
    for (const message of news.messages ?? []) this.emit("message", message);
    for (const reading of news.readings ?? []) this.emit("reading", reading);
    for (const answer of news.answers ?? []) {
      this.unanswered.get(answer.request)?.(answer);
      this.unanswered.delete(answer.request);
    }
  }

  private emit<T extends keyof Topics>(topic: T, value: Topics[T]): void {
    for (const listener of this.listeners.get(topic) ?? []) listener(value as never);
  }
}
