import type { User } from '@sojourn/accounts';
import { checkInAtStay, nameStaysAtVenue, staysAtVenue } from '@sojourn/checkins';
import type { VisitRecord } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams } from '../http/schemas.ts';
import { note, venueChoice } from './schemas.ts';
import { oneWithDeliveries, visitSchema } from './views.ts';

export const confirmedSchema = visitSchema.extend({
  otherStays: z.number().describe('How many stays `POST /venues/{id}/stays` would name.'),
});

export async function confirmedJson(
  platform: Platform,
  user: User,
  visit: VisitRecord,
): Promise<z.infer<typeof confirmedSchema>> {
  const isNamed = visit.place.kind === 'venue' && visit.status === 'checked-in';
  const others = isNamed ? await staysAtVenue(platform, user, visit.place.id) : [];
  return { ...(await oneWithDeliveries(platform, user.id, visit)), otherStays: others.length };
}

export const stayCheckinRoutes: Routes = (api, platform) => {
  api.post('/stays/:id/checkin', {
    config: { costly: true },
    schema: {
      summary: 'Confirm a stay’s venue, which checks in. A repeat gives the same check-in',
      params: idParams,
      body: z.strictObject({ venue: venueChoice, note }),
      response: { 201: confirmedSchema },
    },
    handler: async ({ user, params, body }) =>
      confirmedJson(platform, user, await checkInAtStay(platform, user, params.id, body)),
  });

  api.post('/venues/:id/stays', {
    config: { costly: true },
    schema: {
      summary: 'Make visits of your other stays at a venue. They get no number, and go nowhere',
      params: idParams,
      response: { 200: z.object({ named: z.number() }) },
    },
    handler: async ({ user, params }) => ({ named: await nameStaysAtVenue(platform, user, params.id) }),
  });
};
