import type { Scalar } from './table.ts';

/** In place of an owner, for a query across all of them. */
export const EVERYONE = Symbol('everyone');

export type Scope = string | typeof EVERYONE;

/** All that are given must hold. */
export interface Comparison {
  gt?: Scalar;
  gte?: Scalar;
  lt?: Scalar;
  lte?: Scalar;
  ne?: Scalar | null;
  in?: readonly Scalar[];
  /** Not in. An empty field matches. */
  nin?: readonly Scalar[];
  /** Matches exactly, so search a column made with `searchText`, for text passed through it too. */
  contains?: string;
}

/** A bare value must be equal. Null matches an empty field, and undefined sets no condition. */
export type Where<Name extends string = string> = {
  [Field in Name]?: Scalar | null | Comparison | (string extends Name ? Where[] : never);
} & { or?: Where<Name>[]; and?: Where<Name>[] };

/** Where a page ended. */
export interface Cursor {
  owner?: string;
  id: string;
  /** The value of `orderBy`. */
  sort?: Scalar;
}

export interface Query<Name extends string = string> {
  where?: Where<Name>;
  /** Leaves out rows in which it is empty. Ties go by id for one owner, and in no order for `EVERYONE`. */
  orderBy?: Name;
  descending?: boolean;
  after?: Cursor;
  limit?: number;
}

export interface DueQuery<Name extends string> {
  /** Inclusive. */
  upTo: number;
  limit: number;
  where?: Where<Name>;
}

export interface Aggregate<Name extends string = string> {
  where?: Where<Name>;
  sum?: Name;
  groupBy?: Name;
}

export interface Total {
  /** The value of `groupBy`. */
  group: Scalar | null;
  count: number;
  sum: number;
}

export type Condition =
  | { field: string; operator: keyof Comparison | 'eq'; operand: Scalar | null | readonly Scalar[] }
  | { anyOf: Condition[][] };

/** The flat form that adapters translate. */
export function conditionsOf({ or, and = [], ...fields }: Where = {}): Condition[] {
  const conditions = Object.entries(fields).flatMap(([field, test]) => {
    const comparison = typeof test === 'object' && test !== null ? test : { eq: test };
    const given = Object.entries(comparison).filter(([, operand]) => operand !== undefined);
    return given.map(([operator, operand]) => ({ field, operator, operand }) as Condition);
  });
  return [...conditions, ...and.flatMap((all) => conditionsOf(all)), ...(or ? [{ anyOf: or.map(conditionsOf) }] : [])];
}
