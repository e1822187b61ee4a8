import type { Position } from '@sojourn/core/geo';
import { type JsonObject, textOf } from '../files/values/json.ts';
import { accuracyOf, numberOf } from '../files/values/numbers.ts';
import { encrypt } from './owntracks-encryption.ts';
import type { Reply } from './protocol.ts';

/** The most regions that an iPhone can watch, the user's own included. */
export const REGION_SLOTS = 20;
/** Android identifies a region by its time of creation, `tst`. Ours count up from 2001, before any that a user made. */
const FIRST_SLOT_TST = 1_000_000_000;
const MAX_NAME_CHARACTERS = 60;
const MAX_ID_CHARACTERS = 20;

export interface Region extends Position {
  name: string;
  radius: number;
}

/** The regions that the user made and that the phone watches. */
export function ownRegionIds(regions: JsonObject[]): string[] {
  const isOurs = (tst: number): boolean => tst >= FIRST_SLOT_TST && tst < FIRST_SLOT_TST + REGION_SLOTS;
  return regions
    .filter((region) => !isOurs(numberOf(region.tst) ?? 0) && (accuracyOf(region.rad) || region.uuid))
    .slice(0, REGION_SLOTS)
    .map(({ tst }) => textOf(tst).slice(0, MAX_ID_CHARACTERS));
}

function waypointsOf(region: Region | null, slot: number): JsonObject[] {
  // Older iOS versions identify a region by its name, so the suffix makes ours unique. iOS cuts a name at a colon.
  const name = region ? [...region.name.replaceAll(':', ' ')].slice(0, MAX_NAME_CHARACTERS).join('') : 'Unused';
  const common = {
    _type: 'waypoint',
    desc: `${name} (Sojourn ${slot + 1})`,
    rid: `sojourn-${slot + 1}`,
    tst: FIRST_SLOT_TST + slot,
  };
  if (region) return [{ ...common, lat: region.lat, lon: region.lon, rad: Math.round(region.radius) }];
  // A position off the globe deletes a region on iOS. Android ignores that, so the slot is first blanked for it.
  return [
    { ...common, lat: 0, lon: 0, rad: 0 },
    { ...common, lat: -1000, lon: -1000, rad: 0 },
  ];
}

/** The reply that fills the phone's slots, and empties those that are null. It merges with the user's own regions. */
export function regionsReply(slots: (Region | null)[], encryptionKey: string | undefined): Reply {
  const waypoints = { _type: 'waypoints', waypoints: slots.flatMap(waypointsOf) };
  const commands = [{ _type: 'cmd', action: 'setWaypoints', waypoints }];
  return { status: 200, body: JSON.stringify(encryptionKey ? encrypt(commands, encryptionKey) : commands) };
}
