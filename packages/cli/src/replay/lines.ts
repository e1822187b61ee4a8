import { type Decision, type KeptFix, placeById } from '@sojourn/core/detection';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import type { ReplayEvent, SeenVisit } from '@sojourn/operations';

/** A line of an operator's tool. Its text is made from its JSON, so neither can show more than the other. */
export type Fields = { [name: string]: string | number | boolean | null | undefined | Fields | Fields[] };

export function fixFields(fix: KeptFix, reveal: boolean): Fields {
  const base = { time: isoTime(fix.time), device: fix.device };
  if (fix.private) return { ...base, position: 'withheld' };
  const { lat, lon, accuracy, speed, hint } = fix;
  return { ...base, ...(reveal && { lat, lon }), accuracy, speed, hint };
}

function visitFields(visit: SeenVisit | undefined): Fields | null {
  if (!visit) return null;
  const [arrivedAt, dwellEndedAt, leftAt] = [visit.arrivedAt, visit.dwellEndedAt, visit.leftAt].map(isoTimeOrNull);
  return { action: visit.action, arrivedAt, dwellEndedAt, leftAt };
}

function decisionFields(decision: Decision, place: (id: string) => Fields): Fields {
  const { kind } = decision;
  switch (kind) {
    case 'arrival': {
      const { placeId, arrivedAt, action, weak, late } = decision.visit;
      return { kind, ...place(placeId), arrivedAt: isoTime(arrivedAt), action, weak, late };
    }
    case 'departure':
      return { kind, ...place(decision.placeId), leftAt: isoTime(decision.leftAt), uncertain: decision.uncertain };
    case 'near-miss':
      return {
        kind,
        ...place(decision.nearMiss.placeId),
        reason: decision.nearMiss.reason,
        ...decision.nearMiss.figures,
      };
    case 'clear-stays':
      return { kind, from: isoTime(decision.from), to: isoTime(decision.to) };
    case 'staying':
    case 'stay':
      return { kind, from: isoTime(decision.stay.from), to: isoTime(decision.stay.to) };
    case 'set-aside':
      return { kind, reason: decision.reason };
    default:
      return { kind };
  }
}

export function eventFields(event: ReplayEvent, reveal: boolean): Fields {
  const { userId, sequence, rules } = event;
  const place = (placeId: string): Fields => ({ placeId, place: reveal ? placeById(rules, placeId)?.name : undefined });
  if (event.kind === 'difference') {
    const { placeId, recorded, replayed } = event;
    const change = recorded && replayed ? 'changed' : recorded ? 'lost' : 'new';
    return {
      kind: 'difference',
      userId,
      change,
      ...place(placeId),
      recorded: visitFields(recorded),
      replayed: visitFields(replayed),
    };
  }
  const start = { at: isoTime(event.at), sequence, userId };
  if (event.kind === 'gap') return { kind: 'gap', ...start };
  const decisions = event.decisions.map((decision) => decisionFields(decision, place));
  return { kind: event.fix ? 'fix' : 'wake', ...start, ...(event.fix && fixFields(event.fix, reveal)), decisions };
}

/** Such as `fix at=… device=…`, with anything nested on indented lines below. */
export function fieldsText({ kind, ...fields }: Fields, indent = ''): string {
  const words = [String(kind)];
  const below: string[] = [];
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined || value === null || value === false) continue;
    if (typeof value === 'object') {
      below.push(...[value].flat().map((inner) => fieldsText({ kind: name, ...inner }, `${indent}  `)));
    } else if (value === true) {
      words.push(name);
    } else {
      // A user's text must not be able to start a line or steer the terminal.
      words.push(`${name}=${/^[\w.:+-]+$/.test(`${value}`) ? value : JSON.stringify(value).replace(/\p{Cc}/gu, ' ')}`);
    }
  }
  return [indent + words.join(' '), ...below].join('\n');
}
