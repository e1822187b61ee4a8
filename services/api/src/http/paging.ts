import { InputError } from '@sojourn/runtime/errors';
import type { ListQuery } from '@sojourn/store/port';
import { positionOf, type Store } from '@sojourn/store/store';
import type { Table } from '@sojourn/store/table';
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

function readCursor(cursor: string): z.infer<typeof position> {
  try {
    return position.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new InputError('cursor: must be the "next" of an earlier page', { field: 'cursor' });
  }
}

/** One page of an owner's rows. With `matches`, it reads on until the page is full. */
export async function readPage<T>(
  store: Store,
  table: Table<T>,
  owner: string,
  { limit, cursor, ...range }: z.infer<typeof pageQuery> & Omit<ListQuery, 'limit' | 'after'>,
  matches: (value: T) => boolean = () => true,
): Promise<{ items: T[]; next: string | null }> {
  const items: T[] = [];
  let last: z.infer<typeof position> | undefined;
  const after = cursor === undefined ? undefined : readCursor(cursor);
  for await (const rows of store.pages(table, owner, { ...range, after, limit: limit + 1 })) {
    for (const row of rows.filter(({ value }) => matches(value))) {
      if (items.length === limit) return { items, next: Buffer.from(JSON.stringify(last)).toString('base64url') };
      items.push(row.value);
      last = positionOf(table, row, range.order);
    }
  }
  return { items, next: null };
}
