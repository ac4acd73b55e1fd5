import type { Client } from "../client/client";
import type { Description, Request } from "../client/manager";
import { field } from "../client/model";
import { make } from "./elements";

/** The properties shown. Those that are not `readOnlyRows` can be edited. */
const rows = [
  "position",
  "rotation",
  "velocity",
  "angular_velocity",
  "motion",
  "mass",
  "friction",
  "restitution",
  "linear_damping",
  "gravity_scale",
  "color",
  "controller",
  "forces",
  "sync",
];
const readOnlyRows = new Set(["controller", "forces", "sync"]);
const noticeMs = 6000;

/** Shows the picked body's properties, lets them be changed, and says why the manager refuses anything. */
export class Inspector {
  private body: string | undefined;
  private controller = 0;
  private readonly title = make("bdi", "");
  private readonly fields = new Map<string, HTMLInputElement>();
  private readonly controlButton = button("Control", () => this.toggleControl());
  private readonly about = make("small", "");
  private readonly panel: HTMLElement;
  private readonly notice = Object.assign(make("p", "card"), { id: "refused", role: "alert", hidden: true });
  private noticeTimer: number | undefined;

  constructor(private readonly client: Client) {
    const list = rows.map((name) => make("label", "", name.replace("_", " "), this.addField(name)));
    const close = Object.assign(
      button("×", () => this.show(undefined)),
      { ariaLabel: "Close" },
    );
    const actions = make(
      "footer",
      "",
      button("Copy", () => this.copy()),
      button("Remove", () => this.request({ action: "remove" })),
      this.controlButton,
    );
    this.panel = make("section", "card", make("header", "", this.title, close), ...list, actions, this.about);
    Object.assign(this.panel, { id: "inspector", hidden: true });
    document.querySelector("#chat")?.before(this.panel);
    document.body.append(this.notice);

    // A body at rest gives no reading as it passes between exact and streamed.
    client.on("stats", () => {
      const sync = this.fields.get("sync");
      if (sync) Object.assign(sync, { defaultValue: this.describeSync(), value: this.describeSync() });
    });
    client.on("reading", ({ path, value, reason }) => {
      if (path !== `bodies/#${this.body}`) return;
      if (reason === undefined) return this.fill(value);
      if (!reason.startsWith("there is no body")) this.showRefusal(reason);
      this.show(undefined);
    });
  }

  show(body: string | undefined): void {
    if (body === this.body) return;
    this.body = body;
    this.panel.hidden = true;
    this.client.watch(body === undefined ? [] : [`bodies/#${body}`]);
    if (this.about.textContent) return;
    void this.client.ask({ action: "describe" }).then(({ value }) => {
      if (value) this.about.textContent = describe(value as Description);
    });
  }

  /** Tells the player why something was refused. */
  showRefusal(reason: string): void {
    Object.assign(this.notice, { textContent: `Refused: ${reason}`, hidden: false });
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => Object.assign(this.notice, { hidden: true }), noticeMs);
  }

  private addField(name: string): HTMLInputElement {
    const input = Object.assign(document.createElement("input"), {
      type: "text",
      name,
      readOnly: readOnlyRows.has(name),
    });
    input.addEventListener("change", async () => {
      const text = input.value;
      input.blur();
      const answer = await this.client.ask({ action: "set", path: `bodies/#${this.body}/${name}`, value: parse(text) });
      if (!answer.granted) this.showRefusal(answer.reason ?? "");
    });
    input.addEventListener("blur", () => setTimeout(() => Object.assign(input, { value: input.defaultValue })));
    this.fields.set(name, input);
    return input;
  }

  private fill(value: unknown): void {
    this.title.textContent = String(field(value, "name") || field(value, "kind") || field(value, "shape"));
    this.title.title = `Body ${this.body}`;
    this.controller = Number(field(value, "controller"));
    this.controlButton.textContent = this.controller === 0 ? "Control" : "Revoke";
    const player = this.client.match.players.find(({ id }) => id === this.controller);
    const local: Record<string, string> = { controller: player?.name ?? "nobody", sync: this.describeSync() };
    for (const [name, input] of this.fields) {
      input.defaultValue = local[name] ?? format(field(value, name));
      if (input !== document.activeElement) input.value = input.defaultValue;
    }
    this.panel.hidden = false;
  }

  private describeSync(): string {
    if (this.client.body(this.body)?.motion === "static") return "static";
    return this.client.isExact(this.body) ? "exact" : "streamed";
  }

  private copy(): void {
    const [x = 0, y = 0, z = 0] = this.client.pose(this.body) ?? [];
    const above = y + 1 + 2 * (this.client.body(this.body)?.top ?? 0);
    void this.request({ action: "spawn", position: [x, above, z], or_above: true });
  }

  private toggleControl(): void {
    void this.request(
      this.controller === 0 ? { action: "grant", player: this.client.match.player } : { action: "revoke" },
    );
  }

  private async request(request: Request): Promise<void> {
    const answer = await this.client.ask({ ...request, body: this.body ?? "0" });
    if (!answer.granted) this.showRefusal(answer.reason ?? "");
  }
}

/** A button that gives the keyboard back to the game. */
function button(label: string, press: () => void): HTMLElement {
  const element = make("button", "", label);
  element.addEventListener("click", () => {
    element.blur();
    press();
  });
  return element;
}

function describe({ you, engine, engine_version }: Description): string {
  const who = you.name ? `${you.name} (${(you.roles ?? []).join(", ") || "no roles"})` : "a guest";
  return `You are ${who}. Engine: ${engine} ${engine_version}`;
}

function format(value: unknown): string {
  if (typeof value === "number") return String(Number(value.toFixed(Math.abs(value) < 100 ? 2 : 0)) || 0);
  if (Array.isArray(value)) return value.map(format).join(", ") || "none";
  return String(field(value, "name") ?? value);
}

/** Reads a number, several with commas between, or else text. */
function parse(text: string): unknown {
  const numbers = text
    .trim()
    .split(/[\s,]+/)
    .map((part) => (part ? Number(part) : Number.NaN));
  if (!numbers.every(Number.isFinite)) return text.trim();
  return numbers.length === 1 ? numbers[0] : numbers;
}
