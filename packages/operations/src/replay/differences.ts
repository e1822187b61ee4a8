import type { Visit } from '@sojourn/core/detection';
import type { LoggedResult } from '@sojourn/tracking';

/** What one side saw of a visit. Its arrival is unknown where that came before the replay's start. */
export interface SeenVisit extends Partial<Pick<Visit, 'arrivedAt' | 'dwellEndedAt' | 'action'>> {
  id: string;
  placeId: string;
  leftAt?: number;
  /** Which of its ends were decided inside the window. */
  inWindow: { arrival?: boolean; departure?: boolean };
}

/** With only one side, the other has no such visit. */
export interface Difference {
  placeId: string;
  recorded?: SeenVisit;
  replayed?: SeenVisit;
}

/** The visits of one side of a comparison. */
export class SeenVisits {
  readonly byId = new Map<string, SeenVisit>();

  add({ kind, ...result }: LoggedResult, inWindow: boolean): void {
    const known = this.byId.get(result.id);
    this.byId.set(result.id, { ...known, ...result, inWindow: { ...known?.inWindow, [kind]: inWindow } });
  }
}

function overlap(a: SeenVisit, b: SeenVisit): boolean {
  const startsInTime = ({ arrivedAt = 0 }: SeenVisit, { leftAt = Infinity }: SeenVisit): boolean => arrivedAt <= leftAt;
  return a.placeId === b.placeId && startsInTime(a, b) && startsInTime(b, a);
}

function differs({ recorded, replayed }: Difference): boolean {
  const decided = (end: 'arrival' | 'departure'): boolean =>
    Boolean(recorded?.inWindow[end] || replayed?.inWindow[end]);
  const changed = (field: keyof SeenVisit): boolean => recorded?.[field] !== replayed?.[field];
  if (decided('arrival') && (changed('arrivedAt') || changed('dwellEndedAt') || changed('action'))) return true;
  return decided('departure') && changed('leftAt');
}

/** Pairs visits by id, or else by place and overlap, as a changed place can move the arrival that an id comes from. */
export function differencesBetween({ byId: before }: SeenVisits, { byId: after }: SeenVisits): Difference[] {
  const unpaired = new Set([...after.values()].filter(({ id }) => !before.has(id)));
  const pairs = [...before.values()].map((recorded): Difference => {
    const replayed = after.get(recorded.id) ?? [...unpaired].find((visit) => overlap(visit, recorded));
    if (replayed) unpaired.delete(replayed);
    return { placeId: recorded.placeId, recorded, replayed };
  });
  return [...pairs, ...[...unpaired].map((replayed) => ({ placeId: replayed.placeId, replayed }))].filter(differs);
}
