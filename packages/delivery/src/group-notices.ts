import { getUser } from '@sojourn/accounts';
import { membersOf } from '@sojourn/groups';
import type { InTransaction } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { deliveryKey } from './keys.ts';
import { addNotice, type PlanningContext, tellChannels } from './notices.ts';
import { deliveries, destinations, type Notice, notices } from './tables.ts';

const NAMELESS = 'Something has changed in one of your groups. Open Sojourn to see what.';

/** Adds a notice about a group, and sends it on the user's channels. Call it in the transaction of the change. */
export async function tellMember(
  transaction: InTransaction<PlanningContext>,
  userId: string,
  notice: Pick<Notice, 'text' | 'groupId' | 'memberId'>,
): Promise<void> {
  const user = await getUser(transaction.store, userId);
  const id = user && (await addNotice(transaction, userId, { ...notice, kind: 'group', key: newId() }));
  if (id)
    await tellChannels(transaction, user, { event: 'notice', variant: id, text: notice.text, nameless: NAMELESS });
}

/** Tells every member but `except`, who made the change. `memberId` is whoever the text names. */
export async function tellMembers(
  transaction: InTransaction<PlanningContext>,
  groupId: string,
  { except, ...notice }: Pick<Notice, 'text' | 'memberId'> & { except?: string },
): Promise<void> {
  const told = (await membersOf(transaction.store, groupId)).filter(({ id }) => id !== except);
  await allFinished(told.map(({ id }) => tellMember(transaction, id, { ...notice, groupId })));
}

/** Removes a user's notices about a group, or only those that name one member, with what their channels were sent. */
export async function forgetGroupNotices(
  store: Store,
  userId: string,
  { until, ...about }: { groupId: string; memberId?: string; until: number },
): Promise<void> {
  const channels = await store.all(destinations, userId);
  for await (const rows of store.pages(notices, userId, { where: { ...about, createdAt: { lte: until } } })) {
    const keys = rows.flatMap(({ id }) => channels.map((channel) => deliveryKey(userId, '', 'notice', channel.id, id)));
    await allFinished(keys.map((key) => store.remove(deliveries, userId, key)));
    await allFinished(rows.map(({ id }) => store.remove(notices, userId, id)));
  }
}
