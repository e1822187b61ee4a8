import { Button, Code, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, body } from '../../api/client.ts';
import { useInstallation } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { NewPasswordField } from '../../ui/password-fields.tsx';
import { CheckedLink } from './checked-link.tsx';
import { EntryCard } from './entry-card.tsx';
import { BackToSignIn } from './sign-in.tsx';
import { SignOutFirst } from './sign-out-first.tsx';

export function ForgotPassword(): ReactNode {
  const { mail } = useInstallation();
  const action = useAction(({ text }: Fields) =>
    body(api.POST('/api/v1/auth/forgot-password', { body: { email: text('email') } })),
  );
  if (!mail) {
    return (
      <EntryCard
        title="Reset your password"
        lead="This Sojourn sends no mail. Ask its operator for a reset link, which this command prints:"
      >
        <Code block>sojourn user reset-password EMAIL</Code>
        <BackToSignIn />
      </EntryCard>
    );
  }
  if (action.isSuccess) {
    return (
      <EntryCard
        title="Check your mail"
        lead="If that address has an account, a link is on its way. It works for an hour."
      >
        <BackToSignIn />
      </EntryCard>
    );
  }
  return (
    <EntryCard title="Reset your password" lead="Sojourn mails you a link with which to choose a new one.">
      <Form action={action}>
        <TextInput label="E-mail address" type="email" autoComplete="username" required {...action.field('email')} />
        <Button type="submit" loading={action.isPending}>
          Send link
        </Button>
      </Form>
      <BackToSignIn />
    </EntryCard>
  );
}

function NewPassword({ token, email }: { token: string; email: string }): ReactNode {
  const action = useAction(({ text }: Fields) =>
    body(api.POST('/api/v1/auth/reset-password', { body: { token, password: text('password') } })),
  );
  if (action.data) {
    return (
      <EntryCard title="Your password is set" lead={`Sign in with it as ${action.data.email}.`}>
        <Button component="a" href="/sign-in">
          Go to sign in
        </Button>
      </EntryCard>
    );
  }
  return (
    <EntryCard title="Choose a new password" lead={`It is for ${email}, and signs that account out in every browser.`}>
      <Form action={action}>
        <NewPasswordField {...action.field('password')} />
        <Button type="submit" loading={action.isPending}>
          Set password
        </Button>
      </Form>
      <BackToSignIn />
    </EntryCard>
  );
}

export function ResetPassword({ token }: { token: string }): ReactNode {
  return (
    <CheckedLink token={token} check={() => body(api.POST('/api/v1/auth/reset-link', { body: { token } }))}>
      {({ email }) => (
        <SignOutFirst purpose={`This link sets the password of ${email}.`} email={email}>
          <NewPassword token={token} email={email} />
        </SignOutFirst>
      )}
    </CheckedLink>
  );
}
