import type { Schemas } from '../../api/client.ts';

type Delivery = Schemas['Delivery'];

export const STATES: Record<Delivery['state'], { label: string; color: string }> = {
  waiting: { label: 'Sending', color: 'gray' },
  asking: { label: 'Needs your yes', color: 'amber' },
  sent: { label: 'Sent', color: 'sea' },
  offered: { label: 'Offered', color: 'sea' },
  skipped: { label: 'Skipped', color: 'gray' },
  unknown: { label: 'Unknown', color: 'amber' },
  failed: { label: 'Failed', color: 'red' },
  reconnect: { label: 'Needs reconnecting', color: 'red' },
  undoing: { label: 'Take-down pending', color: 'amber' },
  undone: { label: 'Undone', color: 'gray' },
  dismissed: { label: 'Dismissed', color: 'gray' },
};

export const EVENTS: Record<Delivery['event'], string> = {
  arrival: 'Arrival',
  departure: 'Departure',
  missed: 'Missed arrival',
  correction: 'Correction',
  question: 'Question',
  notice: 'Notice',
  test: 'Test',
  confirmation: 'Request to confirm',
};

export const STEPS: Record<Schemas['Attempt']['step'], string> = {
  send: 'Sending',
  'read-back': 'Looking for the post',
  undo: 'Taking down',
};

export const OUTCOMES: Record<Schemas['Attempt']['outcome'], string> = {
  running: 'under way',
  done: 'done',
  absent: 'it is not there',
  skipped: 'skipped',
  interrupted: 'interrupted',
  'not-sent': 'it did not get through',
  'rate-limited': 'asked to wait',
  expired: 'access had expired',
  revoked: 'access was refused',
  refused: 'refused',
  unknown: 'no clear answer',
};

const SOON_MS = 10_000;

/** How often to refetch deliveries: quickly only while one is about to change. */
export function deliveryPollMs(deliveries: Delivery[] = []): number {
  const isUnderWay = ({ state, nextAttemptAt }: Delivery): boolean =>
    (state === 'waiting' || state === 'undoing') &&
    (!nextAttemptAt || Date.parse(nextAttemptAt) < Date.now() + SOON_MS);
  return deliveries.some(isUnderWay) ? 1000 : SOON_MS;
}
