export type SortValue = string | number;

/**
 * A set of JSON values, each under an owner (a user's id, or `SYSTEM`) and an id. The functions pick what is indexed;
 * null leaves a row out of that index. A new table needs no migration, but a changed index or value does.
 */
export interface Table<T> {
  /** Lower case, with underscores. */
  name: string;
  /** Further orders, beside the id, in which one owner's rows can be listed. Each gives only strings or only numbers. */
  orders?: Record<string, (value: T) => SortValue | null>;
  /** When work on the row is due: `Store.due` finds such rows across all owners. */
  dueAt?: (value: T) => number | null;
  /** Splits the due index, so that a worker can ask for its own share. */
  lane?: (value: T) => SortValue;
  /** When maintenance may remove the row. That lags, so readers check for themselves. */
  expiresAt?: (value: T) => number | null;
  /** Describes running processes only, so a backup leaves it out. */
  transient?: boolean;
}

// biome-ignore lint/suspicious/noExplicitAny: a table both takes and gives its values, so no narrower type covers all.
export type AnyTable = Table<any>;

/** The owner of rows that belong to no user. */
export const SYSTEM = '';

export interface Key {
  owner: string;
  id: string;
}

/** One text for each key, which starts with its owner and a slash. */
export function keyText({ owner, id }: Key): string {
  return `${owner.replaceAll('%', '%25').replaceAll('/', '%2F')}/${id}`;
}

export interface Row<T> extends Key {
  /** Changes with every write, and never comes back. */
  version: number;
  value: T;
}

/** A time as text that sorts as the time does, for ids and orders that join several parts. */
export function sortableTime(time: number): string {
  return String(Math.max(0, Math.floor(time))).padStart(15, '0');
}
