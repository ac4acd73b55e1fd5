import type { Feature } from "entrain";

let disabled = new Set<Feature>();

/** Whether the game's script has left a part of the standard page on. */
export function isEnabled(feature: Feature): boolean {
  return !disabled.has(feature);
}

export function disable(features: Feature[]): void {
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
