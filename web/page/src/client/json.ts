// JSON that keeps a game's whole numbers exact. Go's half is internal/encoding/exactjson.

/** Half of a surrogate pair, which no text from Go holds, and then digits. */
const markedBigInt = /^\ud800(-?\d+)$/;

/** Reads JSON from Go, where a whole number that a `number` cannot hold is marked text. */
export function parseExact(text: string): unknown {
  // A reviver is slow, and seldom needed.
  if (!text.includes("\\ud800")) return JSON.parse(text);
  return JSON.parse(text, (_, value: unknown) => {
    const digits = typeof value === "string" ? markedBigInt.exec(value)?.[1] : undefined;
    return digits === undefined ? value : BigInt(digits);
  });
}

/** Writes JSON for Go, which takes any integer as text. */
export function stringifyExact(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? `${part}` : part));
}
