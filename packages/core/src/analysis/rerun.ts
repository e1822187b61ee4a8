import type { NearMiss } from '../detection/decision.ts';
import type { Edit } from '../detection/edits.ts';
import type { Rules } from '../detection/rules.ts';
import type { TrackState } from '../detection/state.ts';
import type { TimeRange } from '../time/time.ts';
import { EditedSimulation } from './edited-simulation.ts';
import {
  type Evidence,
  type Fate,
  type FoundVisit,
  isSameStay,
  lookUp,
  type StoredVisit,
  type TimeAtPlace,
  timeAt,
} from './evidence.ts';
import type { Steps } from './steps.ts';

export interface Rerun {
  visits: (FoundVisit & { fate: Fate })[];
  nearMisses: NearMiss[];
  /** Each stay that met its dwell, even if it made no visit. One that made a near miss is listed under that one's id. */
  stays: Map<string, TimeAtPlace>;
  /** The stored visits that were taken as they are, and not decided again. */
  given: StoredVisit[];
  state: TrackState;
}

/** The near misses of a place whose stays touch the range. One made on arrival ends with the dwell, but its stay goes on. */
export function missesDuring({ nearMisses, stays }: Rerun, range: TimeAtPlace): NearMiss[] {
  return nearMisses.filter((miss) => isSameStay(miss, range) || isSameStay(stays.get(miss.id) ?? miss, range));
}

/**
 * What the live decision makes of the fixes under these rules. Only the visits that touch `span` are decided afresh:
 * outside it, and wherever the user stepped in, the record says which visits start a cooldown.
 */
export function* rerun(rules: Rules, evidence: Evidence, span: TimeRange): Steps<Rerun> {
  const fixes = evidence.fixes.toSorted((a, b) => a.time - b.time);
  const isEarlier = ({ from, to }: TimeRange): boolean => to < span.from || from < (fixes[0]?.time ?? Infinity);
  const given = evidence.visits.filter((visit) => !visit.isDetected || isEarlier(visit) || visit.from > span.to);
  const edits = given.map((visit) => {
    const { placeId, from, to, coolsUntil } = visit;
    const edit: Edit = {
      kind: 'remembered',
      visits: [[placeId, from, to, to, coolsUntil > Math.max(from, span.from)]],
    };
    return { at: visit.isDetected && isEarlier(visit) ? 0 : visit.madeAt, edit };
  });
  const run = new EditedSimulation(
    rules,
    edits,
    (visit) => lookUp(evidence, visit).coolsUntil ?? (timeAt(visit).to < span.from ? -Infinity : Infinity),
  );
  for (const fix of fixes) {
    yield* run.catchUp(fix.time - 1, fix.received);
    run.simulation.feed({ ...fix, received: fix.time });
    yield;
  }
  yield* run.catchUp(evidence.until, evidence.until);
  run.finish(evidence.until);
  const visits: Rerun['visits'] = [];
  for (const visit of run.visits.values()) {
    visits.push({ ...visit, fate: lookUp(evidence, visit).fate });
    yield;
  }
  return { visits, nearMisses: run.nearMisses, stays: run.stays, given, state: run.simulation.state };
}
