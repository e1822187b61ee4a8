import { Anchor, TextInput } from '@mantine/core';
import { IconKey } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { formatDate } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';
import { ShownOnce } from '../../ui/secret.tsx';
import { Empty, LoadedRows } from '../../ui/states.tsx';

const TOKENS_KEY = ['tokens'];

function NewToken({ close }: { close: () => void }): ReactNode {
  const action = useAction(
    ({ text, optional }: Fields) =>
      body(api.POST('/api/v1/me/tokens', { body: { name: text('name'), password: optional('password') } })),
    { refreshes: [TOKENS_KEY] },
  );
  if (action.data) return <ShownOnce label="Token" value={action.data.token} close={close} />;
  return (
    <DialogForm action={action} submit="Create token" close={close}>
      <TextInput label="Name" description="What will use it." required data-autofocus {...action.field('name')} />
      <ConfirmIdentity {...action.field('password')} />
    </DialogForm>
  );
}

function TokenRow({ id, name, createdAt }: Schemas['ApiToken']): ReactNode {
  return (
    <Row icon={IconKey} title={name} detail={`Created ${formatDate(createdAt)}`}>
      <ConfirmButton
        label="Revoke"
        aria-label={`Revoke ${name}`}
        size="xs"
        title={`Revoke ${name}?`}
        submit="Revoke token"
        run={() => body(api.DELETE('/api/v1/me/tokens/{id}', { params: { path: { id } } }))}
        refreshes={[TOKENS_KEY]}
      >
        Whatever uses it stops working at once.
      </ConfirmButton>
    </Row>
  );
}

export function Tokens(): ReactNode {
  const query = useQuery({ queryKey: TOKENS_KEY, queryFn: () => body(api.GET('/api/v1/me/tokens')) });
  return (
    <Panel
      title="API tokens"
      description={
        <>
          A token lets a script read and change all your data through{' '}
          <Anchor href="/api/v1/reference" inherit>
            the API
          </Anchor>
          .
        </>
      }
      actions={
        <DialogButton variant="filled" label="New token" title="New API token">
          {(close) => <NewToken close={close} />}
        </DialogButton>
      }
    >
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconKey} title="No tokens">
            Phones need none: each gets its own password under Devices.
          </Empty>
        }
      >
        {(token) => <TokenRow key={token.id} {...token} />}
      </LoadedRows>
    </Panel>
  );
}
