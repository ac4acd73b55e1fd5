// The standard page: one client, with the standard drawing and HUD listening to it.

import { Client } from "./client/client";
import { showChat } from "./hud/chat";
import { byId } from "./hud/elements";
import { allowFlight } from "./hud/flight";
import { Inspector } from "./hud/inspector";
import { type Steering, showKeys } from "./hud/keys";
import { showLevel } from "./hud/level";
import { chosenOptions, showLobby } from "./hud/lobby";
import { showNetwork } from "./hud/network";
import { showReplay } from "./hud/replay";
import { showScoreboard } from "./hud/scoreboard";
import { playSounds } from "./hud/sound";
import { showNotice, showStatus } from "./hud/status";
import { forgetRefusedToken } from "./hud/token";
import { runScripts } from "./script/scripts";
import { Hand } from "./view/hand";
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
  const steering: Steering = { read: new Set() };
  runScripts(client, view, steering);
  window.entrain = { client, view };
  if (new URLSearchParams(location.search).has("replay")) await replay(client);
  else await join(client, view, steering);
}

async function replay(client: Client): Promise<void> {
  const response = await fetch("recording");
  if (!response.ok) throw new Error("This server has no recording. `entrain replay FILE` serves one.");
  showReplay(client);
  client.replay(new Uint8Array(await response.arrayBuffer()));
}

async function join(client: Client, view: View, steering: Steering): Promise<void> {
  const options = chosenOptions();
  showLobby(client, options);
  showKeys(client, view.camera, steering);
  showChat(client);
  showNetwork(client);
  const inspector = new Inspector(client);
  view.scene.add(new Hand(client, view.camera, view.renderer.domElement, inspector));
  allowFlight(client, view.camera, (reason) => inspector.explain(reason));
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
