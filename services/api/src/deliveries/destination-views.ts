import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import {
  audienceOf,
  DESTINATION_STATUSES,
  type Destination,
  type DestinationOwner,
  feedUrl,
  isSecretField,
  openSecrets,
  takesEvent,
  withoutHiddenVenues,
} from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';
import { kindName } from './views.ts';

export const settingValue = z.union([z.string(), z.number(), z.boolean()]);

export const destinationSchema = z
  .object({
    id: z.string(),
    kind: kindName,
    name: z.string(),
    createdAt: timeOut,
    status: z.enum(DESTINATION_STATUSES).describe('Anything but `ready` is mended by `POST .../connect`.'),
    problem: z.string().nullable(),
    failing: z
      .object({ since: timeOut, reason: z.string() })
      .nullable()
      .describe('Set from an attempt that did not get through, until one does or the settings change.'),
    account: z.string().nullable().describe('The account that OAuth connected.'),
    sessionId: z.string().nullable().describe('For a browser: the session with which its notifications end.'),
    enabled: z.boolean(),
    sendsCheckins: z.boolean(),
    sendsNotices: z.boolean(),
    sendsVenues: z.boolean(),
    sendsDepartures: z.boolean(),
    markedSeenByOthers: z.boolean(),
    seenByOthers: z.boolean().describe('If so, it gets only `optedInPlaces`, and no venue without a yes.'),
    audience: z.string().describe('Who sees a check-in there, in plain words.'),
    optedInPlaces: z.array(z.string()),
    excludedPlaces: z.array(z.string()),
    venues: z
      .record(z.string(), z.object({ id: z.string(), name: z.string() }))
      .describe("By the id of a place, or of one of the owner's own venues."),
    template: z.string().nullable(),
    dailyCap: z.number(),
    limitedUntil: timeOut.nullable(),
    settings: z
      .record(z.string(), settingValue)
      .describe("Without the secret ones. Of a group's, only its owners see any."),
    storedSecrets: z.array(z.string()).describe('The names of the secret settings that have a value.'),
  })
  .meta({ id: 'Destination' });

export const revealedSchema = destinationSchema
  .extend({
    secret: z.string().optional().describe("A webhook's signing secret. It is shown only this once."),
    feedUrl: z.string().optional().describe("A feed's secret address. It is shown only this once."),
  })
  .meta({ id: 'RevealedDestination' });

export async function destinationJson(
  platform: Pick<Platform, 'store' | 'vault' | 'clock'>,
  owner: DestinationOwner,
  destination: Destination,
): Promise<z.infer<typeof destinationSchema>> {
  const {
    sealed: _,
    sealedFlow: __,
    createdAt,
    limitedUntil = 0,
    failing,
    ...plain
  } = await withoutHiddenVenues(platform.store, owner, destination);
  const { seenByOthers, words } = audienceOf(platform, owner, destination);
  const settings = Object.entries(openSecrets(platform, owner.id, destination).settings);
  const isSecret = ([field]: [string, unknown]): boolean => isSecretField(KINDS[destination.kind], field);
  return {
    ...plain,
    sendsVenues: plain.sendsVenues ?? false,
    sendsDepartures: takesEvent(destination, 'departure'),
    sessionId: plain.sessionId ?? null,
    createdAt: isoTime(createdAt),
    failing: failing ? { ...failing, since: isoTime(failing.since) } : null,
    seenByOthers,
    audience: words,
    limitedUntil: isoTimeOrNull(limitedUntil > platform.clock.now() ? limitedUntil : null),
    settings: Object.fromEntries(settings.filter((entry) => !isSecret(entry))) as Record<string, string>,
    storedSecrets: settings.filter(isSecret).map(([field]) => field),
  };
}

/** For a member who does not manage it. An address or topic can serve as a password, and a fault can quote one. */
export function withoutSettings(shown: z.infer<typeof destinationSchema>): z.infer<typeof destinationSchema> {
  return { ...shown, settings: {}, storedSecrets: [], problem: null, failing: null };
}

export async function revealedJson(
  platform: Pick<Platform, 'store' | 'vault' | 'clock' | 'config'>,
  owner: DestinationOwner,
  { destination, secret }: { destination: Destination; secret: string | undefined },
): Promise<z.infer<typeof revealedSchema>> {
  const isFeed = secret !== undefined && destination.kind === 'icalendar';
  const revealed = isFeed ? { feedUrl: feedUrl(platform, owner.id, destination.id, secret) } : { secret };
  return { ...(await destinationJson(platform, owner, destination)), ...revealed };
}
