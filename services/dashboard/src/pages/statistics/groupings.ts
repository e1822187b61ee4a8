import type { Schemas } from '../../api/client.ts';
import { categoryOf } from '../venues/words.ts';
import type { Grouping } from './queries.ts';

type Row = Pick<Schemas['TimeReport']['items'][number], 'key' | 'name'>;

export const GROUPINGS = [
  { value: 'place', label: 'Place' },
  { value: 'tag', label: 'Tag' },
  { value: 'category', label: 'Category' },
] as const;

/** Why a range with visits can have no rows. */
export const NO_ROWS: Record<Grouping, string> = {
  place: 'No time was recorded at a place or venue in this range. A visit counts once it has a length.',
  tag: 'No time in this range has a tag. Tag a place in its editor, or a visit in Timeline.',
  category: 'No time in this range was at a venue with a category, such as a café or a museum.',
};

export function nameOfRow(by: Grouping, { name }: Row): string {
  return (by === 'category' && categoryOf({ category: name })) || name;
}

/** Timeline's filter for the visits of a row. */
export function filterOf(by: Grouping, { key }: Row): Record<string, string> {
  return { [by === 'place' ? 'placeId' : by]: key };
}
