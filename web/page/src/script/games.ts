import type { Script } from "./scripts";

/** By the name of their game. The builder writes its own file in place of this one. */
export const scripts: [string, Script][] = [];
