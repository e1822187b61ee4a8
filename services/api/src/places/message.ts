import { checkTemplate } from '@sojourn/destinations/template';
import type { PlaceFields } from '@sojourn/places';

/** Deliveries silently fall back to the default text when a template fails, so it is validated when it is saved. */
export async function checkMessage(userId: string, { message }: PlaceFields, field = 'message'): Promise<void> {
  if (message) await checkTemplate(userId, message, field);
}
