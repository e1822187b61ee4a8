import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { signOut, useSignedIn } from '../../api/session.ts';
import { useAction } from '../../ui/action.ts';
import { type Fields, Form } from '../../ui/form.tsx';
import { EntryCard } from './entry-card.tsx';
import { BackToSignIn } from './sign-in.tsx';

interface SignOutFirstProps {
  /** Says what the page would do. */
  purpose: string;
  /** The address of the account that the page is for, if it exists already. */
  email?: string;
  children: ReactNode;
}

/** Holds a page back while another account is signed in, until that one has been signed out on purpose. */
export function SignOutFirst({ purpose, email, children }: SignOutFirstProps): ReactNode {
  const user = useSignedIn();
  const action = useAction<Fields>(() => signOut(location.pathname + location.search));
  if (!user || user.email === email) return children;
  return (
    <EntryCard title="Sign out first?" lead={`${purpose} This browser is signed in as ${user.email}.`}>
      <Form action={action}>
        <Button type="submit" loading={action.isPending}>
          Sign out and continue
        </Button>
      </Form>
      <BackToSignIn />
    </EntryCard>
  );
}
