import type { KeptFix } from '@sojourn/core/detection';
import type { Fix, Hint } from '@sojourn/core/geo';
import { HOUR } from '@sojourn/core/time';

/**
 * Some fixes of one device and one hour, as history stores them. `steps` has an entry for each, which ends in a
 * semicolon and counts from the run's first time and position. That is a third the size of JSON, and a fix is added
 * without reading the others.
 */
export type FixRun = [device: string, time: number, received: number, north: number, east: number, steps: string];

/** Most apps send at most seven decimals. */
const UNITS_A_DEGREE = 1e7;

export function hourOf(time: number): number {
  return Math.floor(time / HOUR) * HOUR;
}

function unitsOf(degrees: number): number {
  return Math.round(degrees * UNITS_A_DEGREE);
}

/** Whole units from `first` where that loses nothing, and else the degrees themselves after an equals sign. */
function stepTo(degrees: number, first: number): number | string {
  const units = unitsOf(degrees);
  return units / UNITS_A_DEGREE === degrees ? units - first : `=${degrees}`;
}

function degreesAfter(step: string, first: number): number {
  return step.startsWith('=') ? Number(step.slice(1)) : (first + Number(step)) / UNITS_A_DEGREE;
}

/** What follows the times in a step. A marker of a private place has none of it. */
function positionIn(run: FixRun, { lat, lon, accuracy, speed, written, hint }: Fix): string {
  const rare = written === undefined && hint === undefined ? '' : `,${written ?? ''},${hint ?? ''}`;
  return `,${stepTo(lat, run[3])},${stepTo(lon, run[4])},${accuracy ?? ''},${speed ?? ''}${rare}`;
}

function newRun(fix: KeptFix): FixRun {
  const { lat, lon } = fix.private ? { lat: 0, lon: 0 } : fix;
  return [fix.device, fix.time, fix.received, unitsOf(lat), unitsOf(lon), ''];
}

/** Adds the fix, in place, to the run of its device and hour. */
export function addToRuns(runs: FixRun[], fix: KeptFix): void {
  const hour = hourOf(fix.time);
  let run = runs.findLast((other) => other[0] === fix.device && hourOf(other[1]) === hour);
  if (!run) {
    run = newRun(fix);
    runs.push(run);
  }
  const delayChange = fix.received - fix.time - (run[2] - run[1]);
  run[5] += `${fix.time - run[1]},${delayChange}${fix.private ? '' : positionIn(run, fix)};`;
}

export function fixesOf([device, firstTime, firstReceived, firstNorth, firstEast, steps]: FixRun): KeptFix[] {
  return steps
    .split(';')
    .slice(0, -1)
    .map((step) => {
      const [afterMs, delayChange, north, east, accuracy, speed, written, hint] = step.split(',');
      const time = firstTime + Number(afterMs);
      const received = firstReceived + Number(afterMs) + Number(delayChange);
      if (north === undefined || east === undefined) return { private: true, time, received, device };
      const lat = degreesAfter(north, firstNorth);
      const fix: Fix = { time, received, device, lat, lon: degreesAfter(east, firstEast) };
      if (accuracy) fix.accuracy = Number(accuracy);
      if (speed) fix.speed = Number(speed);
      if (written) fix.written = Number(written);
      if (hint) fix.hint = hint as Hint;
      return fix;
    });
}

/** Rebuilds the runs from the fixes to keep, so that no run's base position is that of a removed fix. */
export function filterRuns(runs: FixRun[], isKept: (fix: KeptFix) => boolean): FixRun[] {
  const kept: FixRun[] = [];
  for (const fix of runs.flatMap(fixesOf)) if (isKept(fix)) addToRuns(kept, fix);
  return kept;
}
