import { normaliseName } from '../files/columns.ts';
import { isObject, nameOf } from '../files/values/json.ts';

/** What CSV headers and GeoJSON properties call each field, best first, without case, spaces or punctuation. */
const NAMES = {
  name: 'name names venuename placename title venue place label titel titre titulo nom nombre nome naam',
  category:
    'category categoryname venuecategory primarycategory categories kategorie categorie categoria amenity shop tourism leisure type kind',
  openingHours: 'openinghours hours',
  id: 'id venueid placeid fsqplaceid fsqid',
};

type Field = keyof typeof NAMES;
export type VenueFields = Partial<Record<Field, string>>;

/** For each field, the places in `names` that may hold it, best first. */
export type FieldIndexes = [Field, number[]][];

export function findFields(names: string[]): FieldIndexes {
  const plain = names.map(normaliseName);
  return Object.entries(NAMES).map(([field, known]) => [
    field as Field,
    known.split(' ').flatMap((name) => (plain.includes(name) ? [plain.indexOf(name)] : [])),
  ]);
}

/** Of several names or categories, the one called `primary`, or else the first. */
function textIn(value: unknown): string {
  return nameOf(Array.isArray(value) ? value[0] : isObject(value) ? value.primary : value);
}

export function readFields(indexes: FieldIndexes, cell: (index: number) => unknown): VenueFields {
  const fields: VenueFields = {};
  for (const [field, places] of indexes) {
    for (const index of places) fields[field] ||= textIn(cell(index)) || undefined;
  }
  return fields;
}
