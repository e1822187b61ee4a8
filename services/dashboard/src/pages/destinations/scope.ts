import { createContext, use } from 'react';
import { api } from '../../api/client.ts';

/** Whose destinations a page shows: the user's own, or a group's. */
export interface Scope {
  groupId?: string;
  /** For the routes of destinations and deliveries alone. */
  api: typeof api;
  /** Each destination's page is beneath this path. */
  base: string;
  /** The page that lists them. */
  list: { href: string; label: string };
}

export const OWN: Scope = { api, base: '/destinations', list: { href: '/destinations', label: 'Destinations' } };

export const ScopeContext = createContext(OWN);

export function useScope(): Scope {
  return use(ScopeContext);
}
