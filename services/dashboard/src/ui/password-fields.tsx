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
 * Asks for the password before a sensitive action: spread `action.field('password')` on it. It shows nothing just after
 * signing in, unless `always` is set. Someone with no password is sent through their OpenID provider again.
 */
export function ConfirmIdentity({ always, ...field }: { name: string; error?: string; always?: boolean }): ReactNode {
  const { signIn, freshUntil } = useMe();
  // Once shown, the field stays, although its error is cleared during the next attempt.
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
