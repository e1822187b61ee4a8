import type { ReactNode } from 'react';
import { Page } from '../../frame/page.tsx';
import { PageTabs } from '../../ui/page-tabs.tsx';
import { ProviderRefusal } from '../../ui/provider.tsx';
import { DeleteAccount, ExportData } from './data.tsx';
import { EraseRange, KeepHistory } from './history.tsx';
import { KeepJournal, LookUp, StaysElsewhere } from './journal.tsx';
import { OffRecord } from './off-record.tsx';
import { LinkedProvider, Password } from './password.tsx';
import { Appearance, Profile } from './profile.tsx';
import { Sessions } from './sessions.tsx';
import { Tokens } from './tokens.tsx';
import { TwoFactor } from './two-factor.tsx';

export default function AccountPage(): ReactNode {
  const profile = (
    <>
      <Profile />
      <Appearance />
    </>
  );
  const security = (
    <>
      <ProviderRefusal />
      <Password />
      <TwoFactor />
      <LinkedProvider />
      <Sessions />
    </>
  );
  const journal = (
    <>
      <KeepJournal />
      <StaysElsewhere />
      <LookUp />
    </>
  );
  const data = (
    <>
      <KeepHistory />
      <EraseRange />
      <OffRecord />
      <ExportData />
      <DeleteAccount />
    </>
  );
  return (
    <Page title="Account">
      <PageTabs
        base="/account"
        tabs={[
          { name: 'profile', label: 'Profile', content: profile },
          { name: 'journal', label: 'Journal', content: journal },
          { name: 'security', label: 'Security', content: security },
          { name: 'tokens', label: 'Tokens', content: <Tokens /> },
          { name: 'data', label: 'Your data', content: data },
        ]}
      />
    </Page>
  );
}
