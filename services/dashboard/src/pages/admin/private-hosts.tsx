import { IconHomeLink } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { Empty, LoadedRows } from '../../ui/states.tsx';

const KEY = ['admin-private-hosts'];

export function PrivateHosts(): ReactNode {
  const query = useQuery({ queryKey: KEY, queryFn: () => body(api.GET('/api/v1/admin/private-hosts')) });
  return (
    <Panel
      title="Private hosts"
      description="Each is open only to the administrator who allowed it. Those that the operator has opened to everyone are not listed."
    >
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconHomeLink} title="None allowed">
            When your tracker or destination is refused as private, you can allow it from that message.
          </Empty>
        }
      >
        {({ host, userId, email }) => (
          <Row key={`${userId} ${host}`} icon={IconHomeLink} title={host} detail={`For ${email}`}>
            <ConfirmButton
              size="xs"
              label="Withdraw"
              aria-label={`Withdraw ${host} from ${email}`}
              title={`Withdraw ${host}?`}
              submit="Withdraw it"
              refreshes={[KEY]}
              run={() =>
                body(api.DELETE('/api/v1/admin/private-hosts/{userId}/{host}', { params: { path: { userId, host } } }))
              }
            >
              The trackers and destinations of {email} can then no longer reach it.
            </ConfirmButton>
          </Row>
        )}
      </LoadedRows>
    </Panel>
  );
}
