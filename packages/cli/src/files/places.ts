import {
  DEFAULT_COOLDOWN_SECONDS,
  DEFAULT_DWELL_SECONDS,
  DEFAULT_RADIUS_METRES,
  outlineFault,
  type Place,
  type PlaceDraft,
} from '@sojourn/core/geo';
import { knownZone } from '@sojourn/core/time';
import { InputError } from '@sojourn/runtime/errors';
import type { FileOptions } from './options.ts';
import { readAndReport } from './report.ts';

/** The places of any supported file, with the defaults applied. Ids follow the file's order, and sort in it. */
export async function loadPlaces(path: string, options: FileOptions = {}): Promise<Place[]> {
  const drafts: PlaceDraft[] = [];
  let skips = 0;
  for await (const { places, skipped } of readAndReport(path, options, 'places')) {
    for (const place of places) drafts.push(place);
    skips = skipped.length;
  }
  if (drafts.length === 0) {
    if (skips > 0) throw new InputError(`${path}: none of its places can be used.`);
    console.error(`${path}: it holds no places`);
    return [];
  }
  for (const { name, polygon } of drafts) {
    const fault = polygon && outlineFault(polygon);
    if (fault) throw new InputError(`${path}: the polygon of ${JSON.stringify(name)} ${fault.reason}.`);
  }
  const { default: zoneAt } = await import('@photostructure/tz-lookup');
  return drafts.map(({ radius = DEFAULT_RADIUS_METRES, polygon, ...draft }, index) => ({
    ...draft,
    ...(polygon ? { polygon } : { radius }),
    id: `place-${String(index + 1).padStart(6, '0')}`,
    dwell: draft.dwell ?? DEFAULT_DWELL_SECONDS,
    cooldown: draft.cooldown ?? DEFAULT_COOLDOWN_SECONDS,
    mode: draft.mode ?? 'auto',
    timeZone: draft.timeZone ?? knownZone(zoneAt(draft.lat, draft.lon)),
  }));
}
