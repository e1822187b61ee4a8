import { places } from '@sojourn/places';
import { type Store, searchText, tagKeys, type Where } from '@sojourn/store';
import { ownVenues } from '@sojourn/venues';
import type { VisitField } from './tables.ts';

/** A longer search is taken for a quotation, which bounds the size of its query. */
const MOST_WORDS = 8;

/** What must all be found, in any order. */
export function searchTerms(search = ''): string[] {
  const text = searchText(search);
  const words = [...new Set(text.split(/[\s,]+/).filter(Boolean))];
  return words.length > MOST_WORDS ? [text] : words;
}

function ownOrAt(own: Where<VisitField>, visited: { id: string }[]): Where<VisitField> {
  return visited.length === 0 ? own : { or: [own, { placeId: { in: visited.map(({ id }) => id) } }] };
}

/** A visit holds the name that its place had at the time, and none of its tags, so those are looked up first. */
export async function visitsFound(store: Store, userId: string, search?: string): Promise<Where<VisitField>> {
  const terms = searchTerms(search);
  if (terms.length === 0) return {};
  const found = await Promise.all([
    store.values(places, userId, { where: { or: terms.map((contains) => ({ searchText: { contains } })) } }),
    store.values(ownVenues, userId, { where: { or: terms.map((contains) => ({ tagKeys: { contains } })) } }),
  ]);
  const texts = found.flat().map(({ id, name, tags = [] }) => ({ id, text: searchText([name, ...tags].join('\n')) }));
  return {
    and: terms.map((contains) =>
      ownOrAt(
        { searchText: { contains } },
        texts.filter(({ text }) => text.includes(contains)),
      ),
    ),
  };
}

/** The visits that have the tag, or whose place or venue has. */
export async function visitsTagged(store: Store, userId: string, tag?: string): Promise<Where<VisitField>> {
  if (tag === undefined) return {};
  const where = { tagKeys: { contains: tagKeys([tag]) ?? '' } };
  const tagged = await Promise.all([
    store.values(places, userId, { where }),
    store.values(ownVenues, userId, { where }),
  ]);
  return ownOrAt(where, tagged.flat());
}
