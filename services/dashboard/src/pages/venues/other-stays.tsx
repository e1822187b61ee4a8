import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { formatCount } from '../../format/amounts.ts';
import { focusPage } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { Notice } from '../../ui/notice.tsx';
import { notify, notifyFailure } from '../../ui/notify.ts';
import type { Confirmed } from './confirm-stay.tsx';
import { JOURNAL_KEYS } from './queries.ts';

/** After a confirmation, offers its venue's name to the other stays there. */
export function OtherStays({ visit, close }: { visit: Confirmed; close: () => void }): ReactNode {
  const { place, otherStays } = visit;
  function end(): void {
    close();
    focusPage();
  }
  const { mutate, isPending } = useAction(
    () => body(api.POST('/api/v1/venues/{id}/stays', { params: { path: { id: place.id } } })),
    {
      refreshes: JOURNAL_KEYS,
      onDone({ named }) {
        notify(`Named ${formatCount(named, 'stay')} ${place.name}.`);
        end();
      },
    },
  );
  if (otherStays === 0) return null;
  const them = otherStays === 1 ? 'it' : 'them';
  return (
    <Notice>
      You have {formatCount(otherStays, 'other stay')} there. Naming {them} {place.name} keeps {them} for good, and
      sends nothing.
      <Group gap="xs" mt="xs">
        <Button size="xs" loading={isPending} onClick={() => mutate(undefined, { onError: notifyFailure })}>
          Name {them} too
        </Button>
        <Button size="xs" variant="default" onClick={end}>
          No thanks
        </Button>
      </Group>
    </Notice>
  );
}
