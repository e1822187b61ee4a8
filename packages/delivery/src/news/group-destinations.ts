import { KINDS } from '@sojourn/destinations/kinds';
import type { KindName } from '@sojourn/destinations/port';
import { oneLine } from '@sojourn/destinations/template';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { audienceOf, takesEvent } from '../destinations/audience.ts';
import { type DestinationOwner, type GroupOwner, isGroup } from '../destinations/owner.ts';
import { tellMembers } from '../group-notices.ts';
import type { PlanningContext } from '../notices.ts';
import type { Destination } from '../tables.ts';
import type { Subject } from './standing.ts';

/** The rest are public, or are one person's account or browser. */
export const GROUP_KINDS: KindName[] = ['webhook', 'ntfy', 'email', 'icalendar', 'mqtt'];
/** Every event is copied to each. */
export const MOST_GROUP_DESTINATIONS = 20;

const PERSONAL_CHOICES = ['sendsNotices', 'sendsVenues', 'markedSeenByOthers', 'template'] as const;

export function checkGroupChoices(kind: KindName, given: Partial<Destination>): void {
  if (!GROUP_KINDS.includes(kind)) {
    throw new InputError(`kind: for a group, must be one of ${GROUP_KINDS.join(', ')}`, { field: 'kind' });
  }
  const field = PERSONAL_CHOICES.find((choice) => given[choice]);
  if (field) throw new InputError(`${field}: a group's destination cannot have this`, { field });
}

export function refuseOutsiders(platform: Pick<Platform, 'vault'>, group: GroupOwner, destination: Destination): void {
  if (!audienceOf(platform, group, destination).seenByOthers) return;
  if (KINDS[destination.kind].recipient) {
    throw new InputError('to: must be the address with which a member of the group signs in', { field: 'to' });
  }
  throw new InputError("protected: a group's topic must be one that strangers cannot read", { field: 'protected' });
}

/** Makes the caller the one who chose where a group's destination points. It shows them nothing from before they joined. */
export function managedByCaller(owner: DestinationOwner, destination: Destination): Destination {
  if (!isGroup(owner)) return destination;
  if (!owner.manager) throw new ConflictError('You are no longer in this group.');
  const newsSince = Math.max(destination.newsSince ?? destination.createdAt, owner.manager.joinedAt);
  return { ...destination, managerId: owner.manager.id, newsSince };
}

/** Why a group's destination may be sent no news at all, if it may not. */
export function whyShutOut(
  platform: Pick<Platform, 'vault'>,
  group: GroupOwner,
  destination: Destination,
): string | undefined {
  if (!destination.enabled) return 'The destination is switched off.';
  if (!destination.sendsCheckins) return 'This destination no longer takes check-ins.';
  if (!group.manager || group.manager.suspended) return 'Whoever set this destination up is not active in the group.';
  if (audienceOf(platform, group, destination).seenByOthers) return 'Someone outside the group would see it.';
  return undefined;
}

/** Why a group's destination does not get one piece of news, if it does not. */
export function whyPassedOver(
  destination: Destination,
  event: Parameters<typeof takesEvent>[1],
  { placeId, beganAt, isPerson }: Subject,
): string | undefined {
  if (isPerson && destination.kind !== 'webhook') return 'Only a webhook hears of an application’s people.';
  if (!takesEvent(destination, event)) return 'This destination no longer takes this kind of event.';
  if (destination.excludedPlaces.includes(placeId)) return 'This place is excluded from this destination.';
  if (!isPerson && beganAt < (destination.newsSince ?? destination.createdAt))
    return 'It is from before this destination was set up.';
  return undefined;
}

/** Members always know where their news goes. Call it in the transaction of the change. */
export async function announceChange(
  transaction: InTransaction<PlanningContext>,
  owner: DestinationOwner,
  { name, kind }: Destination,
  change: 'added' | 'changed' | 'deleted',
): Promise<void> {
  if (!isGroup(owner)) return;
  const what = `"${oneLine(name)}" (${KINDS[kind].title})`;
  const text = `In "${oneLine(owner.name)}", an owner ${change} a destination for members' arrivals: ${what}.`;
  await tellMembers(transaction, owner.id, { text, except: owner.manager?.id });
}
