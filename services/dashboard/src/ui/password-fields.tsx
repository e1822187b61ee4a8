import { PasswordInput, type PasswordInputProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useInstallation, useMe } from '../api/session.ts';
import { Problem } from './form.tsx';
import { ProviderButton } from './provider.tsx';

export function PasswordField(props: PasswordInputProps): ReactNode {
  const toggle = { 'aria-label': 'Show what is typed', tabIndex: 0 };
  return (
    <PasswordInput
      label="Password"
      autoComplete="current-password"
      required
      visibilityToggleButtonProps={toggle}
      {...props}
    />
  );
}

export function NewPasswordField(props: PasswordInputProps): ReactNode {
  const { shortestPassword } = useInstallation();
  return (
    <PasswordField
      label="New password"
      description={`${shortestPassword} characters or more. A few unrelated words make a good one.`}
      autoComplete="new-password"
      {...props}
    />
  );
}

/**
 * For a step that the API wants confirmed: spread `action.field('password')` on it. It asks for nothing just after
 * signing in, unless `always`, and sends someone who has no password back through their provider.
 */
export function ConfirmIdentity({ always, ...field }: { name: string; error?: string; always?: boolean }): ReactNode {
  const { signIn, freshUntil } = useMe();
  // Once shown it stays, although the error goes while the next try is on its way.
  const [isFresh, setFresh] = useState(() => freshUntil !== null && Date.parse(freshUntil) > Date.now());
  if (field.error && isFresh) setFresh(false);
  if (signIn.password) {
    if (isFresh && !always) return null;
    return <PasswordField label="Your password" description="To confirm that it is you." {...field} />;
  }
  if (isFresh) return null;
  return (
    <>
      <Problem>Sign in again first, to confirm that it is you.</Problem>
      <ProviderButton />
    </>
  );
}
