import type { TimeRange } from '@sojourn/core/time';
import { messageOf } from '@sojourn/runtime/errors';

export interface Finding {
  check: string;
  /** A problem stops Sojourn from working. A warning is a risk, or a feature that is off. */
  level: 'ok' | 'warning' | 'problem';
  message: string;
  remedy?: string;
}

export function ok(check: string, message: string): Finding {
  return { check, level: 'ok', message };
}

export function warning(check: string, message: string, remedy: string): Finding {
  return { check, level: 'warning', message, remedy };
}

export function problem(check: string, message: string, remedy: string): Finding {
  return { check, level: 'problem', message, remedy };
}

/** Runs a check. Where it throws, that is its finding. */
export async function attempt(
  check: string,
  remedy: string,
  run: () => Promise<Finding | Finding[]>,
): Promise<Finding[]> {
  try {
    return [await run()].flat();
  } catch (error) {
    return [problem(check, messageOf(error), remedy)];
  }
}

/** Beyond this, a partition's 10 s lease can look lapsed to another machine while it is being renewed. */
const MOST_CLOCK_DRIFT_MS = 2000;

/** Compares our clock with one that was read at some moment of `readDuring`, by ours. */
export function clockFinding(other: string, theirTime: number, readDuring: TimeRange): Finding {
  const driftMs = Math.max(readDuring.from - theirTime, theirTime - readDuring.to, 0);
  if (driftMs <= MOST_CLOCK_DRIFT_MS) return ok('clock', `It agrees with ${other}.`);
  const message = `It differs from that of ${other} by ${Math.round(driftMs / 1000)} s.`;
  return problem('clock', message, 'Run NTP on every machine: leases and timers go by the clock.');
}
