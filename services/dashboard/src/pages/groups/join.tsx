import { Button, Group } from '@mantine/core';
import { IconMailOff } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { ApiError, api, body } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { useMe } from '../../api/session.ts';
import { Page } from '../../frame/page.tsx';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { LinkButton } from '../../ui/link-button.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { previewInvitation, useInvitationCode } from './invitation.ts';
import { Promises } from './promises.tsx';

/** An invitation, for someone who is signed in. Opening it joins nothing. */
export function Join(): ReactNode {
  const [code, me, [, navigate]] = [useInvitationCode(), useMe(), useLocation()];
  const query = useQuery({
    queryKey: ['link', code],
    queryFn: () => previewInvitation(code),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const action = useAction((_: Fields) => body(api.POST('/api/v1/groups/join', { body: { code } })), {
    refreshes: [GROUPS_KEY],
    onDone: ({ id }) => navigate(`/groups/${id}/welcome`, { replace: true }),
  });
  return (
    <Page title="Join a group" back={{ href: '/groups', label: 'Groups' }}>
      {query.error instanceof ApiError && query.error.status === 400 ? (
        <Empty icon={IconMailOff} title="This invitation does not work">
          {query.error.message}
        </Empty>
      ) : (
        <Loaded query={query}>
          {({ name, invitedBy }) => (
            <Panel
              title={`${invitedBy} invites you to ${name}`}
              description={`You are signed in as ${me.email}. Its members will see your name, ${me.name}.`}
            >
              <Form action={action}>
                <Promises />
                <Group gap="xs" justify="flex-end">
                  <LinkButton href="/groups">Not now</LinkButton>
                  <Button type="submit" loading={action.isPending}>
                    Join the group
                  </Button>
                </Group>
              </Form>
            </Panel>
          )}
        </Loaded>
      )}
    </Page>
  );
}
