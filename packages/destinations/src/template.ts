import { InputError, messageOf } from '@sojourn/runtime/errors';
import { nextSlice } from '@sojourn/runtime/time-slices';

export const MAX_TEMPLATE_CHARACTERS = 2000;
const MAX_MESSAGE_CHARACTERS = 2000;
// Line breaks, other control characters, and the marks that reverse the text after them.
const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu;

export interface MessageFacts {
  place: string;
  /** The user's name. */
  name: string;
  arrivedAt: number;
  timeZone: string;
  number: number | null;
  visits: number;
  note?: string;
}

export const EXAMPLE_FACTS: MessageFacts = {
  place: 'Corner Cafe',
  name: 'You',
  arrivedAt: Date.UTC(2026, 2, 4, 9, 30),
  timeZone: 'UTC',
  number: 12,
  visits: 3,
};

export const TEMPLATE_VARIABLES = {
  place: 'The name of the place',
  time: "The time of arrival in the place's zone, such as 09:30",
  date: 'The day of arrival, such as 4 March 2026',
  number: 'The check-in number',
  visits: 'How many times you have been there, this one included',
  name: 'Your name',
  note: 'Your note on the check-in, if it has one',
};

export function oneLine(text: string): string {
  return text.replace(CONTROLS, ' ').trim();
}

/** Cuts between characters, never inside one. */
export function shortened(text: string, maxCharacters: number): string {
  const characters = [...text.slice(0, maxCharacters * 2 + 1)];
  return characters.length > maxCharacters ? `${characters.slice(0, maxCharacters - 1).join('')}…` : text;
}

/** Throws an `InputError` for `field` where the template is wrong or too costly. */
export async function renderMessage(
  userId: string,
  template: string,
  { place, name, arrivedAt, timeZone, number, visits, note }: MessageFacts,
  { asText = (value) => value, field = 'template' }: { asText?: (value: string) => string; field?: string } = {},
): Promise<string> {
  const { renderTemplate } = await import('./template-engine.ts');
  await nextSlice(userId);
  const arrival = new Date(arrivedAt);
  const variables: Record<keyof typeof TEMPLATE_VARIABLES, unknown> = {
    place: asText(oneLine(place)),
    name: asText(oneLine(name)),
    time: arrival.toLocaleTimeString('en-GB', { timeZone, timeStyle: 'short' }),
    date: arrival.toLocaleDateString('en-GB', { timeZone, dateStyle: 'long' }),
    number,
    visits,
    // In Liquid an empty text is true, and `{% if note %}` should mean that there is one.
    note: note ? asText(oneLine(note)) : null,
  };
  try {
    if (template.length > MAX_TEMPLATE_CHARACTERS) throw new Error(`can have ${MAX_TEMPLATE_CHARACTERS} characters`);
    return shortened(renderTemplate(template, variables).trim(), MAX_MESSAGE_CHARACTERS);
  } catch (error) {
    throw new InputError(`${field}: ${messageOf(error)}`, { field });
  }
}

/** Throws an `InputError` unless the template renders with example values. */
export async function checkTemplate(userId: string, template: string, field: string): Promise<void> {
  await renderMessage(userId, template, EXAMPLE_FACTS, { field });
}
