import { Badge, Button } from '@mantine/core';
import { IconDeviceLaptop, IconDeviceMobile } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { describeBrowser } from '../../format/browser.ts';
import { formatDate, formatRelative } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { notifyFailure } from '../../ui/notify.ts';
import { Panel, Row } from '../../ui/panel.tsx';
import { LoadedRows } from '../../ui/states.tsx';

export const SESSIONS_KEY = ['sessions'];

function SessionRow({ id, current, userAgent, address, signedInAt, lastUsedAt }: Schemas['Session']): ReactNode {
  const end = useAction(() => body(api.DELETE('/api/v1/me/sessions/{id}', { params: { path: { id } } })), {
    refreshes: [SESSIONS_KEY],
  });
  const name = describeBrowser(userAgent ?? '');
  const details = [
    `Signed in ${formatRelative(signedInAt)}`,
    address,
    !current && `last used ${formatDate(lastUsedAt)}`,
  ];
  return (
    <Row
      icon={userAgent?.includes('Mobile') ? IconDeviceMobile : IconDeviceLaptop}
      title={name}
      badges={current && <Badge>This browser</Badge>}
      detail={details.filter(Boolean).join(' · ')}
    >
      {!current && (
        <Button
          variant="default"
          size="xs"
          aria-label={`Sign out ${name}`}
          loading={end.isPending}
          onClick={() => end.mutate(undefined, { onError: notifyFailure })}
        >
          Sign out
        </Button>
      )}
    </Row>
  );
}

export function Sessions(): ReactNode {
  const query = useQuery({ queryKey: SESSIONS_KEY, queryFn: () => body(api.GET('/api/v1/me/sessions')) });
  return (
    <Panel
      title="Where you are signed in"
      description="A browser stays signed in until it has been unused for 30 days."
      actions={
        query.data &&
        query.data.items.length > 1 && (
          <ConfirmButton
            label="Sign out the others"
            title="Sign out every other browser?"
            submit="Sign them out"
            run={() => body(api.DELETE('/api/v1/me/sessions'))}
            refreshes={[SESSIONS_KEY]}
          >
            Your phones keep sending their positions, and API tokens keep working.
          </ConfirmButton>
        )
      }
    >
      <LoadedRows query={query}>{(session) => <SessionRow key={session.id} {...session} />}</LoadedRows>
    </Panel>
  );
}
