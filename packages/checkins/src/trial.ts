import { runToEnd, simulateHistory } from '@sojourn/core/analysis';
import { makeRules, placeById, sharedPlaceById } from '@sojourn/core/detection';
import { newVisitRecord } from '@sojourn/journal';
import { type Command, unpackFix } from '@sojourn/tracking';
import { recordVisit, type UserContext } from './record-events.ts';

/**
 * Runs an invented walk through the decision from a fresh state, so that the user's real visits, cooldowns and numbers
 * are untouched. The place's hours are lifted and nothing is asked, so that a trial works at any time.
 */
export async function runTrial(context: UserContext, trial: Command & { kind: 'trial' }): Promise<void> {
  const { user, rules, now } = context;
  const place = placeById(rules, trial.placeId) ?? sharedPlaceById(rules, trial.placeId);
  if (!place || place.mode === 'private') return;
  const alone = makeRules([{ ...place, hours: undefined, mode: place.mode === 'log' ? 'log' : 'auto' }], []);
  const arrival = runToEnd(simulateHistory(alone, trial.fixes.map(unpackFix))).find(({ kind }) => kind === 'arrival');
  if (arrival?.kind !== 'arrival') return;
  const visit = newVisitRecord(user.id, { ...arrival.visit, id: trial.id }, place, now);
  await recordVisit(context, { ...visit, origin: 'trial', device: null, leftAt: now });
}
