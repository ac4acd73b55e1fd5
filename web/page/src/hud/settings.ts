// Browsers may forbid storage; the page then only forgets.

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`entrain.${key}`);
  } catch {
    return null;
  }
}

export function remember(key: string, value: string): void {
  try {
    localStorage.setItem(`entrain.${key}`, value);
  } catch {
    // See above.
  }
}
