import { Badge } from '@mantine/core';
import { useDebouncedState } from '@mantine/hooks';
import { IconSearch, IconUser, IconUserShield } from '@tabler/icons-react';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body, type Schemas } from '../../api/client.ts';
import { pagedOptions } from '../../api/paged.ts';
import { formatDate } from '../../format/time.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Panel, Row } from '../../ui/panel.tsx';
import { SearchField } from '../../ui/search-field.tsx';
import { Empty, LoadedRows, ShowMore } from '../../ui/states.tsx';
import { ManageUser, USER_LIST_KEY } from './manage-user.tsx';

function UserRow({ id, email, name, role, suspended, createdAt }: Schemas['UserOutline']): ReactNode {
  const badges = (
    <>
      {role === 'admin' && <Badge>Administrator</Badge>}
      {suspended && <Badge color="red">Suspended</Badge>}
    </>
  );
  return (
    <Row
      icon={role === 'admin' ? IconUserShield : IconUser}
      title={name}
      badges={badges}
      detail={
        <>
          {email}
          <br />
          Joined {formatDate(createdAt)}
        </>
      }
    >
      <DialogButton label="Manage" aria-label={`Manage ${email}`} size="xs" title={email}>
        {(close) => <ManageUser id={id} close={close} />}
      </DialogButton>
    </Row>
  );
}

export function Users(): ReactNode {
  const [search, setSearch] = useDebouncedState('', 250);
  const query = useInfiniteQuery({
    ...pagedOptions([...USER_LIST_KEY, search], (cursor, signal) =>
      body(api.GET('/api/v1/admin/users', { params: { query: { search, cursor, limit: 50 } }, signal })),
    ),
    placeholderData: keepPreviousData,
  });
  return (
    <Panel title="Users" description="Nobody's positions or places are shown here.">
      <SearchField label="Search by address" maxLength={254} onChange={setSearch} />
      <LoadedRows query={query} empty={<Empty icon={IconSearch} title="No address matches" />}>
        {(user) => <UserRow key={user.id} {...user} />}
      </LoadedRows>
      <ShowMore query={query} />
    </Panel>
  );
}
