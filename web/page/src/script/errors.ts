import { byId } from "../hud/elements";

/** Wraps a script's function, so that what it throws is shown and the game goes on. */
export function guarded<A extends unknown[], R>(call: (...values: A) => R): (...values: A) => R | undefined {
  return (...values) => {
    try {
      const result = call(...values);
      if (result instanceof Promise) result.catch(showError);
      return result;
    } catch (cause) {
      showError(cause);
      return undefined;
    }
  };
}

/** Only the first is shown: it may recur in every frame, and cause others. */
function showError(cause: unknown): void {
  const fault = byId("fault", HTMLElement);
  if (!fault.hidden) return;
  fault.hidden = false;
  fault.textContent = `The game's page script failed: ${cause}`;
  console.error(cause);
}
