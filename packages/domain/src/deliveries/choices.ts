import { KINDS } from '@sojourn/destinations/kinds';
import type { Delivery, DeliveryState } from './tables.ts';

export const DELIVERY_ACTIONS = ['approve', 'resend', 'dismiss', 'undo'] as const;
export type DeliveryAction = (typeof DELIVERY_ACTIONS)[number];

const RESENDABLE: DeliveryState[] = ['unknown', 'failed', 'skipped', 'dismissed'];
const DISMISSABLE: DeliveryState[] = ['asking', 'unknown', 'failed', 'reconnect'];
const CANCELLABLE: DeliveryState[] = ['waiting', 'asking', 'reconnect'];

export function mayBePosted({ state, doubtSince }: Delivery): boolean {
  return state === 'sent' || (doubtSince !== undefined && state !== 'undone');
}

export function canBeTakenDown(delivery: Delivery): boolean {
  return delivery.post.event === 'arrival' && mayBePosted(delivery) && 'undo' in KINDS[delivery.destination.kind];
}

/** What the user can do with a delivery now. */
export function actionsOf(delivery: Delivery): DeliveryAction[] {
  const { state, post } = delivery;
  const allowed: Record<DeliveryAction, boolean> = {
    approve: state === 'asking',
    resend: post.checkIn !== undefined && RESENDABLE.includes(state),
    dismiss: DISMISSABLE.includes(state),
    undo: CANCELLABLE.includes(state) || (state !== 'undoing' && canBeTakenDown(delivery)),
  };
  return DELIVERY_ACTIONS.filter((action) => allowed[action]);
}
