import { Button, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { restartAt, useInstallation } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { NewPasswordField } from '../../ui/password-fields.tsx';
import { CheckedLink } from './checked-link.tsx';
import { EntryCard, OrProvider } from './entry-card.tsx';
import { BackToSignIn } from './sign-in.tsx';
import { SignOutFirst } from './sign-out-first.tsx';

interface Terms {
  invitation?: string;
  email?: string | null;
  setsUp?: boolean;
  /** Set where the invitation is to a group. */
  group?: { lead: string; toSignIn: ReactNode };
}

export function SignUpForm({ invitation, email, setsUp, group }: Terms): ReactNode {
  const action = useAction(
    ({ text, optional }: Fields) => {
      const details = { name: optional('name'), email: text('email'), password: text('password'), invitation };
      return body(api.POST('/api/v1/auth/sign-up', { body: details }));
    },
    { onDone: () => restartAt(group ? '/groups/welcome' : '/start') },
  );
  return (
    <EntryCard
      title={setsUp ? 'Welcome to Sojourn' : 'Create your account'}
      lead={
        setsUp
          ? 'Create the first account. It administers this server, and can invite others.'
          : (group?.lead ?? 'Set up your places once, and be checked in when you arrive.')
      }
    >
      <Form action={action}>
        <TextInput
          label="Name"
          description={group && 'The group sees it, and its messages call you by it.'}
          required={Boolean(group)}
          autoComplete="name"
          {...action.field('name')}
        />
        <TextInput
          label="E-mail address"
          type="email"
          autoComplete="username"
          required
          defaultValue={email ?? ''}
          readOnly={Boolean(email)}
          {...action.field('email')}
        />
        <NewPasswordField label="Password" {...action.field('password')} />
        <Button type="submit" loading={action.isPending}>
          Create account
        </Button>
      </Form>
      <OrProvider invitation={invitation} />
      {!setsUp && (group?.toSignIn ?? <BackToSignIn />)}
    </EntryCard>
  );
}

function NewAccount(terms: Terms): ReactNode {
  return (
    <SignOutFirst purpose={`This link creates a new account${terms.email ? ` for ${terms.email}` : ''}.`}>
      <SignUpForm {...terms} />
    </SignOutFirst>
  );
}

export function SignUp({ invitation }: { invitation: string | undefined }): ReactNode {
  const { signUp } = useInstallation();
  if (invitation) {
    return (
      <CheckedLink token={invitation} check={() => body(api.POST('/api/v1/auth/invitation', { body: { invitation } }))}>
        {(terms) => <NewAccount invitation={invitation} {...terms} />}
      </CheckedLink>
    );
  }
  if (signUp === 'open') return <NewAccount />;
  return (
    <EntryCard
      title="You need an invitation"
      lead="Ask the operator for a link. If you have one, open the whole of it."
    >
      <BackToSignIn />
    </EntryCard>
  );
}
