import type { User } from '@sojourn/accounts/users/tables';
import type { CheckIn } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { audienceOf, whyWithheld } from './destinations/audience.ts';
import { enqueue, newDelivery } from './enqueue.ts';
import { deliveryKey } from './keys.ts';
import { type Destination, destinations } from './tables.ts';

export interface Telling {
  event: 'question' | 'notice';
  /** Each channel is told once for each of these, within a check-in. */
  variant: string;
  text: string;
  link?: string;
  /** Set where `text` or `link` gives a place away. A channel that may not hear of it gets `placeless`, or nothing. */
  about?: { checkIn: CheckIn; placeless?: string };
  asksAbout?: string;
}

/** A destination that needs reconnecting still collects deliveries, which wait for it. */
export function isInUse({ enabled, status }: Destination): boolean {
  return enabled && (status === 'ready' || status === 'reconnect');
}

/** Sends a question or notice to every destination that the user picked for them. Safe to repeat. */
export async function tellChannels(platform: Platform, user: User, telling: Telling): Promise<void> {
  const { event, variant, about, asksAbout } = telling;
  const tell = async (channel: Destination): Promise<void> => {
    const { seenByOthers } = audienceOf(platform, user, channel);
    if (about?.checkIn.trial && seenByOthers) return;
    const withheld = about && whyWithheld(channel, seenByOthers, about.checkIn.place.id);
    const { text, link } = withheld ? { text: about.placeless, link: undefined } : telling;
    if (!text) return;
    const key = deliveryKey(user.id, about?.checkIn.id ?? '', event, channel.id, variant);
    const delivery = newDelivery(key, channel, { event, createdAt: Date.now(), text, link });
    const namedPlaceId = withheld ? undefined : about?.checkIn.place.id;
    await enqueue(platform, user.id, { ...delivery, visitId: about?.checkIn.id ?? null, asksAbout, namedPlaceId });
  };
  const all = await platform.store.all(destinations, user.id);
  await allFinished(all.filter((channel) => channel.sendsNotices && isInUse(channel)).map(tell));
}
