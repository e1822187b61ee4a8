import { queryOptions, useSuspenseQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { api, body, type Schemas } from './client.ts';
import { canPush, stopPush } from './push.ts';
import { SESSION_KEY } from './query-client.ts';

export const installationQuery = queryOptions({
  queryKey: ['installation'],
  queryFn: () => body(api.GET('/api/v1/installation')),
  staleTime: 60_000,
});

export const sessionQuery = queryOptions({
  queryKey: SESSION_KEY,
  queryFn: () => body(api.GET('/api/v1/auth/session')),
  staleTime: 10_000,
});

export const MeContext = createContext<Schemas['Me'] | null>(null);

/** The public URL, the map's styles, the search provider and what else the operator has set up. */
export function useInstallation(): Schemas['Installation'] {
  return useSuspenseQuery(installationQuery).data;
}

export function useMe(): Schemas['Me'] {
  const me = use(MeContext);
  if (!me) throw new Error('Only pages behind the sign-in have a user.');
  return me;
}

/** Who is signed in, for a page that shows to anyone. */
export function useSignedIn(): Schemas['Me'] | null {
  return useSuspenseQuery(sessionQuery).data.user;
}

/** Loads the page afresh, so that nothing of one user is left in memory for the next. */
export function restartAt(path: string): Promise<never> {
  if (path === location.pathname + location.search) location.reload();
  else location.replace(path);
  // Never resolves, so that the caller keeps showing its busy state until the page unloads.
  return new Promise(() => {});
}

export async function signOut(next = '/'): Promise<never> {
  // If this fails, the end of the session stops the notifications.
  if (canPush() && (await navigator.serviceWorker.getRegistration().catch(() => false)))
    await stopPush().catch(() => {});
  await body(api.POST('/api/v1/auth/sign-out'));
  return restartAt(next);
}
