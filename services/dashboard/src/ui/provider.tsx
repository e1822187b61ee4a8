import { Button } from '@mantine/core';
import { IconKey } from '@tabler/icons-react';
import { type ReactNode, useEffect } from 'react';
import { useSearchParams } from 'wouter';
import { api, body } from '../api/client.ts';
import { useInstallation } from '../api/session.ts';
import { useAction } from './action.ts';
import { Problem } from './form.tsx';

const RESUME_PARAMETER = 'provider';

/**
 * Messages by the error code in the URL. The provider's own text is never shown, since anyone could forge it in a link.
 */
const REFUSALS = new Map([
  ['not_invited', 'You have no account here yet. Ask the operator for an invitation, and open its link.'],
  ['email_refused', 'Your address at the provider is not the one that was invited, or cannot be used here.'],
  [
    'account_not_linked',
    'An account with your address exists. Sign in with its password, then link the provider under Account.',
  ],
  ['account_already_linked_to_different_user', 'That identity belongs to another account here.'],
  ['email_not_found', 'The provider did not give your e-mail address, which Sojourn needs.'],
  ['access_denied', 'The provider did not let you through.'],
  ['suspended', 'This account is suspended. Ask the operator why.'],
]);

export function ProviderRefusal(): ReactNode {
  const code = useSearchParams()[0].get('error');
  if (code === null) return null;
  return (
    <Problem>
      {REFUSALS.get(code) ?? 'Signing in through the provider failed. Try again, or tell the operator.'}
    </Problem>
  );
}

export function ProviderButton({ invitation }: { invitation?: string }): ReactNode {
  const { oidcName, publicUrl } = useInstallation();
  const { mutate, isPending, error } = useAction(async () => {
    const { origin, pathname, hash } = location;
    // The provider redirects to the public URL, so sign-in must start there for its cookie to be found.
    if (origin !== new URL(publicUrl).origin)
      return location.assign(`${publicUrl}${pathname}?${RESUME_PARAMETER}${hash}`);
    const next = pathname === '/join' || pathname === '/setup' ? '/' : pathname;
    location.assign((await body(api.POST('/api/v1/auth/oidc', { body: { invitation, next } }))).url);
  });
  useEffect(() => {
    if (location.search !== `?${RESUME_PARAMETER}`) return;
    history.replaceState(null, '', location.pathname + location.hash);
    mutate();
  }, [mutate]);
  if (oidcName === null) return null;
  return (
    <>
      {error && <Problem>{error.message}</Problem>}
      <Button
        variant="default"
        leftSection={<IconKey size={18} aria-hidden />}
        loading={isPending}
        onClick={() => mutate()}
      >
        Continue with {oidcName}
      </Button>
    </>
  );
}
