import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';

/** Rows can be this far out of order without it meaning that the clocks went back. */
const JITTER_MS = 2 * MINUTE;

/** Milliseconds ahead of UTC at an instant. */
type OffsetAt = (time: number) => number;

/** Reads `Z`, `UTC`, `+02:00`, `-0700` and `GMT+2`. */
function fixedOffsetOf(text: string): number | undefined {
  const match = /^(?:z|utc?|gmt|(?:utc|gmt)? ?([+−-])([01]?\d)(?::?([0-5]\d))?(?::(\d\d))?)$/i.exec(text);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  return (sign === '+' ? 1 : -1) * (+hours * HOUR + +minutes * MINUTE + +seconds * SECOND);
}

/** The IANA name in its usual spelling. Abbreviations are refused: IST and CST each name several zones. */
export function zoneNameOf(text: string): string | undefined {
  if (!text.includes('/')) return /^(utc|gmt)$/i.test(text) ? 'UTC' : undefined;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: text }).resolvedOptions();
    return timeZone.toLowerCase() === text.toLowerCase() ? timeZone : text;
  } catch {
    return undefined;
  }
}

/** Turns wall-clock times into instants, asking the slow zone database about each day only once. */
export class Zone {
  readonly #offsetAt: OffsetAt;
  #day = Number.NaN;
  #offsets = [0, 0];

  static named(text: string): Zone | undefined {
    const fixed = fixedOffsetOf(text);
    if (fixed !== undefined) return new Zone(() => fixed);
    if (!zoneNameOf(text)) return undefined;
    const format = new Intl.DateTimeFormat('en', { timeZone: text, timeZoneName: 'longOffset' });
    return new Zone((time) => fixedOffsetOf(format.format(time).split(' ').at(-1) ?? '') ?? Number.NaN);
  }

  private constructor(offsetAt: OffsetAt) {
    this.#offsetAt = offsetAt;
  }

  /** The instants that a wall-clock time can be, earliest first: two in the hour that comes twice, and else one. */
  instantsOf(wallClock: number): number[] {
    const day = wallClock - (wallClock % DAY);
    if (day !== this.#day) this.#offsets = [this.#offsetAt(day - DAY), this.#offsetAt(day + 2 * DAY)];
    this.#day = day;
    const [before = 0, after = 0] = this.#offsets;
    if (before === after) return [wallClock - before];
    const real = [wallClock - before, wallClock - after].filter((time) => time + this.#offsetAt(time) === wallClock);
    return real.length > 0 ? real : [wallClock - before];
  }
}

/**
 * Follows one column of local times. When clocks go back an hour repeats, and the order of the rows shows which is
 * meant.
 */
export class Series {
  #isDescending: boolean;
  #previous: number | undefined;
  #wasCertain = false;

  constructor(isDescending: boolean) {
    this.#isDescending = isDescending;
  }

  next(instants: number[]): number {
    const [first = Number.NaN, second = first] = instants;
    const previous = this.#previous;
    if (previous !== undefined && this.#wasCertain && first !== previous) this.#isDescending = first < previous;
    const [near, far] = this.#isDescending ? [second, first] : [first, second];
    const stepsBack = previous !== undefined && (this.#isDescending ? near - previous : previous - near) > JITTER_MS;
    this.#previous = stepsBack ? far : near;
    this.#wasCertain = first === second;
    return this.#previous;
  }
}
