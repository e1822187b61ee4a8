import type { User } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import { departureText } from '@sojourn/destinations/news';
import type { DeliveryEvent } from '@sojourn/destinations/port';
import { type MessageFacts, renderMessage } from '@sojourn/destinations/template';
import { countVisitsSoFar, type VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Store } from '@sojourn/store';
import { checkInOf } from './destinations/audience.ts';
import type { Destination } from './tables.ts';

const DEPARTURE_TEMPLATE = 'Left {{ place }}.';
const NOTE_TEMPLATE = '{{ note }}';
const USES_NOTE = /\{\{-?\s*note\b/;

/** The place's template, or else the destination's, or else its kind's. A kind that takes only data gets no text. */
export async function messageFor(
  store: Store,
  user: User,
  visit: VisitRecord,
  destination: Destination,
  event: DeliveryEvent,
  now: number,
): Promise<string> {
  const { defaultTemplate, asText, carriesTime, prefersNote, departuresAreOptional } = KINDS[destination.kind];
  if (!defaultTemplate) return '';
  const marked = (text: string): string => (visit.origin === 'trial' ? `Trial: ${text}` : text);
  if (event === 'departure' && departuresAreOptional)
    return marked(departureText(user.name, checkInOf(user, visit), now));
  const place = await store.get(places, user.id, visit.place.id);
  // Templates tell of an arrival. A calendar's departure only completes that entry, but any other is news of its own.
  const isLeaving = event === 'departure' && !carriesTime;
  const chosen = isLeaving ? DEPARTURE_TEMPLATE : place?.message || destination.template || defaultTemplate;
  const template = prefersNote && visit.note && !USES_NOTE.test(chosen) ? NOTE_TEMPLATE : chosen;
  const facts: MessageFacts = {
    place: visit.place.name,
    name: user.name,
    arrivedAt: visit.arrivedAt,
    timeZone: visit.place.timeZone,
    number: visit.number,
    note: visit.note,
    // Counting costs a round trip of its own.
    visits: template.includes('visits') ? await countVisitsSoFar(store, user.id, visit) : 0,
  };
  // A template that passed when it was saved can still fail on a branch, or say nothing. The check-in matters more.
  const own = await renderMessage(user.id, template, facts, { asText }).catch(() => '');
  return marked(own || (await renderMessage(user.id, defaultTemplate, facts, { asText })));
}
