/** The time of day, passed in so that a test can set it. Durations come from `performance.now()`, which never jumps. */
export interface Clock {
  now(): number;
}

export const systemClock: Clock = { now: () => Date.now() };
