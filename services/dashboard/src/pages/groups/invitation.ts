import { useEffect } from 'react';
import { useLocationProperty } from 'wouter/use-browser-location';
import { api, body } from '../../api/client.ts';

const STORED = 'group-invitation';

export function previewInvitation(code: string) {
  return body(api.POST('/api/v1/groups/preview', { body: { code } }));
}

/** The code in the link. This tab remembers it, as signing in through a provider loses the link's fragment. */
export function useInvitationCode(): string {
  const linked = useLocationProperty(() => [...new URLSearchParams(location.hash.slice(1)).keys()].join(''));
  useEffect(() => {
    if (linked) sessionStorage.setItem(STORED, linked);
  }, [linked]);
  return linked || (sessionStorage.getItem(STORED) ?? '');
}
