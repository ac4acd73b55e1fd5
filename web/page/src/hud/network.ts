import type { Client } from "../client/client";
import type { Showing } from "../client/model";
import { byId } from "./elements";

/** The panel of measurements, with sliders that make the link worse. */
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
    const strains = [
      stats.addedDelay > 0 ? `+${Math.round(1000 * stats.addedDelay)} ms delay` : "",
      stats.skips > 0 ? `skipped ${stats.skips}×` : "",
    ].filter(Boolean);
    write("strain", strains.join(" · ") || "yes");
    panel.dataset.strain = strains.length > 0 ? "bad" : "";
    const verdict =
      stats.desyncs > 0 ? `${stats.desyncs} of ${stats.checks} differed` : `${stats.checks} of ${stats.checks} agree`;
    write("corrections", `${stats.corrections}`);
    write("sync", stats.checks > 0 ? verdict : "waiting");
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
      remote: byId("remote", HTMLSelectElement).value as Showing["remote"],
      prediction: byId("prediction", HTMLSelectElement).value as Showing["prediction"],
      ghosts: byId("ghosts", HTMLInputElement).checked,
    });
    if (target instanceof HTMLElement) target.blur(); // gives the keys back to the game
  });
}
