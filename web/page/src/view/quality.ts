export interface Level {
  /** Drawn pixels per CSS pixel. */
  pixelRatio: number;
  shadowSize: number;
}

const levels: Level[] = [
  { pixelRatio: 2, shadowSize: 4096 },
  { pixelRatio: 1, shadowSize: 2048 },
  { pixelRatio: 0.75, shadowSize: 1024 },
  { pixelRatio: 0.5, shadowSize: 512 },
];

/** Slower than a display held to 30 Hz, which no lower quality would help. */
const slowFrameSeconds = 1 / 27;
const fastFrameSeconds = 1 / 55;
const windowSeconds = 1;
/** A longer gap is a hidden tab, not a slow frame. */
const pauseSeconds = 3;

/** Trades sharpness for frame rate. */
export class Quality {
  private index: number;
  private readonly pinned: boolean;
  private frames: number[] = [];
  private elapsed = 0;
  private fastWindows = 0;
  /** Doubles with each step down, so that the level cannot oscillate. */
  private fastWindowsNeeded = 4;

  /** A setting of "high" or "low" holds the level; any other adapts it. */
  constructor(setting: string | null) {
    this.pinned = setting === "high" || setting === "low";
    this.index = setting === "high" ? 0 : setting === "low" ? levels.length - 1 : 1;
  }

  get level(): Level {
    return levels[this.index] as Level;
  }

  /** Counts a frame, and reports whether the level changed. */
  update(seconds: number): boolean {
    if (this.pinned || seconds > pauseSeconds) return false;
    this.frames.push(seconds);
    this.elapsed += seconds;
    if (this.elapsed < windowSeconds || this.frames.length < 3) return false;
    const median = this.frames.sort((a, b) => a - b)[this.frames.length >> 1] ?? 0;
    this.frames = [];
    this.elapsed = 0;
    this.fastWindows = median < fastFrameSeconds ? this.fastWindows + 1 : 0;
    if (median > slowFrameSeconds && this.index < levels.length - 1) {
      this.index++;
      this.fastWindowsNeeded *= 2;
      return true;
    }
    if (this.fastWindows >= this.fastWindowsNeeded && this.index > 0) {
      this.index--;
      this.fastWindows = 0;
      return true;
    }
    return false;
  }
}
