import { Simulation } from '@sojourn/core/analysis';
import type { Decision, Rules, SetAsideReason, Stay } from '@sojourn/core/detection';
import { reviseStays, trackOf } from '@sojourn/core/detection';
import type { Fix } from '@sojourn/core/geo';

export interface FoundStay extends Stay {
  /** The fixes end before it does. */
  isUnderWay: boolean;
}

/** The stays in order of time. None is certain before the last fix, as a late one can change it. */
export function findStays(
  rules: Rules,
  batches: Iterable<Fix[]>,
): { stays: FoundStay[]; fixes: number; setAside: Map<SetAsideReason, number> } {
  const simulation = new Simulation(rules);
  const setAside = new Map<SetAsideReason, number>();
  let [found, fixes] = [[] as Stay[], 0];
  const take = (decision: Decision): void => {
    if (decision.kind === 'set-aside') setAside.set(decision.reason, (setAside.get(decision.reason) ?? 0) + 1);
    found = reviseStays(found, decision);
  };
  for (const batch of batches) {
    for (const fix of batch) simulation.feed(fix).forEach(take);
    fixes += batch.length;
  }
  simulation.finish().forEach(take);
  const lastSeenAt = trackOf(simulation.state, simulation.state.followed)?.last?.time;
  return { stays: found.map((stay) => ({ ...stay, isUnderWay: stay.to === lastSeenAt })), fixes, setAside };
}
