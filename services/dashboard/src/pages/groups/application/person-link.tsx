import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** The id goes in the query, as it may hold any character. */
export function personHref(groupId: string, person: string): string {
  return `/groups/${groupId}/application/person?${new URLSearchParams({ id: person })}`;
}

export function PersonLink({ groupId, person }: { groupId: string; person: string }): ReactNode {
  return (
    <Anchor component={Link} href={personHref(groupId, person)} inherit>
      {person}
    </Anchor>
  );
}
