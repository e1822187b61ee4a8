import { Alert, Button, Checkbox, Fieldset, Group, SimpleGrid, Stack, Switch, Text, TextInput } from '@mantine/core';
import { queryOptions, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { changedFields } from '../../api/changes.ts';
import { api, body, type Schemas } from '../../api/client.ts';
import { queryClient } from '../../api/query-client.ts';
import { useMe } from '../../api/session.ts';
import { formatCount } from '../../format/amounts.ts';
import { isForGood } from '../../format/period.ts';
import { formatDateTime } from '../../format/time.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { ConfirmIdentity } from '../../ui/password-fields.tsx';
import { Secret } from '../../ui/secret.tsx';
import { Loaded } from '../../ui/states.tsx';
import { WHOLE_NUMBER } from '../../ui/whole-number.ts';

const USERS_KEY = ['admin-users'];
export const USER_LIST_KEY = [...USERS_KEY, 'list'];

type User = Schemas['UserDetails'];

interface Step {
  user: User;
  close: () => void;
}

const CAPS: [keyof User['caps'], label: string][] = [
  ['places', 'Places'],
  ['devices', 'Devices'],
  ['destinations', 'Destinations'],
  ['historyDays', 'Days of history'],
];

function userQuery(id: string) {
  return queryOptions({
    queryKey: [...USERS_KEY, id],
    queryFn: () => body(api.GET('/api/v1/admin/users/{id}', { params: { path: { id } } })),
    // The form keeps its initial values, so it must never be given a cached user.
    gcTime: 0,
  });
}

function Standing({ user, close, children }: Step & { children: ReactNode }): ReactNode {
  const isSelf = useMe().id === user.id;
  const whose = isSelf ? 'your' : 'their';
  const [opened] = useState(user);
  // Null stands for the default.
  const [caps, setCaps] = useState<Record<keyof User['caps'], number | null>>(opened.caps);
  const capChanges = changedFields<typeof caps>(opened.caps, caps);
  const mostDays = caps.historyDays ?? user.defaultCaps.historyDays;
  const shortensHistoryOf = ({ historyDays }: User): boolean =>
    'historyDays' in capChanges && mostDays < historyDays && !(caps.historyDays === null && isForGood(historyDays));
  const erases = shortensHistoryOf(user);
  const action = useAction(
    async ({ optional }: Fields) => {
      if (!erases && shortensHistoryOf(await queryClient.fetchQuery(userQuery(user.id))))
        throw new Error('Nothing was saved: this account now keeps more history than when the form was opened.');
      const standing = changedFields<Pick<User, 'role' | 'suspended'>>(opened, {
        role: optional('admin') ? 'admin' : 'user',
        suspended: Boolean(optional('suspended')),
      });
      return body(
        api.PATCH('/api/v1/admin/users/{id}', {
          params: { path: { id: user.id } },
          body: { caps: capChanges, ...(!isSelf && standing) },
        }),
      );
    },
    { refreshes: [USERS_KEY], says: 'Saved.', onDone: close },
  );
  return (
    <DialogForm action={action} submit={erases ? 'Save and erase' : 'Save'} danger={erases} close={close}>
      <Text size="sm" c="dimmed">
        Has {formatCount(user.stored.places, 'place')} and {formatCount(user.stored.visits, 'visit')}, and keeps{' '}
        {formatCount(user.historyDays, 'day')} of history.
      </Text>
      {!isSelf && (
        <>
          <Switch name="admin" label="Administrator" defaultChecked={opened.role === 'admin'} />
          <Switch
            name="suspended"
            label="Suspended"
            description="Nothing is collected or delivered, and they cannot sign in."
            defaultChecked={opened.suspended}
          />
        </>
      )}
      <Fieldset legend="The most they may store" miw={0}>
        <SimpleGrid type="container" cols={{ base: 1, '14rem': 2 }} spacing="sm">
          {CAPS.map(([cap, label]) => (
            <TextInput
              key={cap}
              label={label}
              {...WHOLE_NUMBER}
              placeholder={`Default: ${user.defaultCaps[cap]}`}
              defaultValue={caps[cap] ?? ''}
              onChange={({ target }) => setCaps({ ...caps, [cap]: target.value ? Number(target.value) : null })}
              {...action.field(`caps.${cap}`)}
            />
          ))}
        </SimpleGrid>
        <Text size="xs" c="dimmed" mt="xs">
          History can also be kept for good, unless you have set its days.
        </Text>
      </Fieldset>
      {erases && (
        <Alert color="red">
          This erases{' '}
          {mostDays === 0 ? `all ${whose} positions` : `${whose} positions older than ${formatCount(mostDays, 'day')}`},
          for good. Unnamed stays go with them, unless a journal is kept.
        </Alert>
      )}
      {!isSelf && children}
    </DialogForm>
  );
}

function ResetLink({ user, close }: Step): ReactNode {
  const action = useAction(({ optional }: Fields) =>
    body(
      api.POST('/api/v1/admin/users/{id}/reset-link', {
        params: { path: { id: user.id } },
        body: { clearTwoFactor: Boolean(optional('clearTwoFactor')), password: optional('password') },
      }),
    ),
  );
  if (action.data) {
    return (
      <Stack>
        <Secret
          label="Reset link"
          value={action.data.link}
          description={`It works once, until ${formatDateTime(action.data.expiresAt)}.`}
        />
        <Button onClick={close}>Done</Button>
      </Stack>
    );
  }
  return (
    <DialogForm action={action} submit="Make link" close={close}>
      <Text size="sm">Whoever has the link can set this account's password. That you made one is logged.</Text>
      {user.signIn.twoFactor && <Checkbox name="clearTwoFactor" label="Also turn off their two-factor codes" />}
      <ConfirmIdentity {...action.field('password')} />
    </DialogForm>
  );
}

function Delete({ user, close }: Step): ReactNode {
  const action = useAction(
    ({ optional }: Fields) =>
      body(
        api.DELETE('/api/v1/admin/users/{id}', {
          params: { path: { id: user.id } },
          body: { password: optional('password') },
        }),
      ),
    { refreshes: [USER_LIST_KEY], says: `Deleted ${user.email}.`, onDone: close },
  );
  return (
    <DialogForm action={action} submit="Delete for good" danger close={close}>
      <Text size="sm">This deletes the account and all its data. It cannot be undone.</Text>
      {user.role === 'admin' && <Text size="sm">The invitations that they made are withdrawn.</Text>}
      <ConfirmIdentity always {...action.field('password')} />
    </DialogForm>
  );
}

export function ManageUser({ id, close }: { id: string; close: () => void }): ReactNode {
  const [step, setStep] = useState<'reset' | 'delete'>();
  const query = useQuery(userQuery(id));
  return (
    <Loaded query={query}>
      {(user) => {
        if (step === 'reset') return <ResetLink user={user} close={close} />;
        if (step === 'delete') return <Delete user={user} close={close} />;
        return (
          <Standing user={user} close={close}>
            <Group gap="xs" grow>
              <Button variant="light" onClick={() => setStep('reset')}>
                Reset password
              </Button>
              <Button variant="light" color="red" onClick={() => setStep('delete')}>
                Delete user
              </Button>
            </Group>
          </Standing>
        );
      }}
    </Loaded>
  );
}
