import { InputError } from '@sojourn/runtime/errors';
import { cursorAfter, type Field, type Query, type Row, type Store, type Table } from '@sojourn/store';
import { z } from 'zod';

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: z.string().max(1000).optional().describe('The `next` of the page before.'),
});

const position = z.object({ sort: z.union([z.string(), z.number()]), id: z.string() });

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page.') });
}

export function writeCursor(after: z.infer<typeof position>): string {
  return Buffer.from(JSON.stringify(after)).toString('base64url');
}

export function readCursor(cursor: string): z.infer<typeof position> {
  try {
    return position.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new InputError('cursor: must be the "next" of an earlier page', { field: 'cursor' });
  }
}

/** One page of an owner's rows. `isShown` is for a test that no query can make: it reads on until the page is full. */
export async function readPage<T, D extends string>(
  store: Store,
  table: Table<T, D>,
  owner: string,
  { limit, cursor, ...query }: z.infer<typeof pageQuery> & Omit<Query<Field<T, D>>, 'limit' | 'after'>,
  isShown: (value: T) => boolean = () => true,
): Promise<{ items: T[]; next: string | null }> {
  const after = cursor === undefined ? undefined : readCursor(cursor);
  const rows: Row<T>[] = [];
  for await (const found of store.pages(table, owner, { ...query, after, limit: limit + 1 })) {
    rows.push(...found.filter(({ value }) => isShown(value)));
    if (rows.length > limit) break;
  }
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const next = last && position.parse(cursorAfter(table, last, query.orderBy));
  return {
    items: rows.slice(0, limit).map(({ value }) => value),
    next: next ? writeCursor(next) : null,
  };
}
