import { KINDS } from '@sojourn/destinations/kinds';
import type { KindName } from '@sojourn/destinations/port';
import { type Store, SYSTEM } from '@sojourn/store';
import { type Controls, type Delivery, deliveryControls } from './tables.ts';

const ROW = 'controls';

export async function readControls(store: Store): Promise<Controls> {
  return (await store.get(deliveryControls, SYSTEM, ROW)) ?? {};
}

export async function heldKinds(store: Store): Promise<KindName[]> {
  return (await readControls(store)).heldKinds ?? [];
}

/** While a kind is held, everyone's deliveries to it wait. They carry on within a minute of its release. */
export async function holdKind(store: Store, kind: KindName, held: boolean): Promise<void> {
  await store.update(deliveryControls, SYSTEM, ROW, (controls = {}) => {
    const others = controls.heldKinds?.filter((name) => name !== kind) ?? [];
    return { ...controls, heldKinds: held ? [...others, kind] : others };
  });
}

/** Call last in a restore. What is later planned for a visit that began before `restoredAt` is shown as unknown. */
export async function markRestored(store: Store, restoredAt: number): Promise<void> {
  await store.update(deliveryControls, SYSTEM, ROW, (controls) => ({ ...controls, restoredAt }));
}

export function isAlwaysRepeatable({ destination }: Delivery): boolean {
  return KINDS[destination.kind].deduplicatesForMs === Number.POSITIVE_INFINITY;
}

/** A delivery from a backup, as it should be restored: a backup cannot know what was posted after it. */
export function afterRestore(delivery: Delivery): Delivery {
  if (!['waiting', 'asking', 'reconnect'].includes(delivery.state) || isAlwaysRepeatable(delivery)) return delivery;
  return {
    ...delivery,
    state: 'unknown',
    reason: 'Sojourn was restored from a backup, which cannot tell whether this was sent afterwards.',
    dueAt: null,
    lease: undefined,
    attempts: delivery.attempts.map((attempt) => (attempt.endedAt ? attempt : { ...attempt, outcome: 'interrupted' })),
    doubtSince: delivery.doubtSince ?? delivery.post.createdAt,
  };
}
