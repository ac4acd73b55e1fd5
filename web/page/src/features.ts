import type { Feature } from "entrain";

const known: Record<Feature, true> = {
  sky: true,
  bodies: true,
  camera: true,
  render: true,
  hits: true,
  hand: true,
  tags: true,
  scoreboard: true,
  chat: true,
  keys: true,
  lobby: true,
  network: true,
};

let disabled = new Set<Feature>();

/** Whether the game's script has left a part of the standard page on. */
export function isEnabled(feature: Feature): boolean {
  return !disabled.has(feature);
}

export function disable(features: Feature[]): void {
  const unknown = features.find((feature) => !Object.hasOwn(known, feature));
  if (unknown !== undefined) {
    throw new Error(`the page has no feature "${unknown}"; it has ${Object.keys(known).join(", ")}`);
  }
  setDisabled([...disabled, ...features]);
}

export function enableAll(): void {
  setDisabled([]);
}

/** Panels hide by the attribute, in script.css. */
function setDisabled(features: Feature[]): void {
  disabled = new Set(features);
  document.body.dataset.disabled = features.join(" ");
}
