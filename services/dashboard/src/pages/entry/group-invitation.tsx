import { Anchor } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { previewInvitation, useInvitationCode } from '../groups/invitation.ts';
import { CheckedLink } from './checked-link.tsx';
import { SignIn } from './sign-in.tsx';
import { SignUpForm } from './sign-up.tsx';

/** A group's invitation, for someone who is signed out. Signing in leads back to it, and signing up also joins. */
export function GroupInvitation(): ReactNode {
  const code = useInvitationCode();
  const [hasAccount, setHasAccount] = useState(false);
  const toggle = (
    <Anchor component="button" type="button" size="sm" ta="center" onClick={() => setHasAccount(!hasAccount)}>
      {hasAccount ? 'Create an account' : 'I have an account already'}
    </Anchor>
  );
  return (
    <CheckedLink token={code} check={() => previewInvitation(code)}>
      {({ name, invitedBy, canSignUp }) => {
        const invites = `${invitedBy} invites you to ${name}.`;
        if (canSignUp && !hasAccount) {
          const lead = `${invites} Creating an account joins it. You then choose which arrivals to share, if any.`;
          return <SignUpForm invitation={code} group={{ lead, toSignIn: toggle }} />;
        }
        const lead = `${invites} Sign in to answer.${canSignUp ? '' : ' If you have no account, ask the operator for one.'}`;
        return <SignIn lead={lead} toSignUp={canSignUp && toggle} />;
      }}
    </CheckedLink>
  );
}
