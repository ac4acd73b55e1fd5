import type { Client } from "../client/client";
import { field } from "../client/model";
import { byId, make } from "./elements";

const refreshMs = 2000;
/** A longer list is cut, and can be searched. */
const rowsShown = 40;

export interface Listing {
  name: string;
  mode: string;
  engine: string;
  players: number;
  maxPlayers: number;
  /** Of the first few players. */
  names: string[];
  running: boolean;
}

/** An unreachable server has no sectors; the status notice says the rest. */
export async function fetchListings(client: Client): Promise<Listing[]> {
  const list: unknown = await fetch(client.locate("sectors"))
    .then((response) => response.json())
    .catch(() => []);
  return (Array.isArray(list) ? list : []).map((sector) => {
    const names = field(sector, "names");
    return {
      name: String(field(sector, "name")),
      mode: String(field(sector, "mode")),
      engine: String(field(sector, "engine") ?? "native"),
      players: Number(field(sector, "players")),
      maxPlayers: Number(field(sector, "max_players")),
      names: Array.isArray(names) ? names.map(String) : [],
      running: field(sector, "running") !== false,
    };
  });
}

/** The lobby: every sector with its players, the busiest first. */
export function showDirectory(client: Client, enter: (sector: string) => void): void {
  const panel = byId("directory", HTMLElement);
  const button = byId("browse", HTMLButtonElement);
  const search = byId("directory-search", HTMLInputElement);
  let listings: Listing[] = [];
  let drawn = "";

  const draw = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = listings
      .filter(({ name, names }) => [name, ...names].some((text) => text.toLowerCase().includes(wanted)))
      .sort((a, b) => b.players - a.players);
    const state = JSON.stringify([found, client.status.sector]);
    if (state === drawn) return; // a row that is being pressed stays
    drawn = state;
    const rows = found.slice(0, rowsShown).map((listing) => row(listing, client.status.sector, enter));
    if (found.length > rowsShown) rows.push(make("p", "", `and ${found.length - rowsShown} more`));
    if (found.length === 0) rows.push(make("p", "", "None found"));
    byId("directory-list", HTMLElement).replaceChildren(...rows);
  };
  const refresh = async () => {
    if (panel.hidden || document.hidden) return;
    listings = await fetchListings(client);
    draw();
  };

  button.addEventListener("click", () => {
    panel.hidden = !panel.hidden;
    button.ariaExpanded = String(!panel.hidden);
    void refresh();
  });
  search.addEventListener("input", draw);
  client.on("status", refresh);
  setInterval(refresh, refreshMs);
}

function row(listing: Listing, current: string, enter: (sector: string) => void): HTMLElement {
  const { name, mode, engine, players, maxPlayers, names, running } = listing;
  const people = names.flatMap((person, index) => [index > 0 ? ", " : "", make("bdi", "", person)]);
  if (names.length > 0 && players > names.length) people.push(` and ${players - names.length} more`);
  const element = make(
    "button",
    "listing",
    make("b", "", name),
    make("span", "count", running ? `${players} / ${maxPlayers}` : "asleep"),
    make("small", "", engine === "native" ? mode : `${mode}, ${engine}`, people.length > 0 ? " · " : "", ...people),
  );
  element.ariaCurrent = String(name === current);
  element.addEventListener("click", () => enter(name));
  return element;
}
