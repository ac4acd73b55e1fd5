import type { Page } from "entrain";
import type { Client } from "../client/client";
import { byId } from "../hud/elements";
import type { Steering } from "../hud/keys";
import type { View } from "../view/view";
import { guarded } from "./fault";
import { scripts } from "./games";
import { ScriptPage } from "./page";

/** A game's page directory, as the builder bundles it. */
export interface Script {
  /** Runs the module, which one game's players should not do for another's. */
  load(): { default?: (page: Page) => unknown };
  /** The text of hud.html. */
  hud: string;
  /** The URL of the style sheet, or empty. */
  style: string;
}

/** Runs the script of whichever game the client is in. A portal may lead from one game to another. */
export function runScripts(client: Client, view: View, steering: Steering): void {
  let game = "";
  let visit = new AbortController();
  const follow = () => {
    if (client.match.game === game) return;
    game = client.match.game;
    visit.abort();
    visit = new AbortController();
    byId("fault", HTMLElement).hidden = true;
    const script = new Map(scripts).get(game);
    if (!script) return;
    const page = new ScriptPage(client, view, steering, showHud(script, visit.signal), visit.signal);
    guarded(() => {
      const start = script.load().default;
      if (typeof start !== "function") throw new Error("main.ts must have a function as its default export");
      return start(page);
    })();
  };
  // Either may be the first news of another game, which the old script must not hear.
  client.on("bodies", follow);
  client.on("match", follow);
}

function showHud({ hud, style }: Script, signal: AbortSignal): HTMLElement {
  const layer = Object.assign(document.createElement("div"), { id: "hud", innerHTML: hud, hidden: style !== "" });
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: style });
  sheet.onload = sheet.onerror = () => layer.removeAttribute("hidden");
  byId("tags", HTMLElement).after(layer);
  if (style) document.head.append(sheet);
  signal.addEventListener("abort", () => {
    layer.remove();
    sheet.remove();
  });
  return layer;
}
