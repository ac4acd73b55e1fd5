// What the page knows of the Go code.

export type Team = 0 | 1;
export type Score = [number, number];

export interface Football {
  shared: { board: { Score: Score; Played: number; Phase: number; Paused: number } };
  perBody: { car: { Spent: number; Boosting: boolean } };
  events: { goal: { Team: Team; Score: Score }; result: { Score: Score } };
  input: { Throttle: number; Steer: number; Jump: boolean; Boost: boolean };
}

export const kickOff = 0;
export const teams = [
  { name: "Blue", color: "#2f8bff" },
  { name: "Orange", color: "#ff8a24" },
] as const;

/** In seconds. */
export const matchTime = 180;
export const countdownTime = 3;

/** In metres. */
export const halfWidth = 28;
export const halfLength = 40;
export const rampRadius = 4.5;
export const goal = { halfWidth: 8, height: 6, depth: 6 };
export const ballRadius = 1.4;
