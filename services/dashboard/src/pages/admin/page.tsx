import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { Catalogue } from './catalogue.tsx';
import { GroupCaps } from './group-caps.tsx';
import { Invitations } from './invitations.tsx';
import { PrivateHosts } from './private-hosts.tsx';
import { Status } from './status.tsx';
import { Users } from './users.tsx';

export default function AdminPage(): ReactNode {
  return (
    <Page title="Admin">
      <PageTabs
        base="/admin"
        tabs={[
          {
            name: 'users',
            label: 'Users',
            content: (
              <>
                <Users />
                <GroupCaps />
              </>
            ),
          },
          { name: 'invitations', label: 'Invitations', content: <Invitations /> },
          { name: 'hosts', label: 'Hosts', content: <PrivateHosts /> },
          { name: 'venues', label: 'Venues', content: <Catalogue /> },
          { name: 'status', label: 'Status', content: <Status /> },
        ]}
      />
    </Page>
  );
}
