import type { Client } from "../client/client";

const key = "entrain.token";

/** Returns the token in the address, or that this tab was given before. It leaves the address, which people share. */
export function takeToken(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  // Pasting a link that differs only in its token loads nothing by itself.
  addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());
  try {
    if (given === null) return sessionStorage.getItem(key) ?? "";
    sessionStorage.setItem(key, given);
    history.replaceState(null, "", location.pathname + location.search);
  } catch {
    // Where storage is forbidden, the token stays in the address.
  }
  return given ?? "";
}

/** Once the server has refused the token, the next try is as a guest. */
export function forgetRefusedToken(client: Client): void {
  client.on("status", ({ error }) => {
    try {
      if (error.includes("token")) sessionStorage.removeItem(key);
    } catch {
      // Nothing was kept.
    }
  });
}
