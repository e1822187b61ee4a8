import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { body, type Schemas } from '../../api/client.ts';
import { DELIVERIES_KEY } from '../../api/keys.ts';
import { formatDateTime } from '../../format/time.ts';
import type { Destination } from '../places/audience.tsx';
import { deliveryPollMs } from './delivery-words.ts';
import { useScope } from './scope.ts';

function mailWords({ state, reason, attempts, createdAt }: Schemas['Delivery']): string {
  if (state === 'sent') {
    return `A mail with the link went out on ${formatDateTime(attempts.at(-1)?.endedAt ?? createdAt)}. A link lasts 3 days.`;
  }
  if (state === 'waiting' && !reason) return 'The mail with the link is being sent.';
  if (state === 'waiting') return `The mail has not gone out yet, and Sojourn will try again. ${reason}`;
  const isInDoubt = attempts.some(({ outcome }) => outcome === 'unknown' || outcome === 'interrupted');
  return `The mail ${isInDoubt ? 'may not have gone' : 'did not go'} out. ${reason ?? ''}`;
}

/** What became of the latest request to confirm. Nothing else is planned meanwhile, so it is among the newest. */
export function ConfirmationMail({ id, problem }: Destination): ReactNode {
  const { api } = useScope();
  const { data } = useQuery({
    queryKey: [...DELIVERIES_KEY, 'newest', id],
    queryFn: () => body(api.GET('/api/v1/deliveries', { params: { query: { destinationId: id, limit: 5 } } })),
    refetchInterval: ({ state }) => deliveryPollMs(state.data?.items),
  });
  const mail = data?.items.find(({ event }) => event === 'confirmation');
  // A problem beside a mail that went, such as unsubscribing, is the later news.
  const news = !mail || (problem && mail.state === 'sent') ? problem : mailWords(mail);
  return `No check-in is sent until the recipient confirms. ${news ?? ''}`;
}
