import { byId } from "./elements";

/** A stick's lean, to the right and toward the player, of length at most 1. */
export interface Lean {
  right: number;
  back: number;
}

const deadZone = 0.15;
/** A thumb is never still, and each change is an input that every player must be sent. */
const steps = 8;

export function lean(right: number, back: number): Lean {
  const length = Math.hypot(right, back);
  const scale = length < deadZone ? 0 : Math.min((length - deadZone) / (1 - deadZone), 1) / length;
  const step = (share: number) => Math.round(share * scale * steps) / steps + 0;
  return { right: step(right), back: step(back) };
}

/** The stick on the screen, which takes the place of the steering keys once the page is touched. */
export function showStick(changed: (lean: Lean) => void): void {
  const stick = byId("stick", HTMLElement);
  const useTouch = () => document.body.classList.add("touch");
  if (matchMedia("(pointer: coarse)").matches) useTouch();
  addEventListener("pointerdown", (event) => event.pointerType === "touch" && useTouch(), { capture: true });

  const set = (to: Lean) => {
    stick.style.setProperty("--right", `${to.right}`);
    stick.style.setProperty("--back", `${to.back}`);
    changed(to);
  };
  const follow = (event: PointerEvent) => {
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const { left, top, width } = stick.getBoundingClientRect();
    const reach = 0.4 * width;
    set(lean((event.clientX - left - width / 2) / reach, (event.clientY - top - width / 2) / reach));
  };
  stick.addEventListener("pointerdown", (event) => {
    stick.setPointerCapture(event.pointerId);
    follow(event);
  });
  stick.addEventListener("pointermove", follow);
  stick.addEventListener("lostpointercapture", () => set(lean(0, 0)));
}
