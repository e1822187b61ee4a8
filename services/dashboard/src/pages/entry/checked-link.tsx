import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError } from '../../api/client.ts';
import { Loaded } from '../../ui/states.tsx';
import { EntryCard } from './entry-card.tsx';
import { BackToSignIn } from './sign-in.tsx';

interface CheckedLinkProps<Terms> {
  token: string;
  check: () => Promise<Terms>;
  children: (terms: Terms) => ReactNode;
}

/** Shows a link's form only once the link is known to work. It asks once, as sending the form spends the link. */
export function CheckedLink<Terms>({ token, check, children }: CheckedLinkProps<Terms>): ReactNode {
  const query = useQuery({ queryKey: ['link', token], queryFn: check, staleTime: Number.POSITIVE_INFINITY });
  if (query.error instanceof ApiError && query.error.status === 400) {
    return (
      <EntryCard title="This link does not work" lead={query.error.message}>
        <BackToSignIn />
      </EntryCard>
    );
  }
  return <Loaded query={query}>{children}</Loaded>;
}
