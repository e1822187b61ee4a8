import { Badge, Group, Stack, Text } from '@mantine/core';
import { IconUser } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, body } from '../../api/client.ts';
import { GROUPS_KEY } from '../../api/keys.ts';
import { useMe } from '../../api/session.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { listOf } from '../venues/words.ts';
import { Invitations } from './invitations.tsx';
import { CHANGED_KEYS, type Household, inGroup, type Member } from './queries.ts';

function removeMember(groupId: string, id: string): Promise<unknown> {
  return body(api.DELETE('/api/v1/groups/{groupId}/members/{id}', { params: { path: { groupId, id } } }));
}

function isOnlyOwner(members: Member[], userId: string): boolean {
  return members.every(({ id, role }) => (role === 'owner') === (id === userId));
}

function OwnerActions({ group, members, member }: Household & { member: Member }): ReactNode {
  const { id, name, role } = member;
  const isMe = id === useMe().id;
  if (isOnlyOwner(members, id)) return null;
  const isOwner = role === 'owner';
  const label = isOwner ? 'Make member' : 'Make owner';
  const params = { path: { groupId: group.id, id } };
  return (
    <Group gap="xs" w={{ base: '100%', xs: 'auto' }}>
      <ConfirmButton
        size="xs"
        label={label}
        aria-label={`${label}: ${name}`}
        title={`Make ${name} ${isOwner ? 'a plain member' : 'an owner'}?`}
        submit={label}
        run={() =>
          body(
            api.PATCH('/api/v1/groups/{groupId}/members/{id}', {
              params,
              body: { role: isOwner ? 'member' : 'owner' },
            }),
          )
        }
        refreshes={[GROUPS_KEY]}
      >
        {isOwner
          ? 'A plain member cannot manage the group. Any open invitations and keys that they made stop working.'
          : 'An owner can change the places and destinations, invite people, remove anyone, give apps a key, and delete the group.'}
      </ConfirmButton>
      {!isMe && (
        <ConfirmButton
          size="xs"
          label="Remove"
          aria-label={`Remove ${name}`}
          title={`Remove ${name}?`}
          submit="Remove member"
          run={() => removeMember(group.id, id)}
          refreshes={CHANGED_KEYS}
        >
          Their check-ins and expected arrivals leave the group with them. To come back, they need a new invitation.
          {isOwner && ' Any keys that they made stop working.'}
        </ConfirmButton>
      )}
    </Group>
  );
}

function Leave({ group, members }: Household): ReactNode {
  const [me, [, navigate]] = [useMe(), useLocation()];
  const handsOver = members.length > 1 && isOnlyOwner(members, me.id);
  const limits = useQuery({
    queryKey: [...GROUPS_KEY, group.id, 'limits'],
    queryFn: () => body(api.GET('/api/v1/groups/{groupId}/limits', { params: inGroup(group.id) })),
    enabled: group.role === 'owner',
  });
  const hasPeople = Boolean(limits.data?.stored.people);
  if (handsOver && hasPeople) {
    return (
      <Text size="sm" c="dimmed">
        You are the only owner, and the group holds an application’s people. To leave, make another member an owner
        first, or delete those people or the group.
      </Text>
    );
  }
  async function leave(): Promise<void> {
    await removeMember(group.id, me.id);
    navigate('/groups', { replace: true });
  }
  return (
    <Stack align="flex-start">
      <ConfirmButton
        label="Leave the group"
        color="red"
        variant="light"
        title={`Leave ${group.name}?`}
        submit="Leave now"
        run={leave}
        refreshes={CHANGED_KEYS}
        says={`You have left ${group.name}.`}
      >
        {members.length === 1
          ? `You are its last member, so the group is deleted, with its places and destinations${hasPeople ? ', and all its application’s people' : ''}.`
          : 'You stop sharing at once, and your check-ins are removed from the group.'}{' '}
        {handsOver &&
          'The longest-standing member becomes the owner. Destinations that you set up are switched off until they check them. '}
        Messages that were delivered cannot be taken back. Your own timeline stays as it is.
        {group.role === 'owner' && members.length > 1 && ' Any keys that you made stop working.'}
      </ConfirmButton>
    </Stack>
  );
}

export function Members(household: Household): ReactNode {
  const { group, members, places } = household;
  const me = useMe();
  const sharedBy = (member: Member): string =>
    listOf(places.filter(({ id }) => member.places.includes(id)).map(({ name }) => name)) || 'no place';
  return (
    <>
      <Panel title="Members">
        <Rows>
          {members.map((member) => (
            <Row
              key={member.id}
              icon={IconUser}
              title={`${member.name}${member.id === me.id ? ' (you)' : ''}`}
              badges={member.role === 'owner' && <Badge>Owner</Badge>}
              detail={`Shares ${sharedBy(member)}`}
            >
              {group.role === 'owner' && <OwnerActions {...household} member={member} />}
            </Row>
          ))}
        </Rows>
      </Panel>
      {group.role === 'owner' && <Invitations groupId={group.id} />}
      <Leave {...household} />
    </>
  );
}
