// Browsers may forbid storage; settings are then not saved.

export function loadSetting(key: string): string | null {
  try {
    return localStorage.getItem(`entrain.${key}`);
  } catch {
    return null;
  }
}

export function saveSetting(key: string, value: string): void {
  try {
    localStorage.setItem(`entrain.${key}`, value);
  } catch {
    // See above.
  }
}
