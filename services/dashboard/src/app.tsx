import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { installationQuery, MeContext, sessionQuery } from './api/session.ts';
import { Boundary } from './frame/boundary.tsx';
import { Shell } from './frame/shell.tsx';
import { ErrorState, Loading } from './ui/states.tsx';

const EntryPage = lazy(() => import('./pages/entry/page.tsx'));

/** Pages that are opened from a link with a token, and show whether or not anyone is signed in. */
const LINK_PAGES = ['/setup', '/join', '/reset'];

export function App(): ReactNode {
  const [path] = useLocation();
  const [installation, session] = [useQuery(installationQuery), useQuery(sessionQuery)];
  if (!installation.data || !session.data) {
    const failed = [installation, session].find(({ isError }) => isError);
    return (
      <main>{failed?.error ? <ErrorState error={failed.error} retry={() => location.reload()} /> : <Loading />}</main>
    );
  }
  const { user } = session.data;
  return (
    <Boundary>
      {user && !LINK_PAGES.includes(path) ? (
        <MeContext value={user}>
          <Shell key={user.id} />
        </MeContext>
      ) : (
        <EntryPage />
      )}
    </Boundary>
  );
}
