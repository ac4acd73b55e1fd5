// The standard page: one client, with the standard drawing and HUD listening to it.

import { Client } from "./client/client";
import { showChat } from "./hud/chat";
import { byId } from "./hud/elements";
import { type InputMapping, readInput } from "./hud/input";
import { Inspector } from "./hud/inspector";
import { showLevel } from "./hud/level";
import { chosenOptions, showLobby } from "./hud/lobby";
import { showNetwork } from "./hud/network";
import { enableNoclip } from "./hud/noclip";
import { showReplay } from "./hud/replay";
import { showScoreboard } from "./hud/scoreboard";
import { playSounds } from "./hud/sound";
import { showNotice, showStatus } from "./hud/status";
import { forgetRefusedToken } from "./hud/token";
import { runScripts } from "./script/scripts";
import { BodyDragger } from "./view/dragger";
import { Quality } from "./view/quality";
import { View } from "./view/view";

declare global {
  interface Window {
    /** For the browser's console, and for tests. */
    entrain?: { client: Client; view: View };
  }
}

async function start(): Promise<void> {
  const quality = new Quality(new URLSearchParams(location.search).get("quality"));
  const client = await Client.load();
  let view: View;
  try {
    view = new View(client, byId("world", HTMLCanvasElement), byId("tags", HTMLElement), quality);
  } catch (cause) {
    throw new Error(`This browser cannot draw with WebGL 2. ${cause}`);
  }
  client.on("status", showStatus);
  showLevel(client, view);
  showScoreboard(client);
  playSounds(client, view.camera.target);
  const mapping: InputMapping = { read: new Set() };
  runScripts(client, view, mapping);
  window.entrain = { client, view };
  if (new URLSearchParams(location.search).has("replay")) await replay(client);
  else await join(client, view, mapping);
}

async function replay(client: Client): Promise<void> {
  const response = await fetch("recording");
  if (!response.ok) throw new Error("This server has no recording. `entrain replay FILE` serves one.");
  showReplay(client);
  client.replay(new Uint8Array(await response.arrayBuffer()));
}

async function join(client: Client, view: View, mapping: InputMapping): Promise<void> {
  const options = chosenOptions();
  showLobby(client, options);
  readInput(client, view.camera, mapping);
  showChat(client);
  showNetwork(client);
  const inspector = new Inspector(client);
  view.scene.add(new BodyDragger(client, view.camera, view.renderer.domElement, inspector));
  enableNoclip(client, view.camera, (reason) => inspector.showRefusal(reason));
  forgetRefusedToken(client, options);
  await client.cacheScene(options.sector);
  client.join(options);
}

// A page that the Back button brings out of the browser's cache has already left its game.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

start().catch((cause) =>
  showNotice("The game cannot start", cause instanceof Error ? cause.message : `${cause}`, true),
);
