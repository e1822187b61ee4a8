import type { z } from 'zod';

type Issue = z.core.$ZodRawIssue;

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'an object',
  record: 'an object',
};

/** What a limit counts, by the kind of value or else by the field's name. */
const UNITS = new Map([
  ['string', 'character'],
  ['array', 'item'],
  ['radius', 'metre'],
  ['within', 'metre'],
  ['dwell', 'second'],
  ['cooldown', 'second'],
  ['interval', 'second'],
  ['days', 'day'],
]);

function outOfRange({ path }: Issue, origin: string, bound: string, limit: number | bigint): string {
  const isLength = UNITS.has(origin);
  const unit = UNITS.get(isLength ? origin : String(path?.at(-1)));
  const amount = `${limit.toLocaleString('en')}${unit ? ` ${unit}${limit === 1 ? '' : 's'}` : ''}`;
  return `must ${isLength ? 'have' : 'be'} ${bound} ${amount}`;
}

function oneOf(values: unknown[]): string {
  return `must be ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(values.map((value) => JSON.stringify(value)))}`;
}

/** What is wrong with a value, in words that follow its field's name. A schema's own message comes before these. */
export function validationMessage(issue: Issue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'must be given' : `must be ${TYPES[issue.expected] ?? 'of another type'}`;
    case 'too_big':
      return outOfRange(issue, issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'too_small':
      if (UNITS.has(issue.origin) && issue.minimum === 1) return 'must not be empty';
      return outOfRange(issue, issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_union':
      return Array.isArray(issue.options) ? oneOf(issue.options) : 'must be of another type';
    case 'unrecognized_keys':
      return 'is not a known field';
    default:
      return 'is not in the right form';
  }
}
