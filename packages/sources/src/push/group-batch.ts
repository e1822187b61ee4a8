import type { Reading } from '@sojourn/core/geo';
import { InputError } from '@sojourn/runtime/errors';
import { JsonSplitter } from '../files/json-splitter.ts';
import { objectOf } from '../files/values/json.ts';
import type { Refusal } from './protocol.ts';
import { readFix } from './script.ts';

export const MAX_GROUP_FIXES = 30_000;
/** Room for that many fixes with long ids, or with indents. */
export const MAX_GROUP_BYTES = 8 * 1024 * 1024;
/** This much is quick to parse whatever it holds, so no single fix may be much longer. */
const CHARACTERS_AT_ONCE = 32 * 1024;
const FIXES_AT_ONCE = 100;

export interface PersonFix {
  /** Its position in the upload. */
  index: number;
  person: string;
  reading: Reading;
}

export interface RefusedFix {
  index: number;
  reason: Refusal | 'no-person' | 'too-many-people';
  person?: string;
}

export interface GroupBatch {
  /** Each person's are together, in order of time. */
  fixes: PersonFix[];
  refused: RefusedFix[];
}

/** The members of the body's list of fixes, as they are parsed. Throws an `InputError` where it is no such body. */
function* membersOf(body: string): Generator<unknown[]> {
  const [parsed, roots]: [unknown[][], unknown[]] = [[], []];
  const splitter = new JsonSplitter(
    {
      streams: (key) => key === 'fixes',
      members(values, key) {
        if (key !== 'fixes') throw new InputError('The body is a bare list.');
        parsed.push(values);
      },
      root(value) {
        if (roots.push(value) > 1) throw new InputError('The body holds several values.');
      },
    },
    CHARACTERS_AT_ONCE,
  );
  for (let at = 0; at < body.length; at += CHARACTERS_AT_ONCE) {
    splitter.write(body.slice(at, at + CHARACTERS_AT_ONCE));
    yield parsed.splice(0).flat();
  }
  splitter.end();
  const { fixes } = objectOf(roots[0]);
  if (!Array.isArray(fixes)) throw new InputError('The body has no list of fixes.');
  // Empty, unless the splitter missed its key, such as for an escape in it.
  yield fixes;
}

/**
 * Reads fixes as a script's are read, each with its `person`. It yields wherever it may be interrupted.
 * `personOf` gives the id for a value, or undefined where that is none.
 */
export function* readGroupBatch(
  body: string,
  personOf: (value: unknown) => string | undefined,
): Generator<void, GroupBatch | 'too-large' | 'unreadable'> {
  const [byPerson, refused]: [Map<string, PersonFix[]>, RefusedFix[]] = [new Map(), []];
  let index = 0;
  try {
    for (const members of membersOf(body)) {
      if (index + members.length > MAX_GROUP_FIXES) return 'too-large';
      for (const member of members) {
        const [person, reading] = [personOf(objectOf(member).person), readFix(member)];
        if (person === undefined) refused.push({ index, reason: 'no-person' });
        else if (typeof reading === 'string') refused.push({ index, reason: reading, person });
        else if (!byPerson.get(person)?.push({ index, person, reading })) {
          byPerson.set(person, [{ index, person, reading }]);
        }
        if (++index % FIXES_AT_ONCE === 0) yield;
      }
      yield;
    }
  } catch (error) {
    if (error instanceof InputError) return 'unreadable';
    throw error;
  }
  const fixes: PersonFix[] = [];
  for (const own of byPerson.values()) {
    if (own.length > 1) own.sort((a, b) => a.reading.time - b.reading.time);
    for (const fix of own) if (fixes.push(fix) % FIXES_AT_ONCE === 0) yield;
  }
  return { fixes, refused };
}
