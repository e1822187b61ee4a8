import { IconUser, IconUsers } from '@tabler/icons-react';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, body } from '../../../api/client.ts';
import { GROUPS_KEY } from '../../../api/keys.ts';
import { pagedOptions } from '../../../api/paged.ts';
import { formatDate } from '../../../format/time.ts';
import { LookUp } from '../../../ui/look-up.tsx';
import { Panel, Row } from '../../../ui/panel.tsx';
import { Empty, LoadedRows, ShowMore } from '../../../ui/states.tsx';
import { inGroup } from '../queries.ts';
import { PersonLink, personHref } from './person-link.tsx';

const PAGE_LENGTH = 20;

export function People({ groupId }: { groupId: string }): ReactNode {
  const [, navigate] = useLocation();
  const query = useInfiniteQuery(
    pagedOptions([...GROUPS_KEY, groupId, 'people'], (cursor, signal) => {
      const params = { ...inGroup(groupId), query: { cursor, limit: PAGE_LENGTH } };
      return body(api.GET('/api/v1/groups/{groupId}/people', { params, signal }));
    }),
  );
  return (
    <Panel title="People" description="Known by your own ids. Members, who have accounts, cannot be looked up.">
      <LookUp label="A person’s exact id" maxLength={200} onSubmit={(id) => navigate(personHref(groupId, id))} />
      <LoadedRows
        query={query}
        empty={
          <Empty icon={IconUsers} title="No people">
            A person is added when your server first sends a fix of theirs.
          </Empty>
        }
      >
        {({ id, tags, createdAt }) => (
          <Row
            key={id}
            icon={IconUser}
            title={<PersonLink groupId={groupId} person={id} />}
            detail={`Added ${formatDate(createdAt)}${tags.length > 0 ? ` · Tagged ${tags.join(', ')}` : ''}`}
          />
        )}
      </LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}
