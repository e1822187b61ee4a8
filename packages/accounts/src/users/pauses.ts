import type { Pause } from '@sojourn/core/detection';
import type { User } from './tables.ts';

export function currentPause({ pauses }: User, now: number): Pause | undefined {
  return pauses.find(({ from, to }) => from <= now && (to === null || to > now));
}
