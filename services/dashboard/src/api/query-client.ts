import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from './client.ts';

export const SESSION_KEY = ['session'];

/** A session can end at any time. After a 401, refetching it brings up the sign-in page. */
function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
}

function isTransient(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    // A server on this machine answers even when the browser thinks that it is offline.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && isTransient(error) },
    mutations: { networkMode: 'always' },
  },
});
