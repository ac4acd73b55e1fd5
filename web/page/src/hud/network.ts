import type { Client } from "../client/client";
import type { DisplayOptions } from "../client/model";
import { byId } from "./elements";

/** The panel of network statistics, with sliders that simulate latency, jitter and loss. */
export function showNetwork(client: Client): void {
  const panel = byId("network", HTMLDetailsElement);
  const write = (id: string, text: string) => {
    byId(id, HTMLElement).textContent = text;
  };
  const rate = (bytes: number) => (bytes < 10_000 ? `${Math.round(bytes)} B/s` : `${(bytes / 1000).toFixed(1)} kB/s`);
  panel.open = innerWidth >= 900 && innerHeight >= 560;
  panel.hidden = false;

  client.on("stats", (stats) => {
    write("round-trip", `${Math.round(1000 * stats.roundTrip)} ms`);
    write("up", rate(stats.upBytesPerSecond));
    write("down", rate(stats.downBytesPerSecond));
    const depthMs = Math.round((1000 * stats.rollbackDepth) / (stats.tickRate || 1));
    write("rollback", `${stats.rollbackDepth} ticks · ${depthMs} ms`);
    write("load", `${((1000 * stats.load) / 60).toFixed(1)} ms a frame`);
    write("reused", `${Math.round(100 * stats.reused)}%`);
    const overloads = [
      stats.addedDelay > 0 ? `+${Math.round(1000 * stats.addedDelay)} ms delay` : "",
      stats.skips > 0 ? `skipped ${stats.skips}×` : "",
    ].filter(Boolean);
    write("overload", overloads.join(" · ") || "yes");
    panel.dataset.overload = overloads.length > 0 ? "bad" : "";
    const syncSummary =
      stats.desyncs > 0 ? `${stats.desyncs} of ${stats.checks} differed` : `${stats.checks} of ${stats.checks} agree`;
    write("corrections", `${stats.corrections}`);
    const movable = client.bodies.filter((body) => body.motion !== "static").length;
    write("exact-count", `${client.frame.exact.length} of ${movable}`);
    byId("simulation", HTMLElement).hidden = client.status.mode !== "rollback" && client.frame.exact.length === 0;
    write("sync", stats.checks > 0 ? syncSummary : "waiting");
    panel.dataset.sync = stats.desyncs > 0 ? "bad" : stats.checks > 0 ? "good" : "";
  });
  client.on("transport", (name) => write("transport", name));
  client.on("status", ({ mode }) => {
    write("mode", mode);
    const sendsState = mode === "authoritative" || mode === "relay";
    byId("checked", HTMLElement).hidden = sendsState;
    byId("showing", HTMLElement).hidden = !sendsState;
  });
  client.on("check", ({ tick, hash }) => {
    write("confirmed", `${tick}`);
    write("hash", hash);
  });

  const impair = () => {
    const read = (id: string, unit: string) => {
      const value = byId(id, HTMLInputElement).valueAsNumber;
      write(`${id}-value`, `${value}${unit}`);
      return value;
    };
    client.impair({
      roundTrip: read("latency", " ms") / 1000,
      jitter: read("jitter", " ms") / 1000,
      loss: read("loss", "%") / 100,
    });
  };
  panel.addEventListener("input", impair);

  byId("showing", HTMLElement).addEventListener("change", ({ target }) => {
    client.show({
      remote: byId("remote", HTMLSelectElement).value as DisplayOptions["remote"],
      prediction: byId("prediction", HTMLSelectElement).value as DisplayOptions["prediction"],
      draw: byId("draw", HTMLSelectElement).value as DisplayOptions["draw"],
      ghosts: byId("ghosts", HTMLInputElement).checked,
      exact: byId("exact", HTMLInputElement).checked,
    });
    if (target instanceof HTMLElement) target.blur(); // gives the keys back to the game
  });
}
