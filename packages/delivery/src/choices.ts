import { KINDS } from '@sojourn/destinations/kinds';
import { type Delivery, type DeliveryState, NEEDING_ATTENTION } from './tables.ts';

export const DELIVERY_ACTIONS = ['approve', 'resend', 'dismiss', 'undo'] as const;
export type DeliveryAction = (typeof DELIVERY_ACTIONS)[number];

const RESENDABLE: DeliveryState[] = ['unknown', 'failed', 'skipped', 'dismissed'];
const CANCELLABLE: DeliveryState[] = ['waiting', 'asking', 'reconnect'];

export function mayBePosted({ state, doubtSince, receipt }: Delivery): boolean {
  return state !== 'undone' && (receipt !== undefined || doubtSince !== undefined);
}

export function canBeTakenDown(delivery: Delivery): boolean {
  return delivery.post.event === 'arrival' && mayBePosted(delivery) && 'undo' in KINDS[delivery.destination.kind];
}

/** What the user can do with a delivery now. */
export function actionsOf(delivery: Delivery): DeliveryAction[] {
  const { state, post, receipt } = delivery;
  const allowed: Record<DeliveryAction, boolean> = {
    approve: state === 'asking',
    resend: (post.checkIn ?? post.news) !== undefined && !receipt && RESENDABLE.includes(state),
    dismiss: NEEDING_ATTENTION.includes(state),
    undo: CANCELLABLE.includes(state) || (state !== 'undoing' && canBeTakenDown(delivery)),
  };
  return DELIVERY_ACTIONS.filter((action) => allowed[action]);
}
