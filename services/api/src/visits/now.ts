import { venueVisitAt } from '@sojourn/checkins';
import { DWELL_OUTCOMES, dwellOutcome, whereabouts } from '@sojourn/core/analysis';
import { LONGEST_SILENCE_MS, placeById, type Rules } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { getVisit, unstoredStays, visitIdOf } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import { inTransaction, type Platform } from '@sojourn/platform';
import { getTrack, newTrack } from '@sojourn/tracking';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { timeOut } from '../http/schemas.ts';
import { staySchema, withGuesses } from '../journal/stay-views.ts';
import { placeSchema } from '../places/schemas.ts';
import { pauseJson, pauseSchema } from './pause.ts';

const nowSchema = z
  .object({
    time: timeOut.describe('The server’s clock, for counting down.'),
    visit: z
      .object({
        place: placeSchema,
        arrivedAt: timeOut,
        visitId: z.string().nullable().describe('Null where a cooldown, the hours or a manual check-in stopped it.'),
        inGap: z.boolean().describe('The phone has been silent for too long to say that you are still there.'),
      })
      .nullable(),
    dwell: z
      .object({
        place: placeSchema,
        arrivedAt: timeOut,
        endsAt: timeOut,
        decidesAt: timeOut.nullable().describe('When silence would finish it. Null where only another fix can.'),
        outcome: z.enum(DWELL_OUTCOMES).describe('What its end will bring. With `paused`, the visit is only logged.'),
      })
      .nullable(),
    stay: staySchema.nullable().describe('The stay under way, at no place and no confirmed venue.'),
    moving: z.boolean(),
    devices: z.array(
      z.object({
        id: z.string().describe('Of a device or a polled source.'),
        lastFixAt: timeOut,
        position: z
          .object({ lat: z.number(), lon: z.number(), accuracy: z.number() })
          .nullable()
          .describe('Null in or about a private place.'),
        followed: z.boolean().describe('Taken to be with the person.'),
      }),
    ),
    pause: pauseSchema.nullable(),
    lastNumber: z.number().describe('The number of the latest check-in.'),
  })
  .meta({ id: 'Now' });

function atPlace<Stay extends { placeId: string; arrivedAt: number }>(
  rules: Rules,
  stay: Stay | null,
): { stay: Stay; place: Place; arrivedAt: string } | null {
  const place = stay && placeById(rules, stay.placeId);
  return stay && place ? { stay, place, arrivedAt: isoTime(stay.arrivedAt) } : null;
}

/** A check-in at a venue may stand in for the place's own. */
async function visitIdAt(platform: Platform, userId: string, place: Place, key: string, from: number): Promise<string> {
  const id = visitIdOf(userId, key);
  if (await getVisit(platform.store, userId, id)) return id;
  const range = { from, to: platform.clock.now() };
  return (await inTransaction(platform, (transaction) => venueVisitAt(transaction, userId, place, range)))?.id ?? id;
}

export const nowRoutes: Routes = (api, platform) => {
  api.get('/now', {
    config: { costly: true },
    schema: { summary: 'Where Sojourn thinks you are', response: { 200: nowSchema } },
    async handler({ user }) {
      const { store } = platform;
      const [track = newTrack(0), rules] = await Promise.all([getTrack(store, user.id), loadRules(store, user)]);
      const now = platform.clock.now();
      const found = whereabouts(track.state, rules, now);
      const underWay = found.stay ? await unstoredStays(platform, user, track, rules) : [];
      const [stay = null] = await withGuesses(
        platform,
        user,
        underWay.filter(({ isUnderWay }) => isUnderWay),
      );
      const [visit, dwell] = [atPlace(rules, found.visit), atPlace(rules, found.dwell)];
      const inGap = found.devices.some(({ followed, time }) => followed && now - time > LONGEST_SILENCE_MS);
      return {
        time: isoTime(now),
        visit: visit && {
          ...visit,
          inGap,
          visitId:
            visit.stay.id && (await visitIdAt(platform, user.id, visit.place, visit.stay.id, visit.stay.arrivedAt)),
        },
        dwell: dwell && {
          ...dwell,
          endsAt: isoTime(dwell.stay.endsAt),
          decidesAt: isoTimeOrNull(dwell.stay.decidesAt),
          outcome: dwellOutcome(track.state, rules, dwell.stay.placeId, Math.max(now, dwell.stay.endsAt)),
        },
        stay,
        moving: found.moving,
        devices: found.devices.map(({ device, time, position, followed }) => {
          return { id: device, lastFixAt: isoTime(time), position, followed };
        }),
        pause: pauseJson(user, now),
        lastNumber: track.lastNumber,
      };
    },
  });
};
