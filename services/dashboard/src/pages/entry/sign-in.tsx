import { Alert, Anchor, Button, Group, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { ApiError, api, body } from '../../api/client.ts';
import { restartAt, useInstallation, useSignedIn } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form, Problem } from '../../ui/form.tsx';
import { PasswordField } from '../../ui/password-fields.tsx';
import { ProviderRefusal } from '../../ui/provider.tsx';
import { EntryCard, OrProvider } from './entry-card.tsx';

/** Opens the page that was asked for. With none, someone who has no places yet is shown how to start. */
async function enter(): Promise<never> {
  const { pathname, search } = location;
  if (pathname !== '/sign-in' && pathname !== '/') return restartAt(pathname + search);
  const places = await body(api.GET('/api/v1/places')).catch(() => undefined);
  return restartAt(places?.items.length === 0 ? '/start' : '/');
}

function AskForCode({ back }: { back: (reason?: string) => void }): ReactNode {
  const action = useAction(
    (fields: Fields) =>
      body(api.POST('/api/v1/auth/code', { body: { code: fields.text('code') } })).catch((error) => {
        // This sign-in has ended, so no further code could finish it.
        if (error instanceof ApiError && error.status === 401) back(error.message);
        throw error;
      }),
    {
      onDone: enter,
    },
  );
  return (
    <EntryCard title="Enter your code" lead="Your authenticator app shows it. A recovery code works too.">
      <Form action={action}>
        <TextInput
          label="Code"
          autoComplete="one-time-code"
          autoCapitalize="off"
          required
          autoFocus
          {...action.field('code')}
        />
        <Button type="submit" loading={action.isPending}>
          Sign in
        </Button>
        <Button variant="subtle" onClick={() => back()}>
          Start again
        </Button>
      </Form>
    </EntryCard>
  );
}

/** `toSignUp` takes the place of the usual link to a new account. */
export function SignIn({ lead, toSignUp }: { lead?: string; toSignUp?: ReactNode }): ReactNode {
  const { setUp, signUp } = useInstallation();
  const [needsCode, setNeedsCode] = useState(false);
  const [whyAgain, setWhyAgain] = useState<string>();
  const action = useAction(
    ({ text }: Fields) =>
      body(api.POST('/api/v1/auth/sign-in', { body: { email: text('email'), password: text('password') } })),
    { onDone: (result) => (result.needsCode ? setNeedsCode(true) : enter()) },
  );
  function startAgain(reason?: string): void {
    setNeedsCode(false);
    setWhyAgain(reason);
  }
  if (needsCode) return <AskForCode back={startAgain} />;
  return (
    <EntryCard title="Sign in" lead={lead}>
      {!setUp && (
        <Alert title="This Sojourn has no administrator yet">
          If it is yours, open the link that it printed when it started. Starting it again prints the link again.
        </Alert>
      )}
      <ProviderRefusal />
      {whyAgain && !action.error && <Problem>{whyAgain}</Problem>}
      <Form action={action}>
        <TextInput label="E-mail address" type="email" autoComplete="username" required {...action.field('email')} />
        <PasswordField {...action.field('password')} />
        <Button type="submit" loading={action.isPending}>
          Sign in
        </Button>
      </Form>
      <OrProvider />
      <Group justify="space-around">
        <Anchor component={Link} href="/reset" size="sm">
          Forgot your password?
        </Anchor>
        {toSignUp}
        {!toSignUp && signUp === 'open' && (
          <Anchor component={Link} href="/join" size="sm">
            Create an account
          </Anchor>
        )}
      </Group>
    </EntryCard>
  );
}

export function BackToSignIn(): ReactNode {
  const user = useSignedIn();
  return (
    <Anchor component={Link} href="/sign-in" size="sm" ta="center">
      {user ? `Stay signed in as ${user.email}` : 'Go to sign in'}
    </Anchor>
  );
}
