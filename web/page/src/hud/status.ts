import type { Status } from "../client/model";
import { byId } from "./elements";

/** Covers the middle of the page with a notice. One that has failed offers to try again. */
export function showNotice(title: string, detail: string, failed: boolean): void {
  const notice = byId("notice", HTMLElement);
  notice.hidden = false;
  notice.classList.toggle("failed", failed);
  byId("notice-title", HTMLElement).textContent = title;
  byId("notice-detail", HTMLElement).textContent = detail;
  byId("retry", HTMLButtonElement).onclick = () => location.reload();
}

export function showStatus({ phase, sector, error }: Status): void {
  document.title = sector ? `${sector} · Entrain` : "Entrain";
  switch (phase) {
    case "connecting":
      showNotice("Connecting…", location.host, false);
      break;
    case "reconnecting":
      showNotice("Reconnecting…", "The server has gone quiet. Your place is kept for a while.", false);
      break;
    case "travelling":
      showNotice(`To ${sector}…`, "", false);
      break;
    case "closed":
      showNotice("Disconnected", error || "You left the game.", true);
      break;
    case "playing":
      byId("notice", HTMLElement).hidden = true;
  }
}
