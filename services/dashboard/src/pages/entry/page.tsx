import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { useLocationProperty } from 'wouter/use-browser-location';
import { GroupInvitation } from './group-invitation.tsx';
import { ForgotPassword, ResetPassword } from './reset.tsx';
import { SignIn } from './sign-in.tsx';
import { SignUp } from './sign-up.tsx';

/**
 * The pages for someone who is signed out. Sign-in shows at whatever address was asked for, so that page opens
 * afterwards.
 */
export default function EntryPage(): ReactNode {
  const token = useLocationProperty(() => location.hash.slice(1)) || undefined;
  return (
    <Switch>
      <Route path={/^\/(setup|join)$/}>
        <SignUp key={token} invitation={token} />
      </Route>
      <Route path="/groups/join">
        <GroupInvitation />
      </Route>
      <Route path="/reset">{token ? <ResetPassword key={token} token={token} /> : <ForgotPassword />}</Route>
      <Route>
        <SignIn />
      </Route>
    </Switch>
  );
}
