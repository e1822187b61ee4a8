import type { Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import type { FileVenue, Findings } from '../findings.ts';
import { LIMITS } from '../limits.ts';
import { isObject, type JsonObject, objectOf } from '../values/json.ts';
import { numberOf } from '../values/numbers.ts';
import { googleVenue, locate } from './google-timeline.ts';

interface Segment extends TimeRange {
  index: number;
  isCorrection: boolean;
  /** Above 0 for a visit inside another. */
  level: number;
  /** One for a visit, and two for a journey. */
  positions: (Position | undefined)[];
  venue: FileVenue;
}

/**
 * A correction replaces a segment that it mostly overlaps, so moving the border between two segments replaces only one.
 */
function replaces(correction: Segment, other: Segment): boolean {
  if (correction.level !== other.level || (other.isCorrection && other.index >= correction.index)) return false;
  const shared = Math.min(correction.to, other.to) - Math.max(correction.from, other.from);
  return shared > Math.min(correction.to - correction.from, other.to - other.from) / 2;
}

/**
 * The visits and journeys of Takeout's Timeline Edits.json. They are buffered to the end, as a later record may correct
 * any.
 */
export class EditedSegments {
  readonly #found: Findings;
  readonly #segments: Segment[] = [];
  #unit = '';

  constructor(found: Findings) {
    this.#found = found;
  }

  /** Returns whether the record was such a segment. */
  take(record: JsonObject): boolean {
    const edit = record.userEditedSemanticSegment ?? record.inferredSemanticSegment;
    if (!isObject(edit)) return false;
    const found = this.#found;
    const { visit, activity } = { ...edit, ...objectOf(edit.segment) };
    const { topCandidate, hierarchyLevel } = objectOf(visit);
    const { start, end } = objectOf(activity);
    this.#unit = found.unit;
    const count = this.#segments.push({
      index: found.index,
      from: found.times.read(edit.startTime) ?? Number.NaN,
      to: found.times.read(edit.endTime, undefined, 'end') ?? Number.NaN,
      isCorrection: edit === record.userEditedSemanticSegment,
      level: numberOf(hierarchyLevel) ?? 0,
      positions: (visit ? [objectOf(topCandidate).placeLocation] : [start, end]).map(locate),
      venue: googleVenue(topCandidate),
    });
    if (count <= LIMITS.editedSegments) return true;
    throw found.refusal(
      `there are more visits and journeys than the limit of ${LIMITS.editedSegments.toLocaleString('en')}.`,
    );
  }

  end(): void {
    const found = this.#found;
    const corrections = this.#segments.filter(({ isCorrection }) => isCorrection);
    for (const segment of this.#segments) {
      const { index, from, to, positions, venue } = segment;
      Object.assign(found, { unit: this.#unit, index });
      if (corrections.some((correction) => replaces(correction, segment))) {
        found.skip('a visit or journey that was corrected later', 'fixes');
      } else if (positions.length === 1) {
        found.addStay(positions[0], from, to, { venue });
      } else {
        found.addFix(positions[0], from);
        found.addFix(positions[1], to);
      }
    }
  }
}
