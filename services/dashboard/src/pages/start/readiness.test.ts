import { expect, test } from 'vitest';
import { destinationObstacle } from './readiness.ts';

const CAFE = { id: 'cafe', mode: 'auto' };
const WORKING = { status: 'ready', enabled: true, sendsCheckins: true, optedInPlaces: [], excludedPlaces: [] };

test.each([
  [{}, [CAFE], undefined],
  [{}, [], undefined],
  [{ status: 'confirming' }, [CAFE], 'waits for its address to be confirmed'],
  [{ sendsCheckins: false }, [CAFE], 'is switched off for check-ins'],
  [{ excludedPlaces: ['cafe'] }, [CAFE], 'has no place switched on'],
  [{ seenByOthers: true, optedInPlaces: ['cafe'] }, [CAFE], undefined],
  [{ seenByOthers: true, optedInPlaces: ['cafe'] }, [{ ...CAFE, mode: 'log' }], 'has no place switched on'],
])('a destination with %j, among %j: %s', (settings, places, obstacle) => {
  expect(destinationObstacle({ ...WORKING, ...settings }, places)).toBe(obstacle);
});
