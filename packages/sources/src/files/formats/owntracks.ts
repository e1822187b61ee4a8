import { InputError } from '@sojourn/runtime/errors';
import { KILOMETRES_AN_HOUR } from '../../push/values.ts';
import type { Findings } from '../findings.ts';
import { LIMITS, TOO_LONG } from '../limits.ts';
import { type JsonObject, listOf, objectOf, textOf } from '../values/json.ts';
import { accuracyOf, speedOf } from '../values/numbers.ts';
import { positionOf } from '../values/positions.ts';

/**
 * Matches the name of a region that Sojourn sent to the phone. Importing it would duplicate the place that it came
 * from.
 */
const SENT_REGION = / \(Sojourn \d+\)$/;

/** One OwnTracks message. Of a configuration, which holds passwords, only the regions are read. */
export function readOwnTracksMessage(message: JsonObject, found: Findings): boolean {
  const type = message._type;
  if (typeof type !== 'string') return false;
  const position = positionOf(message.lat, message.lon);
  if (type === 'location') {
    const fix = found.addFix(position, message.tst);
    if (!fix) return true;
    fix.accuracy = accuracyOf(message.acc);
    fix.speed = speedOf(message.vel, KILOMETRES_AN_HOUR);
    fix.written = found.times.read(message.created_at) || undefined;
    if (message.t === 'p') fix.hint = 'ping';
  } else if (type === 'waypoint' && SENT_REGION.test(textOf(message.desc))) {
    found.skip('a region that Sojourn sent to the phone', 'places');
  } else if (type === 'waypoint') {
    const name = textOf(message.desc);
    // A region with no radius above 0 is one that the phone does not watch.
    const radius = accuracyOf(message.rad);
    found.addPlace(position, { name, radius }, `${name} ${position?.lat} ${position?.lon}`);
  } else if (message.waypoints !== undefined) {
    for (const region of listOf(objectOf(message.waypoints).waypoints ?? message.waypoints)) {
      readOwnTracksMessage({ _type: 'waypoint', ...objectOf(region) }, found);
    }
  } else if (type !== 'configuration') {
    found.skip('an OwnTracks message that is not a location or a region');
  }
  return true;
}

/** The Recorder's .rec: a time, a tag and a message on each line. The message's own time is the one to trust. */
export async function* readRec(text: AsyncIterable<string>, found: Findings): AsyncGenerator<void> {
  let unfinished = '';
  found.index = 0;
  for await (const chunk of text) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) readLine(line, found);
    if (unfinished.length > LIMITS.valueCharacters) throw new InputError(`line ${found.index + 1}: ${TOO_LONG}`);
    yield;
  }
  readLine(unfinished, found);
}

function readLine(line: string, found: Findings): void {
  found.index++;
  if (line.trim() === '') return;
  let message: unknown;
  try {
    message = JSON.parse(line.slice(line.indexOf('{')));
  } catch {
    // The Recorder only appends, so a crash can cut one line short and leave the others valid.
    found.skip('the line holds no whole JSON message');
    return;
  }
  if (!readOwnTracksMessage(objectOf(message), found)) found.skip('not a location or a place');
}
