import { HOUR } from '@sojourn/core/time';
import { type Destination, destinations, type GroupOwner, presenceOf, whyShutOut } from '@sojourn/delivery';
import type { GroupWhereabouts, Whereabouts } from '@sojourn/destinations/port';
import { memberName, membersOf } from '@sojourn/groups';
import type { Platform, StoreAndClock } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';

const KEY_CHARACTERS = 16;
/** A removal is repeated for this long, since an attempt that was under way may announce the device again. */
const GONE_KEPT_MS = HOUR;

async function whereIs(
  platform: StoreAndClock,
  groupId: string,
  userId: string,
  { newsSince, createdAt, excludedPlaces }: Destination,
): Promise<Whereabouts> {
  const here = await presenceOf(platform, { groupId, userId, since: newsSince ?? createdAt });
  return here && !excludedPlaces.includes(here.place.id) ? { ...here, trial: false } : 'away';
}

/** Notes each device before it is announced, so that no crash leaves one behind. Gives those that must go. */
async function recordDevices(
  { store, clock }: StoreAndClock,
  groupId: string,
  destinationId: string,
  keys: string[],
): Promise<string[]> {
  const saved = await store.update(destinations, groupId, destinationId, (found) => {
    const before = found?.memberDevices ?? {};
    const known = Object.entries(before).map(([key, goneAt]) => [key, goneAt ?? clock.now()]);
    const after: typeof before = Object.fromEntries([...known, ...keys.map((key) => [key, null])]);
    const isChanged = Object.keys(after).some((key) => after[key] !== before[key]);
    return found && isChanged ? { ...found, memberDevices: after } : undefined;
  });
  return Object.keys(saved?.memberDevices ?? {}).filter((key) => !keys.includes(key));
}

/** Call once the destination has been told to remove these devices. */
export async function forgetDevices(
  { store, clock }: StoreAndClock,
  groupId: string,
  destinationId: string,
  gone: string[],
): Promise<void> {
  const isDone = (key: string, goneAt: number | null): boolean =>
    gone.includes(key) && goneAt !== null && goneAt < clock.now() - GONE_KEPT_MS;
  await store.update(destinations, groupId, destinationId, (found) => {
    const all = Object.entries(found?.memberDevices ?? {});
    const kept = all.filter(([key, goneAt]) => !isDone(key, goneAt));
    return found && kept.length < all.length ? { ...found, memberDevices: Object.fromEntries(kept) } : undefined;
  });
}

/** Each member's shared place, as the group was told it. A destination that may have no news keeps its devices, and gains none. */
export async function groupWhereabouts(
  platform: StoreAndClock & Pick<Platform, 'vault'>,
  group: GroupOwner,
  destination: Destination,
): Promise<GroupWhereabouts> {
  const groupId = group.id;
  const isShutOut = whyShutOut(platform, group, destination) !== undefined;
  const keyOf = (userId: string): string => derivedId(destination.id, userId).slice(0, KEY_CHARACTERS);
  const all = group.manager ? await membersOf(platform.store, groupId) : [];
  const shown = all.filter(({ id }) => !isShutOut || destination.memberDevices?.[keyOf(id)] === null);
  const members = await Promise.all(
    shown.map(async ({ id }) => ({
      key: keyOf(id),
      id,
      name: await memberName(platform.store, id),
      here: isShutOut ? ('unknown' as const) : await whereIs(platform, groupId, id, destination),
    })),
  );
  const keys = members.map(({ key }) => key);
  return { members, gone: await recordDevices(platform, groupId, destination.id, keys) };
}
