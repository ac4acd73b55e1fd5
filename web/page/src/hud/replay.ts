import type { Client } from "../client/client";
import { isTyping, make } from "./elements";

const speeds = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const skipSeconds = 5;

function clock(seconds: number): string {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The bar that pauses, seeks and sets the speed of a recording. */
export function showReplay(client: Client): void {
  const toggle = make("button", "toggle");
  const slider = Object.assign(document.createElement("input"), { type: "range", step: "any", ariaLabel: "Position" });
  const speed = Object.assign(document.createElement("select"), { ariaLabel: "Speed" });
  speed.append(...speeds.map((each) => new Option(`${each}×`, `${each}`, each === 1, each === 1)));
  const time = make("span", "time");
  const note = make("p", "note");
  const help = make("p", "", "Space pauses · ← → skip 5 s · , . step a tick · Drag to look · Scroll to zoom");
  const bar = make("footer", "card", make("div", "", toggle, slider, time, speed), note, help);
  bar.id = "replay";
  document.body.append(bar);

  let paused = false;
  let seconds = 0;
  let dragging = false;
  client.on("playing", (playing) => {
    ({ paused, seconds } = playing);
    const label = paused ? "Play" : "Pause";
    if (toggle.textContent !== label) toggle.textContent = label; // a new text node would swallow a click
    slider.max = `${playing.length}`;
    if (!dragging) slider.value = `${seconds}`;
    time.textContent = `${clock(seconds)} / ${clock(playing.length)} · tick ${playing.tick}`;
    note.textContent = playing.note;
    note.hidden = playing.note === "";
  });

  toggle.addEventListener("click", () => client.play({ paused: !paused }));
  slider.addEventListener("input", () => client.play({ seconds: slider.valueAsNumber }));
  slider.addEventListener("pointerdown", () => {
    dragging = true;
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      dragging = false;
    });
  }
  speed.addEventListener("change", () => {
    client.play({ speed: Number(speed.value) });
    speed.blur();
  });
  addEventListener("keydown", (event) => {
    const command = {
      Space: { paused: !paused },
      ArrowLeft: { seconds: seconds - skipSeconds },
      ArrowRight: { seconds: seconds + skipSeconds },
      Comma: { paused: true, ticks: -1 },
      Period: { paused: true, ticks: 1 },
    }[event.code];
    if (!command || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    toggle.blur(); // or Space would press it too
    client.play(command);
  });
}
