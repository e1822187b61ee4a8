import { checkTemplate } from '@sojourn/destinations/template';
import type { PlaceFields } from '@sojourn/places/fields';

/** A delivery passes over a broken template in silence, so this is the user's one chance to hear of it. */
export async function checkMessage(userId: string, { message }: PlaceFields, field = 'message'): Promise<void> {
  if (message) await checkTemplate(userId, message, field);
}
