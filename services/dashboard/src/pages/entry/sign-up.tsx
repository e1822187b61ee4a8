import { Button, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { restartAt, useInstallation } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { NewPasswordField } from '../../ui/password-fields.tsx';
import { Loading } from '../../ui/states.tsx';
import { EntryCard, OrProvider } from './entry-card.tsx';
import { BackToSignIn } from './sign-in.tsx';

interface Terms {
  invitation?: string;
  email?: string | null;
  setsUp?: boolean;
}

function SignUpForm({ invitation, email, setsUp }: Terms): ReactNode {
  const action = useAction(
    ({ text, optional }: Fields) => {
      const details = { name: optional('name'), email: text('email'), password: text('password'), invitation };
      return body(api.POST('/api/v1/auth/sign-up', { body: details }));
    },
    { onDone: () => restartAt('/start') },
  );
  return (
    <EntryCard
      title={setsUp ? 'Welcome to Sojourn' : 'Create your account'}
      lead={
        setsUp
          ? 'Create the first account. It administers this server, and can invite others.'
          : 'Set up your places once, and be checked in when you arrive.'
      }
    >
      <Form action={action}>
        <TextInput label="Name" autoComplete="name" {...action.field('name')} />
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
      {!setsUp && <BackToSignIn />}
    </EntryCard>
  );
}

function Invited({ invitation }: { invitation: string }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['invitation', invitation],
    queryFn: () => body(api.POST('/api/v1/auth/invitation', { body: { invitation } })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (data) return <SignUpForm invitation={invitation} {...data} />;
  if (!error) return <Loading />;
  return (
    <EntryCard title="This link does not work" lead={error.message}>
      <BackToSignIn />
    </EntryCard>
  );
}

export function SignUp({ invitation }: { invitation: string | undefined }): ReactNode {
  const { signUp } = useInstallation();
  if (invitation) return <Invited invitation={invitation} />;
  if (signUp === 'open') return <SignUpForm />;
  return (
    <EntryCard
      title="You need an invitation"
      lead="Ask the operator for a link. If you have one, open the whole of it."
    >
      <BackToSignIn />
    </EntryCard>
  );
}
