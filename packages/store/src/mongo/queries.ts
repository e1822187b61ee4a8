import type { Document } from 'mongodb';
import { storable } from '../columns.ts';
import { type Condition, conditionsOf, EVERYONE, type Query, type Scope, type Where } from '../query.ts';
import { documentId } from './documents.ts';

export function mongoField(field: string): string {
  return field === 'id' ? '_id' : field;
}

/** Matches all of an owner's `_id`s as a range. `0` is the character after `/`. */
export function ownedIds(owner: string): Document {
  const start = documentId({ owner, id: '' });
  return { _id: { $gte: start, $lt: `${start.slice(0, -1)}0` } };
}

function conditionFilter(scope: Scope, condition: Condition): Document {
  if ('anyOf' in condition) {
    const branches = condition.anyOf.map((all) => ({ $and: [{}, ...all.map((one) => conditionFilter(scope, one))] }));
    return branches.length > 0 ? { $or: branches } : { _id: { $in: [] } };
  }
  const { field, operator, operand } = condition;
  if (operator === 'contains')
    return { [field]: { $regex: storable(`${operand}`).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') } };
  if (field === 'owner' && Array.isArray(operand) && operator === 'in')
    return operand.length > 0 ? { $or: operand.map(ownedIds) } : { _id: { $in: [] } };
  if (operand === null) return { [field]: { $exists: operator === 'ne' } };
  // One owner's ids are indexed as part of `_id`.
  const isKey = field === 'id' && scope !== EVERYONE;
  const stored = (scalar: unknown): unknown =>
    isKey ? documentId({ owner: scope, id: `${scalar}` }) : storable(scalar);
  return {
    [isKey ? '_id' : field]: { [`$${operator}`]: Array.isArray(operand) ? operand.map(stored) : stored(operand) },
  };
}

export function filtersOf(scope: Scope, where?: Where): Document[] {
  const owned = scope === EVERYONE ? {} : { owner: storable(scope), ...ownedIds(scope) };
  return [owned, ...conditionsOf(where).map((condition) => conditionFilter(scope, condition))];
}

export function findQuery(scope: Scope, query: Query): { filter: Document; sort: Record<string, 1 | -1> } {
  const { where, orderBy, descending, after } = query;
  const [direction, past] = descending ? ([-1, '$lt'] as const) : ([1, '$gt'] as const);
  const breaksTies = scope !== EVERYONE || !orderBy;
  const filters = filtersOf(scope, where);
  if (orderBy) filters.push({ [orderBy]: { $exists: true } });
  if (after) {
    const pastId = {
      _id: { [past]: documentId({ owner: scope === EVERYONE ? (after.owner ?? '') : scope, id: after.id }) },
    };
    const pastSort = orderBy && { [orderBy]: { [past]: after.sort } };
    if (pastSort && breaksTies) filters.push({ [orderBy]: { [`${past}e`]: after.sort } }, { $or: [pastSort, pastId] });
    else filters.push(pastSort || pastId);
  }
  return {
    filter: { $and: filters },
    sort: { ...(orderBy && { [orderBy]: direction }), ...(breaksTies && { _id: direction }) },
  };
}
