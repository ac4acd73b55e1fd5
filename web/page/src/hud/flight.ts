import type { Client } from "../client/client";
import type { Vec3 } from "../client/model";
import { isTyping } from "./elements";

const speed = 12;

/** F starts and ends a flight through walls, for those allowed. The steering keys move; Space climbs and Shift sinks. */
export function allowFlight(
  client: Client,
  camera: { roam: { x: number; z: number } },
  explain: (reason: string) => void,
): void {
  const held = new Set<string>();
  let flown: string | undefined;
  let sent = "";
  let sentAt = 0;

  addEventListener("keydown", (event) => {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    held.add(event.key);
    if (event.code !== "KeyF" || event.repeat) return;
    if (flown !== undefined) void client.ask({ action: "release", body: flown });
    flown = flown === undefined ? client.match.controls[0]?.body : undefined;
    sent = "";
  });
  addEventListener("keyup", (event) => held.delete(event.key));
  addEventListener("blur", () => held.clear());

  client.on("frame", async () => {
    if (flown === undefined || performance.now() - sentAt < 50) return;
    const way = [camera.roam.x, Number(held.has(" ")) - Number(held.has("Shift")), camera.roam.z];
    const vector = way.map((share) => Math.round(share * speed * 10) / 10) as Vec3;
    if (String(vector) === sent) return;
    sent = String(vector);
    sentAt = performance.now();
    const answer = await client.ask({ action: "fly", body: flown, vector });
    if (answer.granted) return;
    flown = undefined;
    explain(answer.reason ?? "");
  });
}
