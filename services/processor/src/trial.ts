import { makeRules, placeById } from '@sojourn/core/rules';
import { simulateHistory } from '@sojourn/core/simulate';
import { atOnce } from '@sojourn/core/steps';
import { unpackFix } from '@sojourn/domain/history/packed-fix';
import type { Command } from '@sojourn/domain/tracking/inputs';
import type { Track } from '@sojourn/domain/tracking/tables';
import { addVisit, type TrackContext } from '@sojourn/domain/tracking/track';
import { newVisitRecord } from '@sojourn/domain/visits/visits';

/**
 * Runs an invented walk through the decision from a fresh state, so that the user's real visits, cooldowns and numbers
 * are untouched. The place's hours are lifted and nothing is asked, so that a trial works at any time.
 */
export function runTrial(track: Track, trial: Command & { kind: 'trial' }, { user, rules, now }: TrackContext): void {
  const place = placeById(rules, trial.placeId);
  if (!place || place.mode === 'private') return;
  const alone = makeRules([{ ...place, hours: undefined, mode: place.mode === 'log' ? 'log' : 'auto' }], []);
  const arrival = atOnce(simulateHistory(alone, trial.fixes.map(unpackFix))).find(({ kind }) => kind === 'arrival');
  if (arrival?.kind !== 'arrival') return;
  const visit = newVisitRecord(user.id, { ...arrival.visit, id: trial.id }, place, now);
  addVisit(track, { ...visit, origin: 'trial', device: null, leftAt: now }, now);
}
