import type { Client, JoinOptions } from "../client/client";
import { fetchListings, type Listing, showDirectory } from "./directory";
import { byId } from "./elements";
import { loadSetting, saveSetting } from "./settings";
import { takeToken } from "./token";

/** Reads the choices in the address. A player without a name is given one, and keeps it. */
export function chosenOptions(): JoinOptions {
  const query = new URLSearchParams(location.search);
  if (!loadSetting("name")) saveSetting("name", guestName());
  const sector = query.get("sector") ?? "";
  return {
    sector,
    name: query.get("name") || loadSetting("name") || guestName(),
    spectate: query.has("spectate"),
    token: takeToken(sector),
    key: query.get("key") ?? "",
    timeout: joinTimeout(query.get("join-timeout")),
    webrtc: !query.has("websocket"),
  };
}

/** Zero stands for the default. */
function joinTimeout(text: string | null): number {
  const seconds = Number(text);
  if (Number.isFinite(seconds) && seconds >= 0) return seconds;
  throw new Error("In the address, join-timeout must be a number of seconds, such as 60.");
}

function guestName(): string {
  return `Guest ${100 + Math.floor(900 * Math.random())}`;
}

/** The name field, the sector switcher, the lobby and the button for watching. Changing any reloads the page. */
export function showLobby(client: Client, options: JoinOptions): void {
  const name = byId("name", HTMLInputElement);
  const sectors = byId("sector", HTMLSelectElement);
  const rejoin = (key: string, value: string | undefined) => {
    const url = new URL(location.href);
    if (value === undefined) url.searchParams.delete(key);
    else url.searchParams.set(key, value);
    location.assign(url);
  };

  name.value = options.name;
  name.hidden = Boolean(options.token); // the token has the name
  name.addEventListener("change", () => {
    const chosen = name.value.trim();
    if (!chosen) {
      name.value = options.name;
      return;
    }
    saveSetting("name", chosen);
    rejoin("name", chosen);
  });
  sectors.addEventListener("change", () => rejoin("sector", sectors.value));

  const watch = byId("watch", HTMLButtonElement);
  watch.textContent = options.spectate ? "Play" : "Watch";
  watch.addEventListener("click", () => rejoin("spectate", options.spectate ? undefined : ""));

  const refresh = async () => {
    const list = await fetchListings(client);
    if (list.length === 0) return;
    sectors.replaceChildren(...list.map((listing) => new Option(label(listing), listing.name)));
    sectors.value = client.status.sector || options.sector || (list[0]?.name ?? "");
    sectors.hidden = false;
  };
  client.on("status", refresh);
  client.on("status", ({ phase, sector }) => {
    if (phase !== "travelling") return;
    const url = new URL(location.href); // so that reloading stays in the new sector
    url.searchParams.set("sector", sector);
    history.replaceState(null, "", url);
  });
  showDirectory(client, (sector) => rejoin("sector", sector));
  sectors.addEventListener("pointerenter", refresh);
  byId("lobby", HTMLElement).hidden = false;
}

function label({ name, mode, players }: Listing): string {
  const title = name.includes(mode) ? name : `${name} · ${mode}`;
  return players > 0 ? `${title} (${players})` : title;
}
